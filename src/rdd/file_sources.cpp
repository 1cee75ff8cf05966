// The sources of `Context` that read files.

#include <fmt/format.h>

#include <algorithm>

#include "base/scope_exit.hpp"
#include "io/line_reader.hpp"
#include "io/object_file.hpp"
#include "io/plan_input.hpp"
#include "io/resolve_input.hpp"
#include "rdd/engine.hpp"
#include "rdd/located.hpp"
#include "tindra/rdd/context.hpp"

namespace tindra {
namespace detail {
namespace {

/// Pushes one split into the sink.
using ReadSplit = std::function<bool(const Split&, Task&, Sink)>;

struct FileSource {
  const char* kind;
  FunctionRef<std::vector<InputPartition>(const InputFiles&)> plan;
  ReadSplit read;
  bool recursive = false;
};

Handle named(Handle rdd, const Paths& paths) {
  const auto* single = std::get_if<std::string>(&paths.get());
  rdd.node()->setName(
      {single != nullptr ? *single : fmt::to_string(fmt::join(std::get<1>(paths.get()), ",")), true});
  return rdd;
}

Handle readFiles(const std::shared_ptr<Engine>& engine, const Paths& paths, const FileSource& source,
                 const CallSite& site) {
  auto partitions = located(site, [&] {
    return source.plan(std::visit(
        [&](const auto& list) { return resolveInput(engine->fileSystems, list, source.recursive); },
        paths.get()));
  });
  const std::size_t count = partitions.size();
  auto compute = [partitions = std::move(partitions), read = source.read, log = engine->log](
                     const Computation& computation, Sink sink) {
    return std::ranges::all_of(partitions[computation.partition], [&](const Split& split) {
      computation.task.checkInterrupted();
      log->info(LogComponent::io, "input split {}:{}+{}", split.file->path, split.start, split.length);
      return read(split, computation.task, sink);
    });
  };
  return named({engine, {source.kind, site, count, {}, std::move(compute)}}, paths);
}

/// The readers whose lines the task is working on.
std::vector<const LineReader*>& openReaders(Task& task) {
  static constexpr char kKey = 0;
  return task.attachments().get(&kKey, [] { return std::vector<const LineReader*>{}; });
}

bool pushLines(const Split& split, const TextOptions& options, Task& task, Sink sink) {
  LineReader reader{split, options};
  auto& readers = openReaders(task);
  readers.push_back(&reader);
  const ScopeExit close{[&] {
    std::erase(readers, &reader);
    task.metrics().inputBytes += reader.bytesRead();
  }};
  for (BatchPacer pacer{task, sizeof(std::string_view)};; pacer.advance()) {
    const std::span lines = reader.next(pacer.limit());
    if (lines.empty()) return true;
    task.metrics().inputRecords += lines.size();
    if (!sink({lines.data(), lines.size()})) return false;
  }
}

bool pushWholeFile(const Split& split, std::string content, Task& task, Sink sink) {
  std::pair<std::string, std::string> file{split.file->path, std::move(content)};
  task.metrics().inputBytes += split.length;
  ++task.metrics().inputRecords;
  return sink({&file, 1, true});
}

bool pushFixedRecords(const Split& split, std::size_t length, Task& task, Sink sink) {
  constexpr std::size_t kReadSize = std::size_t{256} << 10U;
  const auto stream = openBytes(split);
  std::vector<char> buffer(
      std::min<std::uint64_t>(split.length, std::max(length, kReadSize - kReadSize % length)));
  BatchWriter<std::string_view> writer{task, sink};
  while (const std::size_t size = stream->read(buffer)) {
    task.metrics().inputBytes += size;
    task.metrics().inputRecords += size / length;
    if (!writer.emitEach(size / length,
                         [first = buffer.data(), length](std::size_t i) {
                           return std::string_view{first + i * length, length};
                         }) ||
        !writer.flush())
      return false;
  }
  return true;
}

bool pushObjects(const Split& split, const ObjectFormat& format, Task& task, Sink sink) {
  ObjectFileReader reader{split.file, format.signature};
  const ScopeExit close{[&] { task.metrics().inputBytes += reader.bytesRead(); }};
  std::shared_ptr<Arena> bytes;
  Owner owner;
  const auto nextBlock = [&] {
    owner.reset();
    // Groups of the last block may have been kept.
    if (bytes.use_count() == 1)
      bytes->clear();
    else
      bytes = std::make_shared<Arena>(task.memory());
    owner = bytes;
    const auto [block, count] = reader.next(*bytes);
    task.metrics().inputRecords += count;
    return std::pair{CheckedReader{block.data(), block.data() + block.size(), &owner, split.file->path},
                     count};
  };
  return format.push(nextBlock, task, sink);
}

}  // namespace

void CheckedReader::fail() const {
  throw IoError(fmt::format("cannot read '{}': its elements are malformed", path));
}

Handle readObjects(const std::shared_ptr<Engine>& engine, const Paths& paths, const ObjectFormat& format,
                   const CallSite& site, const char* kind) {
  const auto plan = [&](const InputFiles& files) {
    // Most mistakes show in the first file.
    if (!files.empty()) static_cast<void>(ObjectFileReader{files.front(), format.signature});
    std::vector<InputPartition> partitions;
    for (const InputFilePtr& file : files) partitions.push_back({{file, 0, file->status.size}});
    return partitions;
  };
  return readFiles(engine, paths,
                   {kind, plan,
                    [format](const Split& split, Task& task, Sink sink) {
                      return pushObjects(split, format, task, sink);
                    }},
                   site);
}

}  // namespace detail

using detail::InputFiles;
using detail::Sink;
using detail::Split;
using detail::Task;

Rdd<std::string_view> Context::textFile(const Paths& paths, const TextOptions& options, Where where) const {
  const CallSite site{"textFile", where};
  const auto plan = [&](const InputFiles& files) { return planText(files, options, defaultParallelism()); };
  const auto read = [options](const Split& split, Task& task, Sink sink) {
    return detail::pushLines(split, options, task, sink);
  };
  return Rdd<std::string_view>{detail::named(
      detail::readFiles(engine_, paths, {"HadoopRDD", plan, read, options.recursive}, site).alias(site),
      paths)};
}

Rdd<std::pair<std::string, std::string>> Context::wholeTextFiles(const Paths& paths,
                                                                 const TextOptions& options,
                                                                 Where where) const {
  const auto plan = [&](const InputFiles& files) {
    return planWholeTextFiles(files, options, defaultParallelism());
  };
  const auto read = [encoding = options.encoding](const Split& split, Task& task, Sink sink) {
    return detail::pushWholeFile(split, readWholeText(split.file, encoding), task, sink);
  };
  return Rdd<std::pair<std::string, std::string>>{detail::readFiles(
      engine_, paths, {"WholeTextFileRDD", plan, read, options.recursive}, {"wholeTextFiles", where})};
}

Rdd<std::pair<std::string, std::string>> Context::binaryFiles(const Paths& paths,
                                                              std::optional<std::int64_t> minPartitions,
                                                              Where where) const {
  const auto plan = [&](const InputFiles& files) {
    return planBinaryFiles(files, minPartitions, defaultParallelism());
  };
  const auto read = [](const Split& split, Task& task, Sink sink) {
    return detail::pushWholeFile(split, readWholeBytes(split.file), task, sink);
  };
  return Rdd<std::pair<std::string, std::string>>{
      detail::readFiles(engine_, paths, {"BinaryFileRDD", plan, read}, {"binaryFiles", where})};
}

Rdd<std::string_view> Context::binaryRecords(const Paths& paths, std::int64_t recordLength,
                                             Where where) const {
  const auto plan = [&](const InputFiles& files) { return planBinaryRecords(files, recordLength); };
  const auto read = [recordLength](const Split& split, Task& task, Sink sink) {
    return detail::pushFixedRecords(split, static_cast<std::size_t>(recordLength), task, sink);
  };
  return Rdd<std::string_view>{
      detail::readFiles(engine_, paths, {"BinaryRecordRDD", plan, read}, {"binaryRecords", where})};
}

std::optional<TextPosition> positionOf(std::string_view text) {
  Task* const task = Task::current();
  if (task == nullptr) return std::nullopt;
  for (const detail::LineReader* reader : detail::openReaders(*task)) {
    if (auto position = reader->locate(text.data())) return position;
  }
  return std::nullopt;
}

}  // namespace tindra
