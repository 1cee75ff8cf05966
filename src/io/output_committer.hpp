#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "io/file_systems.hpp"
#include "tindra/io/file_system.hpp"
#include "tindra/io/options.hpp"

namespace tindra::detail {

/// Writes a directory of part files so that it appears whole or not at all.
///
/// Tasks write through `PartWriter`s into a hidden directory beside the target, which `publish` renames into
/// place. Until then the target is untouched, so the job may read it. Must outlive its writers.
class OutputCommitter {
 public:
  /// Checks the target, and creates its parents and the hidden directory.
  /// @throws IoError if the target exists, unless `options.overwrite` is set and it holds only earlier
  /// output.
  OutputCommitter(const FileSystems& fileSystems, const std::string& path, SaveOptions options);
  OutputCommitter(const OutputCommitter&) = delete;
  OutputCommitter& operator=(const OutputCommitter&) = delete;
  /// Removes what was written, unless it was published.
  ~OutputCommitter();

  /// Adds `_SUCCESS` and moves the output into place. No writer may be left.
  /// @throws IllegalState unless exactly the partitions below `numPartitions` were committed.
  /// @throws IoError if that fails, or the target can no longer be replaced. The target is then as it was.
  void publish(std::size_t numPartitions);

 private:
  friend class PartWriter;

  /// Returns whether there is earlier output to replace.
  bool checkTarget() const;
  [[nodiscard]] std::string newAttemptPath();
  bool commitPart(std::size_t partition, const std::string& attemptPath);

  std::shared_ptr<FileSystem> fileSystem_;
  std::string target_;
  SaveOptions options_;
  std::string staging_;
  bool published_ = false;
  std::atomic<std::uint64_t> attempts_ = 0;
  std::mutex mutex_;  // Guards committed_.
  std::set<std::size_t> committed_;
};

/// One attempt at writing one partition, buffered and compressed. Any number may be open on different
/// threads.
class PartWriter {
 public:
  PartWriter(OutputCommitter& committer, std::size_t partition);
  PartWriter(const PartWriter&) = delete;
  PartWriter& operator=(const PartWriter&) = delete;
  /// Removes what was written, unless it was committed.
  ~PartWriter();

  void write(std::string_view bytes) {
    if (bytes.size() > kBufferSize - buffered_) {
      writeThrough(bytes);
    } else {
      buffered_ += bytes.copy(buffer_.get() + buffered_, bytes.size());
    }
  }

  /// Closes the file and makes it the partition's part, or returns false if another attempt was first.
  /// @throws IoError if any byte could not be stored.
  bool commit();

  /// The bytes given to `write`, before compression.
  [[nodiscard]] std::uint64_t bytesWritten() const { return flushed_ + buffered_; }

 private:
  static constexpr std::size_t kBufferSize = 256 << 10;

  void writeThrough(std::string_view bytes);
  void store(std::string_view bytes);

  OutputCommitter& committer_;
  std::size_t partition_;
  std::string path_;
  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(kBufferSize);
  std::size_t buffered_ = 0;
  std::uint64_t flushed_ = 0;
  /// Null once closed, or once a write has failed and left a hole.
  std::unique_ptr<WritableFile> file_;
  bool committed_ = false;
};

}  // namespace tindra::detail
