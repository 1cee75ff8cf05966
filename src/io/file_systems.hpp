#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "tindra/io/file_system.hpp"

namespace tindra::detail {

/// The file systems of one context, by URL scheme. Plain paths and `file:` URLs are built in. Thread-safe.
class FileSystems {
 public:
  /// Serves `scheme://...` from `fileSystem` from now on. Case is ignored.
  /// @throws InvalidArgument if `scheme` is `file` or malformed, or `fileSystem` is null.
  void add(std::string_view scheme, std::shared_ptr<FileSystem> fileSystem);

  /// The file system to hand `path` to. For a relative path it stays tied to the present working directory.
  /// @throws InvalidArgument if `path` is empty or its scheme is not registered.
  [[nodiscard]] std::shared_ptr<FileSystem> find(std::string_view path) const;

 private:
  mutable std::mutex mutex_;  // Guards byScheme_.
  std::map<std::string, std::shared_ptr<FileSystem>> byScheme_;
};

}  // namespace tindra::detail
