#include "io/local_file_system.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "base/raw_file.hpp"
#include "io/path.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

/// Returns 0 or the `errno` value.
int examine(int directory, const char* path, int flags, struct statx& facts) {
  while (::statx(directory, path, flags, STATX_BASIC_STATS | STATX_BTIME, &facts) != 0) {
    if (errno != EINTR) return errno;
  }
  return 0;
}

std::int64_t nanoseconds(const statx_timestamp& time) {
  // Unsigned, since a damaged time stamp may overflow.
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
}

FileStatus describe(const struct statx& facts) {
  // Inode numbers are reused at once; the time of birth tells the new file from the old.
  const std::int64_t born = (facts.stx_mask & STATX_BTIME) != 0 ? nanoseconds(facts.stx_btime) : 0;
  return {
      .kind = S_ISREG(facts.stx_mode)   ? FileKind::file
              : S_ISDIR(facts.stx_mode) ? FileKind::directory
                                        : FileKind::other,
      .size = facts.stx_size,
      .identity = fmt::format("{}:{}:{}:{}", facts.stx_dev_major, facts.stx_dev_minor, facts.stx_ino, born),
      .modified = nanoseconds(facts.stx_mtime)};
}

/// Whether `renameat2` failed only because the kernel or the file system (NFS, for one) lacks its flags.
bool lacksRenameFlags(int code) {
  return code == EINVAL || code == ENOSYS || code == EOPNOTSUPP;
}

class LocalReadableFile final : public ReadableFile {
 public:
  explicit LocalReadableFile(RawFile file) : file_(std::move(file)) {}

  std::size_t readAt(std::uint64_t offset, std::span<char> buffer) override {
    return file_.readAt(offset, buffer);
  }

  FileStatus status() override {
    struct statx facts{};
    if (const int code = examine(file_.descriptor(), "", AT_EMPTY_PATH, facts)) {
      throwIoError("examine", file_.name(), code);
    }
    return describe(facts);
  }

 private:
  RawFile file_;
};

class LocalWritableFile final : public WritableFile {
 public:
  explicit LocalWritableFile(RawFile file) : file_(std::move(file)) {}

  void write(std::string_view bytes) override {
    file_.writeAt(size_, bytes);
    size_ += bytes.size();
  }

  void close() override { file_.close(); }

 private:
  RawFile file_;
  std::uint64_t size_ = 0;
};

class LocalFileSystem final : public FileSystem {
 public:
  explicit LocalFileSystem(std::string baseDirectory) : baseDirectory_(std::move(baseDirectory)) {}

  FileStatus status(const std::string& path) override {
    const std::string local = absolute(path);
    struct statx facts{};
    int code = examine(AT_FDCWD, local.c_str(), AT_SYMLINK_NOFOLLOW, facts);
    const bool isLink = code == 0 && S_ISLNK(facts.stx_mode);
    if (isLink) code = examine(AT_FDCWD, local.c_str(), 0, facts);
    // A long list of paths is first tried as one name, which may be too long to exist.
    if (code == ENOENT || code == ENOTDIR || code == ENAMETOOLONG) return {.isLink = isLink};
    if (code != 0) throwIoError("examine", path, code);
    FileStatus status = describe(facts);
    status.isLink = isLink;
    return status;
  }

  std::vector<std::string> list(const std::string& directory) override {
    const auto closeStream = [](DIR* stream) { ::closedir(stream); };
    const std::string local = absolute(directory);
    const std::unique_ptr<DIR, decltype(closeStream)> stream{::opendir(local.c_str())};
    if (!stream) throwIoError("list", directory, errno);
    std::vector<std::string> names;
    while (true) {
      errno = 0;
      // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this stream
      const dirent* const entry = ::readdir(stream.get());
      if (entry == nullptr) break;
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names.emplace_back(name);
    }
    if (errno != 0) throwIoError("list", directory, errno);
    return names;
  }

  std::unique_ptr<ReadableFile> open(const std::string& path) override {
    // Without O_NONBLOCK, opening would hang if a pipe had taken the file's name.
    return std::make_unique<LocalReadableFile>(RawFile{absolute(path), O_RDONLY | O_NONBLOCK, path});
  }

  std::unique_ptr<WritableFile> create(const std::string& path) override {
    return std::make_unique<LocalWritableFile>(RawFile{absolute(path), O_WRONLY | O_CREAT | O_EXCL, path});
  }

  void makeDirectories(const std::string& path) override {
    std::error_code error;
    std::filesystem::create_directories(absolute(path), error);
    if (error) throwIoError("create the directory", path, error.value());
  }

  void rename(const std::string& from, const std::string& to) override {
    int code = renameWith(RENAME_NOREPLACE, from, to);
    if (lacksRenameFlags(code)) {
      // Should a directory appear after this check, the kernel still replaces it only if it is empty.
      const FileStatus target = status(to);
      code = target.kind != FileKind::missing || target.isLink ? EEXIST : renameWith(0, from, to);
    }
    if (code != 0) throwIoError(fmt::format("rename '{}' to", from), to, code);
  }

  void remove(const std::string& path) override {
    const std::string local = absolute(path);
    if (std::remove(local.c_str()) != 0) throwIoError("remove", path, errno);
  }

  std::string replace(const std::string& from, const std::string& to) override {
    // Private output stays private. Some file systems have no permissions to set, so failing here is
    // harmless.
    struct statx old{};
    if (examine(AT_FDCWD, absolute(to).c_str(), 0, old) == 0) {
      ::chmod(absolute(from).c_str(), (old.stx_mode & 07777U) | S_IRWXU);
    }
    const int code = renameWith(RENAME_EXCHANGE, from, to);
    if (lacksRenameFlags(code)) return FileSystem::replace(from, to);
    if (code != 0) throwIoError("replace", to, code);
    return from;
  }

 private:
  [[nodiscard]] std::string absolute(const std::string& path) const {
    if (schemeOf(path).empty()) return path.starts_with('/') ? path : joinPath(baseDirectory_, path);
    const std::string_view rest = std::string_view{path}.substr(path.find(':') + 1);
    for (const std::string_view thisMachine : {"///", "//localhost/"}) {
      if (rest.starts_with(thisMachine)) return std::string{rest.substr(thisMachine.size() - 1)};
    }
    if (rest.starts_with("//")) {
      throw InvalidArgument(fmt::format("'{}' is not a local file: write file:///absolute/path", path));
    }
    return std::string{rest};
  }

  /// Returns 0 or the `errno` value.
  [[nodiscard]] int renameWith(unsigned flags, const std::string& from, const std::string& to) const {
    return ::renameat2(AT_FDCWD, absolute(from).c_str(), AT_FDCWD, absolute(to).c_str(), flags) == 0 ? 0
                                                                                                     : errno;
  }

  std::string baseDirectory_;
};

}  // namespace

std::shared_ptr<FileSystem> makeLocalFileSystem(std::string baseDirectory) {
  return std::make_shared<LocalFileSystem>(std::move(baseDirectory));
}

}  // namespace tindra::detail
