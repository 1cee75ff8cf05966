#include "io/resolve_input.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/glob.hpp"
#include "io/path.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

void addPath(const std::shared_ptr<FileSystem>& fileSystem, const std::string& path, const FileStatus& status,
             bool recursive, InputFiles& files) {
  if (status.kind == FileKind::missing) {
    throw IoError(
        fmt::format("the input path '{}' {}", path, status.isLink ? "is a broken link" : "does not exist"));
  }
  if (status.kind == FileKind::other) {
    throw IoError(fmt::format(
        "cannot read '{}': it is a pipe, socket or device, and input must be readable more than once; "
        "copy it to a regular file first",
        path));
  }
  if (status.kind == FileKind::file) {
    files.push_back(inspectFile(fileSystem, path));
    return;
  }

  std::vector<std::string> names = fileSystem->list(path);
  std::erase_if(names, isHiddenName);
  std::ranges::sort(names);
  for (const std::string& name : names) {
    const std::string child = joinPath(path, name);
    const FileStatus childStatus = fileSystem->status(child);
    if (childStatus.kind == FileKind::directory && !recursive) {
      throw IoError(
          fmt::format("the input holds the directory '{}': set the option 'recursive' to read it, or name "
                      "the files with a glob",
                      child));
    }
    addPath(fileSystem, child, childStatus, recursive, files);
  }
}

}  // namespace

InputFiles resolveInput(const FileSystems& fileSystems, const std::vector<std::string>& paths,
                        bool recursive) {
  InputFiles files;
  for (const std::string& path : paths) {
    const std::shared_ptr<FileSystem> fileSystem = fileSystems.find(path);
    const FileStatus status = fileSystem->status(path);
    if (status.kind != FileKind::missing || !hasGlobSyntax(path)) {
      addPath(fileSystem, path, status, recursive, files);
      continue;
    }
    const std::vector<std::string> matches = expandGlob(*fileSystem, path);
    if (matches.empty()) throw IoError(fmt::format("the input pattern '{}' matches no files", path));
    for (const std::string& match : matches) {
      addPath(fileSystem, match, fileSystem->status(match), recursive, files);
    }
  }
  return files;
}

InputFiles resolveInput(const FileSystems& fileSystems, const std::string& paths, bool recursive) {
  const std::vector<std::string_view> entries = splitAtCommas(paths);
  if (entries.size() == 1 || fileSystems.find(paths)->status(paths).kind != FileKind::missing) {
    return resolveInput(fileSystems, std::vector{paths}, recursive);
  }
  if (std::ranges::any_of(entries, [](std::string_view entry) { return entry.empty(); })) {
    throw InvalidArgument(fmt::format("the list of paths '{}' has an empty entry", paths));
  }
  try {
    return resolveInput(fileSystems, std::vector<std::string>(entries.begin(), entries.end()), recursive);
  } catch (const IoError& error) {
    // The comma may have been meant as part of a name.
    throw IoError(fmt::format("{} (reading '{}' as a list of paths)", error.what(), paths));
  }
}

}  // namespace tindra::detail
