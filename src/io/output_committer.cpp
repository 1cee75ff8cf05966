#include "io/output_committer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <utility>
#include <vector>

#include "io/compression.hpp"
#include "io/path.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

constexpr std::string_view kSuccessMarker = "_SUCCESS";
constexpr std::string_view kAttemptPrefix = "_attempt-";

[[noreturn]] void throwCannotSave(std::string_view target, std::string_view reason) {
  throw IoError(fmt::format("cannot save to '{}': {}", target, reason));
}

/// Failures inside `work` name hidden files that the user never heard of, so this adds the target.
template <typename Work>
auto savingTo(std::string_view target, Work work) {
  try {
    return work();
  } catch (const IoError& error) {
    throwCannotSave(target, error.what());
  }
}

/// For tidying up, where a failure only leaves hidden files behind and must not mask the real outcome.
template <typename Work>
void ignoringFailure(Work work) noexcept {
  try {
    work();
  } catch (...) {
    return;
  }
}

bool removePrefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

/// Whether a save by Tindra or Spark makes such a file. Strict, since it decides what may be deleted.
bool isOutputName(std::string_view name) {
  if (name.ends_with(".crc") && name.size() > 4 && removePrefix(name, ".")) name.remove_suffix(4);
  if (name == kSuccessMarker) return true;
  if (!removePrefix(name, "part-r-") && !removePrefix(name, "part-m-") && !removePrefix(name, "part-")) {
    return false;
  }
  const std::size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
  const std::string_view extension = name.substr(digits);
  return digits >= 5 && (extension.empty() || extension == extensionOf(Compression::gzip) ||
                         extension == extensionOf(Compression::zstd));
}

/// Never recursive, and spares what is not output, in which case the directory stays too.
void removeOutput(FileSystem& fileSystem, const std::string& directory) noexcept {
  ignoringFailure([&] {
    // The marker goes first, so that what a failure leaves does not look complete.
    ignoringFailure([&] { fileSystem.remove(joinPath(directory, kSuccessMarker)); });
    for (const std::string& name : fileSystem.list(directory)) {
      if (isOutputName(name) || name.starts_with(kAttemptPrefix))
        fileSystem.remove(joinPath(directory, name));
    }
    fileSystem.remove(directory);
  });
}

/// `path` without final slashes, which would hide that it is a link. It must end in a name that can be
/// renamed.
std::string targetOf(const std::string& path) {
  std::string target = path.substr(0, path.find_last_not_of('/') + 1);
  const std::size_t slash = target.rfind('/');
  const std::string_view name = std::string_view{target}.substr(slash + 1);
  const bool onlyScheme = slash == std::string::npos && !schemeOf(path).empty();
  if (name.empty() || name == "." || name == ".." || onlyScheme) {
    throwCannotSave(path, "the output needs a directory with a name of its own");
  }
  return target;
}

std::string stagingFor(const std::string& target) {
  std::random_device random;
  return fmt::format("{}.tindra-{:08x}{:08x}", target.substr(0, target.rfind('/') + 1), random(), random());
}

}  // namespace

OutputCommitter::OutputCommitter(const FileSystems& fileSystems, const std::string& path, SaveOptions options)
    : fileSystem_(fileSystems.find(path)),
      target_(targetOf(path)),
      options_(options),
      staging_(stagingFor(target_)) {
  savingTo(target_, [&] {
    checkTarget();
    fileSystem_->makeDirectories(staging_);
  });
}

OutputCommitter::~OutputCommitter() {
  if (!published_) removeOutput(*fileSystem_, staging_);
}

void OutputCommitter::publish(std::size_t numPartitions) {
  const std::lock_guard lock{mutex_};
  if (committed_.size() != numPartitions || committed_.lower_bound(numPartitions) != committed_.end()) {
    throw IllegalState(fmt::format("cannot save to '{}': the {} parts written are not the {} expected",
                                   target_, committed_.size(), numPartitions));
  }
  savingTo(target_, [&] {
    // A failed attempt may have been unable to remove its file.
    for (const std::string& name : fileSystem_->list(staging_)) {
      if (name.starts_with(kAttemptPrefix)) fileSystem_->remove(joinPath(staging_, name));
    }
    fileSystem_->create(joinPath(staging_, kSuccessMarker))->close();
    // The target may have changed while the job ran.
    if (checkTarget()) {
      removeOutput(*fileSystem_, fileSystem_->replace(staging_, target_));
    } else {
      fileSystem_->rename(staging_, target_);
    }
  });
  published_ = true;
}

bool OutputCommitter::checkTarget() const {
  const FileStatus status = fileSystem_->status(target_);
  if (status.isLink) throw IoError("it already exists as a symbolic link, which is never overwritten");
  if (status.kind == FileKind::missing) return false;
  if (status.kind != FileKind::directory)
    throw IoError("it already exists as a file, which is never overwritten");
  if (!options_.overwrite) throw IoError("it already exists; set the option 'overwrite' to replace it");

  std::vector<std::string> names = fileSystem_->list(target_);
  std::ranges::sort(names);
  for (const std::string& name : names) {
    if (!isOutputName(name) || fileSystem_->status(joinPath(target_, name)).kind != FileKind::file) {
      throw IoError(
          fmt::format("it holds '{}', and only part files and their markers are overwritten", name));
    }
  }
  return true;
}

std::string OutputCommitter::newAttemptPath() {
  return joinPath(staging_, fmt::format("{}{}", kAttemptPrefix, attempts_++));
}

bool OutputCommitter::commitPart(std::size_t partition, const std::string& attemptPath) {
  const std::string name = fmt::format("part-{:05}{}", partition, extensionOf(options_.compression));
  const std::lock_guard lock{mutex_};
  if (committed_.contains(partition)) return false;
  fileSystem_->rename(attemptPath, joinPath(staging_, name));
  committed_.insert(partition);
  return true;
}

PartWriter::PartWriter(OutputCommitter& committer, std::size_t partition)
    : committer_(committer), partition_(partition), path_(committer.newAttemptPath()) {
  savingTo(committer_.target_,
           [&] { file_ = compress(committer_.fileSystem_->create(path_), committer_.options_.compression); });
}

PartWriter::~PartWriter() {
  file_.reset();
  if (!committed_) ignoringFailure([&] { committer_.fileSystem_->remove(path_); });
}

bool PartWriter::commit() {
  store({buffer_.get(), std::exchange(buffered_, 0)});
  savingTo(committer_.target_, [&] {
    std::exchange(file_, nullptr)->close();
    committed_ = committer_.commitPart(partition_, path_);
  });
  return committed_;
}

void PartWriter::writeThrough(std::string_view bytes) {
  store({buffer_.get(), std::exchange(buffered_, 0)});
  if (bytes.size() < kBufferSize) {
    buffered_ = bytes.copy(buffer_.get(), bytes.size());
  } else {
    store(bytes);
  }
}

void PartWriter::store(std::string_view bytes) {
  if (!file_) {
    throw IllegalState(
        fmt::format("part {} of '{}' has failed or is closed", partition_, committer_.target_));
  }
  std::unique_ptr<WritableFile> file = std::move(file_);
  if (!bytes.empty()) savingTo(committer_.target_, [&] { file->write(bytes); });
  file_ = std::move(file);
  flushed_ += bytes.size();
}

}  // namespace tindra::detail
