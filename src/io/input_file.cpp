#include "io/input_file.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "io/encoding.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

/// Taken from each end of a file: several lines, so that a shared header does not fill it.
constexpr std::size_t kSampleBytes = 2048;

bool fill(ReadableFile& file, std::uint64_t offset, std::span<char> buffer) {
  for (std::size_t done = 0; done < buffer.size();) {
    const std::size_t count = file.readAt(offset + done, buffer.subspan(done));
    if (count == 0) return false;
    done += count;
  }
  return true;
}

/// Both ends of the first `size` bytes, or nothing if the file has fewer.
std::optional<std::string> readSample(ReadableFile& file, std::uint64_t size) {
  std::string sample(std::min<std::uint64_t>(size, 2 * kSampleBytes), '\0');
  const std::span<char> head = std::span{sample}.first(std::min(sample.size(), kSampleBytes));
  const std::span<char> tail = std::span{sample}.subspan(head.size());
  if (!fill(file, 0, head) || !fill(file, size - tail.size(), tail)) return std::nullopt;
  return sample;
}

std::uint64_t hashOf(const std::string& sample) {
  return XXH3_64bits(sample.data(), sample.size());
}

/// Files under /proc report no bytes and have some. A file that has only just begun to grow is not one.
bool hidesContent(ReadableFile& file) {
  char byte = 0;
  return fill(file, 0, {&byte, 1}) && file.status().size == 0;
}

}  // namespace

InputFilePtr inspectFile(std::shared_ptr<FileSystem> fileSystem, std::string path) {
  const std::unique_ptr<ReadableFile> file = fileSystem->open(path);
  FileStatus status = file->status();
  const std::optional<std::string> sample = readSample(*file, status.size);
  if (!sample || (status.size == 0 && hidesContent(*file))) {
    throw IoError(
        fmt::format("cannot read '{}': it reports {} bytes but holds {}; copy it to a regular file first",
                    path, status.size, sample ? "more" : "fewer"));
  }
  return std::make_shared<const InputFile>(InputFile{.fileSystem = std::move(fileSystem),
                                                     .path = std::move(path),
                                                     .status = std::move(status),
                                                     .head = sample->substr(0, kLongestByteOrderMark),
                                                     .sample = hashOf(*sample)});
}

FileReader::FileReader(InputFilePtr file)
    : file_(std::move(file)),
      open_(file_->fileSystem->open(file_->path)),
      checkedSize_(file_->status.size),
      checkedModified_(file_->status.modified) {}

void FileReader::read(std::uint64_t offset, std::span<char> buffer) {
  const bool filled = fill(*open_, offset, buffer);
  // Checking afterwards also catches a change made during the read.
  checkUnchanged();
  if (!filled) throwChanged("shrank");
}

void FileReader::checkUnchanged() {
  const FileStatus& first = file_->status;
  const FileStatus now = open_->status();
  if (now.identity != first.identity) throwChanged("was replaced");
  if (now.size == checkedSize_ && now.modified == checkedModified_) return;
  if (now.size < first.size) throwChanged(fmt::format("shrank from {} to {} bytes", first.size, now.size));
  if (now.size == first.size) throwChanged("was modified");
  const std::optional<std::string> sample = readSample(*open_, first.size);
  if (!sample || hashOf(*sample) != file_->sample) throwChanged("was rewritten");
  checkedSize_ = now.size;
  checkedModified_ = now.modified;
}

void FileReader::throwChanged(std::string_view how) const {
  throw IoError(fmt::format("cannot read '{}': it {} after it was first seen", file_->path, how));
}

}  // namespace tindra::detail
