#include "tindra/rdd/save_actions.hpp"

#include "io/object_file.hpp"
#include "io/output_committer.hpp"
#include "rdd/engine.hpp"
#include "rdd/located.hpp"

namespace tindra::detail {
namespace {

/// Large enough that headers and checksums cost nothing, and small enough to stay in the processor's cache.
constexpr std::size_t kObjectBlockSize = std::size_t{128} << 10U;

void saveParts(const Handle& input, const std::string& path, SaveOptions options, const CallSite& site,
               FunctionRef<void(const Computation&, PartWriter&)> write) {
  std::optional<OutputCommitter> committer;
  located(site, [&] { committer.emplace(input.engine()->fileSystems, path, options); });
  input.runJob(site, [&](std::size_t, const Computation& computation) {
    PartWriter part{*committer, computation.partition};
    write(computation, part);
    // An interrupted function may have cut the partition short.
    computation.task.checkInterrupted();
    computation.task.metrics().outputBytes += part.bytesWritten();
    part.commit();
  });
  located(site, [&] { committer->publish(input.numPartitions()); });
}

}  // namespace

void saveText(const Handle& input, const std::string& path, SaveOptions options, PrintLines print,
              const CallSite& site) {
  saveParts(input, path, options, site, [&](const Computation& computation, PartWriter& part) {
    std::string text;
    computation.pushParent([&](Batch batch) {
      text.clear();
      print(batch, text);
      part.write(text);
      computation.task.metrics().outputRecords += batch.size;
      return true;
    });
  });
}

void saveObjects(const Handle& input, const std::string& path, SaveOptions options,
                 const ObjectFormat& format, const CallSite& site) {
  saveParts(input, path, options, site, [&](const Computation& computation, PartWriter& part) {
    ObjectFileWriter file{part, format.signature};
    std::string block;
    std::size_t count = 0;
    computation.pushParent([&](Batch batch) {
      format.append(batch, block);
      count += batch.size;
      computation.task.metrics().outputRecords += batch.size;
      if (block.size() < kObjectBlockSize) return true;
      file.write(block, std::exchange(count, 0));
      block.clear();
      return true;
    });
    if (count > 0) file.write(block, count);
    file.finish();
  });
}

}  // namespace tindra::detail
