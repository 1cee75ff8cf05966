#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tindra {

/// How text files are found, decoded and cut.
///
///     sc.textFile("orders", {.minPartitions = 8, .encoding = "cp949"});
struct TextOptions {
  /// The number of partitions to aim for. Large inputs get more; compressed or converted files are never cut.
  std::optional<std::int64_t> minPartitions{};
  /// The encoding to convert to UTF-8 from, by any name that ICU knows. A file's byte-order mark takes
  /// precedence. With neither, and for UTF-8, bytes pass through unchanged.
  std::string encoding{};
  /// What ends a record. If empty, each of LF, CRLF and CR does.
  std::string delimiter{};
  /// Whether to read the subdirectories of a directory. Otherwise meeting one is an error.
  bool recursive = false;
};

/// How a file is compressed. On reading, the name tells: `.gz` or `.zst`.
enum class Compression { none, gzip, zstd };

/// How a directory of part files is written.
struct SaveOptions {
  Compression compression = Compression::none;
  /// Whether to replace earlier output, once the new output is complete. A target that holds anything but
  /// part files and their markers is refused even so.
  bool overwrite = false;
};

/// Where a line of text came from.
struct TextPosition {
  std::string path{};
  /// Counted from 1 at the start of the file.
  std::uint64_t line = 0;

  bool operator==(const TextPosition&) const = default;
};

}  // namespace tindra
