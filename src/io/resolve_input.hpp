#pragma once

#include <string>
#include <vector>

#include "io/file_systems.hpp"
#include "io/input_file.hpp"

namespace tindra::detail {

/// The files that `paths` name, in the order given and with repeats. Each is a file, a directory or a glob;
/// one that exists as written is never read as a glob. Directories and matches are sorted by name, and their
/// hidden entries left out.
/// @throws IoError if a path is missing, matches nothing, or leads to something that cannot be read.
InputFiles resolveInput(const FileSystems& fileSystems, const std::vector<std::string>& paths,
                        bool recursive);

/// The same for one path, or for several with commas between them if no such name exists.
InputFiles resolveInput(const FileSystems& fileSystems, const std::string& paths, bool recursive);

}  // namespace tindra::detail
