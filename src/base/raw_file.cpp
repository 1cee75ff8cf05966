#include "base/raw_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "tindra/base/error.hpp"

namespace tindra::detail {

void throwIoError(std::string_view action, std::string_view path, int code) {
  throw IoError(fmt::format("cannot {} '{}': {}", action, path, std::generic_category().message(code)));
}

RawFile::RawFile(const std::string& path, int flags, std::string name, unsigned mode)
    : name_(std::move(name)) {
  do {
    descriptor_ = ::open(path.c_str(), flags | O_CLOEXEC, mode);
  } while (descriptor_ < 0 && errno == EINTR);
  if (descriptor_ < 0) throwIoError((flags & O_CREAT) != 0 ? "create" : "open", name_, errno);
}

RawFile::RawFile(RawFile&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

RawFile& RawFile::operator=(RawFile&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

RawFile::~RawFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::size_t RawFile::readAt(std::uint64_t offset, std::span<char> buffer) const {
  std::size_t done = 0;
  while (done < buffer.size()) {
    const ssize_t count =
        ::pread(descriptor_, buffer.data() + done, buffer.size() - done, static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count > 0) {
      done += static_cast<std::size_t>(count);
    } else if (errno != EINTR) {
      throwIoError("read", name_, errno);
    }
  }
  return done;
}

void RawFile::writeAt(std::uint64_t offset, std::span<const char> bytes) const {
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count =
        ::pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (count > 0) {
      done += static_cast<std::size_t>(count);
    } else if (count == 0 || errno != EINTR) {
      throwIoError("write", name_, count == 0 ? ENOSPC : errno);
    }
  }
}

void RawFile::close() {
  // Linux releases the descriptor even when interrupted, so a second try could close another thread's file.
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) throwIoError("write", name_, errno);
}

}  // namespace tindra::detail
