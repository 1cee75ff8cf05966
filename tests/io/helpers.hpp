#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>
#include <sstream>
#include <string>
#include <vector>

#include "io/compression.hpp"
#include "io/line_reader.hpp"
#include "io/local_file_system.hpp"
#include "io/plan_input.hpp"
#include "io/resolve_input.hpp"
#include "support/errors.hpp"
#include "support/temp_dir.hpp"
#include "tindra/base/error.hpp"

namespace tindra::test {

using Strings = std::vector<std::string>;

inline detail::InputFiles resolve(const std::string& paths, bool recursive = false) {
  return detail::resolveInput(detail::FileSystems{}, paths, recursive);
}

inline detail::Split wholeFile(const std::string& path) {
  const detail::InputFilePtr file = resolve(path).at(0);
  return {file, 0, file->status.size};
}

inline Strings drain(detail::LineReader reader, std::size_t maxLines = 1024) {
  Strings lines;
  for (auto batch = reader.next(maxLines); !batch.empty(); batch = reader.next(maxLines)) {
    EXPECT_LE(batch.size(), maxLines);
    lines.insert(lines.end(), batch.begin(), batch.end());
  }
  return lines;
}

inline Strings readLines(const detail::InputFiles& files, const TextOptions& options = {},
                         std::size_t bufferSize = detail::LineReader::kDefaultBufferSize) {
  Strings lines;
  for (const detail::InputPartition& partition : detail::planText(files, options, 2)) {
    for (const detail::Split& split : partition) {
      std::ranges::move(drain({split, options, bufferSize}), std::back_inserter(lines));
    }
  }
  return lines;
}

inline Strings readLines(const std::string& paths, const TextOptions& options = {}) {
  return readLines(resolve(paths, options.recursive), options);
}

inline std::string contentOf(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream{path, std::ios::binary}.rdbuf();
  return content.str();
}

inline Strings namesIn(const std::string& directory) {
  Strings names = detail::makeLocalFileSystem("/")->list(directory);
  std::ranges::sort(names);
  return names;
}

inline std::string compressed(std::string_view text, Compression compression) {
  const TempDir dir;
  const auto file = detail::compress(detail::makeLocalFileSystem("/")->create(dir / "out"), compression);
  file->write(text);
  file->close();
  return contentOf(dir / "out");
}

/// Numbered lines that compress only moderately.
inline std::string numberedLines(std::uint64_t count) {
  std::string text;
  for (std::uint64_t i = 0; i < count; ++i) text += std::to_string(i * 2654435761 % 1000003) + '\n';
  return text;
}

/// Serves `mock://name` from a local directory, with the default `replace`. It reads at most 3 bytes at a
/// time, and calls `beforeChange`, which may throw, ahead of every call that changes something.
class MockFileSystem final : public FileSystem {
 public:
  explicit MockFileSystem(const TempDir& root) : disk_(detail::makeLocalFileSystem(root.path())) {}

  std::function<void(std::string_view call)> beforeChange = [](std::string_view) {};
  /// If set, the size that every open file claims to have.
  std::optional<std::uint64_t> claimedSize;

  FileStatus status(const std::string& path) override { return disk_->status(local(path)); }
  Strings list(const std::string& directory) override { return disk_->list(local(directory)); }
  std::unique_ptr<ReadableFile> open(const std::string& path) override {
    return std::make_unique<Reader>(*this, disk_->open(local(path)));
  }
  std::unique_ptr<WritableFile> create(const std::string& path) override {
    beforeChange("create");
    return std::make_unique<Writer>(*this, disk_->create(local(path)));
  }
  void makeDirectories(const std::string& path) override {
    beforeChange("makeDirectories");
    disk_->makeDirectories(local(path));
  }
  void rename(const std::string& from, const std::string& to) override {
    beforeChange("rename");
    disk_->rename(local(from), local(to));
  }
  void remove(const std::string& path) override {
    beforeChange("remove");
    disk_->remove(local(path));
  }

 private:
  struct Reader final : ReadableFile {
    Reader(MockFileSystem& mock, std::unique_ptr<ReadableFile> opened)
        : owner(mock), file(std::move(opened)) {}
    std::size_t readAt(std::uint64_t offset, std::span<char> buffer) override {
      return file->readAt(offset, buffer.first(std::min<std::size_t>(buffer.size(), 3)));
    }
    FileStatus status() override {
      FileStatus status = file->status();
      status.size = owner.claimedSize.value_or(status.size);
      return status;
    }

    MockFileSystem& owner;
    std::unique_ptr<ReadableFile> file;
  };

  struct Writer final : WritableFile {
    Writer(MockFileSystem& mock, std::unique_ptr<WritableFile> created)
        : owner(mock), file(std::move(created)) {}
    void write(std::string_view bytes) override {
      owner.beforeChange("write");
      file->write(bytes);
    }
    void close() override {
      owner.beforeChange("close");
      file->close();
    }

    MockFileSystem& owner;
    std::unique_ptr<WritableFile> file;
  };

  static std::string local(const std::string& url) { return url.substr(std::string_view{"mock://"}.size()); }

  std::shared_ptr<FileSystem> disk_;
};

}  // namespace tindra::test
