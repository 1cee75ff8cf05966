#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tindra/io/file_system.hpp"

namespace tindra::detail {

/// A file as it was when first seen. Holds no descriptor.
struct InputFile {
  std::shared_ptr<FileSystem> fileSystem;
  /// As the user wrote it, or as found below what the user wrote.
  std::string path;
  FileStatus status;
  /// Enough of the first bytes to hold a byte-order mark.
  std::string head;
  /// A hash of the first and last bytes, which tells a file that grew from one that was written anew.
  std::uint64_t sample = 0;
};

using InputFilePtr = std::shared_ptr<const InputFile>;
using InputFiles = std::vector<InputFilePtr>;

/// A range of the stored bytes of one file.
struct Split {
  InputFilePtr file;
  std::uint64_t start = 0;
  std::uint64_t length = 0;
};

/// What one task reads, in order.
using InputPartition = std::vector<Split>;

/// Records the present state of the regular file at `path`.
/// @throws IoError if it is unreadable, or its content does not have the size that it reports.
InputFilePtr inspectFile(std::shared_ptr<FileSystem> fileSystem, std::string path);

/// An open `InputFile`, which gives the bytes that it had when first seen or fails.
class FileReader {
 public:
  explicit FileReader(InputFilePtr file);

  /// Fills `buffer` from `offset`. The range must lie within the size first seen.
  /// @throws IoError if the file has changed other than by growing.
  void read(std::uint64_t offset, std::span<char> buffer);

 private:
  void checkUnchanged();
  [[noreturn]] void throwChanged(std::string_view how) const;

  InputFilePtr file_;
  std::unique_ptr<ReadableFile> open_;
  /// The size and time at the latest check. While they stay, the sample need not be read again.
  std::uint64_t checkedSize_;
  std::int64_t checkedModified_;
};

}  // namespace tindra::detail
