#pragma once

#include <memory>
#include <string>

#include "tindra/io/file_system.hpp"

namespace tindra::detail {

/// The machine's own files, by plain path or `file:` URL. Relative paths start from `baseDirectory`, so they
/// keep their meaning when the process changes directory, and errors can still quote them as written.
std::shared_ptr<FileSystem> makeLocalFileSystem(std::string baseDirectory);

}  // namespace tindra::detail
