#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tindra {

/// What a path leads to. `other` is a pipe, a socket or a device.
enum class FileKind { missing, file, directory, other };

/// A description of what a path leads to, after following symbolic links.
struct FileStatus {
  FileKind kind = FileKind::missing;
  std::uint64_t size = 0;
  /// Stays the same when the file is appended to, and differs when another file takes its name. Optional.
  std::string identity{};
  /// The time of the last write, in any unit. Optional.
  std::int64_t modified = 0;
  /// Whether the path itself is a symbolic link.
  bool isLink = false;
};

/// A file that is open for reading. One thread uses it at a time.
class ReadableFile {
 public:
  virtual ~ReadableFile() = default;

  /// Reads from `offset` into `buffer` and returns the number of bytes, which is 0 only at the end of the
  /// file.
  virtual std::size_t readAt(std::uint64_t offset, std::span<char> buffer) = 0;

  /// Describes the open file. Called after every read to notice changes, so it should be cheap: where an open
  /// file cannot change, return what was known on opening it.
  virtual FileStatus status() = 0;
};

/// A file that is open for writing. One thread uses it at a time, and writes in large pieces.
/// If it is destroyed without `close`, its content no longer matters.
class WritableFile {
 public:
  virtual ~WritableFile() = default;

  /// Appends all of `bytes`.
  virtual void write(std::string_view bytes) = 0;

  /// Completes the file. Throws unless every byte was stored.
  virtual void close() = 0;
};

/// Storage behind a URL scheme. Implement it to read and write somewhere other than local files.
///
/// Paths arrive as the user wrote them, scheme included (`store://bucket/logs/a.gz`), with `/` between names.
/// Many threads call at once. Report a failure by throwing an `IoError` that names the path and the cause.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  /// A path that leads nowhere is not an error: its kind is `FileKind::missing`.
  virtual FileStatus status(const std::string& path) = 0;

  /// The names in a directory, in any order, without `.` and `..`.
  virtual std::vector<std::string> list(const std::string& directory) = 0;

  virtual std::unique_ptr<ReadableFile> open(const std::string& path) = 0;

  /// Creates a file that does not exist yet, in a directory that does.
  virtual std::unique_ptr<WritableFile> create(const std::string& path) = 0;

  /// Creates a directory and whichever of its parents are missing.
  virtual void makeDirectories(const std::string& path) = 0;

  /// Moves a file, or a directory with its content, in one step. Fails if `to` exists.
  virtual void rename(const std::string& from, const std::string& to) = 0;

  /// Removes a file or an empty directory.
  virtual void remove(const std::string& path) = 0;

  /// Moves the directory `from` into the place of the directory `to`, and returns where the old `to` is now.
  ///
  /// The default renames `to` aside and then `from`, and undoes the first step if the second fails. Nothing
  /// is lost, but `to` is missing for a moment: override it if the storage can do both in one step.
  virtual std::string replace(const std::string& from, const std::string& to);
};

}  // namespace tindra
