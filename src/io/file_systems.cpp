#include "io/file_systems.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "base/raw_file.hpp"
#include "io/local_file_system.hpp"
#include "io/path.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {

void FileSystems::add(std::string_view scheme, std::shared_ptr<FileSystem> fileSystem) {
  if (!isSchemeName(scheme)) {
    throw InvalidArgument(fmt::format("'{}' is not a URL scheme: give only the name, such as 's3'", scheme));
  }
  const std::string key = lowerCase(scheme);
  if (key == "file") throw InvalidArgument("the scheme 'file' is built in and cannot be replaced");
  if (!fileSystem) throw InvalidArgument(fmt::format("the file system for the scheme '{}' is null", scheme));
  const std::lock_guard lock{mutex_};
  byScheme_[key] = std::move(fileSystem);
}

std::shared_ptr<FileSystem> FileSystems::find(std::string_view path) const {
  if (path.empty()) throw InvalidArgument("a path is empty");
  // The operating system would see only what precedes the NUL, which is another file.
  if (const std::size_t nul = path.find('\0'); nul != std::string_view::npos) {
    throw InvalidArgument(
        fmt::format("the path that starts with '{}' holds a NUL byte", path.substr(0, nul)));
  }

  const std::string scheme = schemeOf(path);
  if (scheme == "file" || path.starts_with('/')) return makeLocalFileSystem("/");
  if (scheme.empty()) {
    std::error_code error;
    const std::filesystem::path workingDirectory = std::filesystem::current_path(error);
    if (error) throwIoError("find the working directory for", path, error.value());
    return makeLocalFileSystem(workingDirectory.string());
  }

  const std::lock_guard lock{mutex_};
  const auto found = byScheme_.find(scheme);
  if (found == byScheme_.end()) {
    throw InvalidArgument(
        fmt::format("no file system is registered for the scheme '{}' of '{}'", scheme, path));
  }
  return found->second;
}

}  // namespace tindra::detail
