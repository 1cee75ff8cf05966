#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tindra::detail {

/// Throws an `IoError` such as "cannot open 'a.txt': Permission denied" for the `errno` value `code`.
[[noreturn]] void throwIoError(std::string_view action, std::string_view path, int code);

/// An open file descriptor that child processes do not inherit. Calls that a signal interrupts are resumed,
/// and failures are `IoError`s that name the file and the cause.
class RawFile {
 public:
  /// Opens `path` with the flags of `open(2)`. Errors call the file `name`.
  /// A new file gets the permissions `mode`, less the umask.
  RawFile(const std::string& path, int flags, std::string name, unsigned mode = 0666);
  RawFile(RawFile&& other) noexcept;
  RawFile& operator=(RawFile&& other) noexcept;
  ~RawFile();

  /// Fills `buffer`, or as much of it as the file has, and returns the number of bytes. Thread-safe.
  std::size_t readAt(std::uint64_t offset, std::span<char> buffer) const;

  /// Writes all of `bytes`. Thread-safe.
  void writeAt(std::uint64_t offset, std::span<const char> bytes) const;

  /// Unlike the destructor, reports failure: network file systems may reveal a full disk only here.
  void close();

  [[nodiscard]] int descriptor() const noexcept { return descriptor_; }
  [[nodiscard]] const std::string& name() const noexcept { return name_; }

 private:
  int descriptor_ = -1;
  std::string name_;
};

}  // namespace tindra::detail
