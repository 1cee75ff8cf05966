#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "io/cut_lines.hpp"
#include "io/input_file.hpp"
#include "io/input_stream.hpp"
#include "tindra/io/options.hpp"

namespace tindra::detail {

/// Reads the lines of one split, without their endings.
///
/// As in Spark, a split owns the lines whose first byte is at `start < offset <= start + length`, and the
/// first split owns offset 0 too. Memory is one buffer, which grows only to hold a longer line.
class LineReader {
 public:
  /// Large enough to make system calls rare, and small enough to stay in the processor's cache.
  static constexpr std::size_t kDefaultBufferSize = 256 << 10;
  /// Beyond this the file is hardly text, and reading on would exhaust memory.
  static constexpr std::size_t kDefaultMaxLineSize = 1 << 30;

  /// Opens the file. `options` must be those that `split` was planned with.
  LineReader(Split split, TextOptions options, std::size_t bufferSize = kDefaultBufferSize,
             std::size_t maxLineSize = kDefaultMaxLineSize);

  /// The next 1 to `maxLines` lines, or none at the end. `maxLines` must be positive. The views and their
  /// bytes are valid until the next call; the caller may overwrite the views.
  /// @throws IoError if the file is damaged or has changed, or a line is too long.
  std::span<std::string_view> next(std::size_t maxLines);

  /// The file and line of a byte in the latest batch; nothing for any other pointer, or if the file has
  /// become unreadable. Slow: it counts the lines before this split by reading them.
  [[nodiscard]] std::optional<TextPosition> locate(const char* byteInCurrentBatch) const;

  /// How many stored bytes have been fetched, including the few read beyond the end of the split.
  [[nodiscard]] std::uint64_t bytesRead() const { return stream_->bytesRead(); }

 private:
  void findFirstLine();
  std::size_t cutBatch(std::size_t maxLines);
  std::size_t cut(LineCursor& cursor, std::string_view* lines, std::size_t maxLines) const;
  void fill();
  void makeRoom(std::size_t size);
  [[nodiscard]] std::uint64_t offsetOf(const char* byte) const;
  [[noreturn]] void throwLineTooLong(const char* line) const;

  Split split_;
  TextOptions options_;
  std::size_t bufferSize_;
  std::size_t maxLineSize_;
  std::unique_ptr<InputStream> stream_;
  /// The last offset at which a line of this split may start.
  std::uint64_t lastOwned_;

  // The text at hand is [cursor_.line, end_), followed by `kCutSlack` zeros. `end_` is at `endOffset_` in the
  // text.
  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0;
  LineCursor cursor_;
  char* end_ = nullptr;
  std::uint64_t endOffset_ = 0;
  std::size_t readSize_;
  bool streamEnded_ = false;
  bool started_ = false;
  bool finished_ = false;

  std::vector<std::string_view> lines_;
  /// The text of the latest batch, from the start of its first line to the end of its last.
  std::string_view batchText_;
  std::size_t batchSize_ = 0;
  std::uint64_t linesBeforeBatch_ = 0;
};

}  // namespace tindra::detail
