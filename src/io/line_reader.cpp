#include "io/line_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <limits>
#include <utility>

#include "base/text.hpp"
#include "io/encoding.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

/// Reads double from here, so that taking a few lines or finishing a split's last line costs little.
constexpr std::size_t kSmallestRead = 4 << 10;

/// The last offset up to `offset` that is not inside an occurrence of `delimiter`. Searching from there finds
/// the same delimiters as searching from the start of the file, even if they can overlap, as "||" does in
/// "|||".
std::uint64_t offsetOutsideDelimiters(const InputFilePtr& file, std::uint64_t offset,
                                      std::string_view delimiter) {
  const std::size_t reach = delimiter.size() - 1;
  FileReader reader{file};
  std::string window;
  std::uint64_t windowStart = std::numeric_limits<std::uint64_t>::max();
  while (true) {
    const std::uint64_t from = offset - std::min<std::uint64_t>(offset, reach);
    const std::uint64_t to = std::min(offset + reach, file->status.size);
    if (from < windowStart) {
      windowStart = from - std::min<std::uint64_t>(from, kSmallestRead);
      window.resize(to - windowStart);
      reader.read(windowStart, window);
    }
    const std::size_t at = std::string_view{window}.substr(from - windowStart, to - from).find(delimiter);
    if (at == std::string_view::npos) return offset;
    offset = from + at;
  }
}

std::uint64_t countLines(const Split& split, const TextOptions& options) {
  LineReader reader{split, options};
  std::uint64_t total = 0;
  while (const std::size_t count = reader.next(1024).size()) total += count;
  return total;
}

}  // namespace

LineReader::LineReader(Split split, TextOptions options, std::size_t bufferSize, std::size_t maxLineSize)
    : split_(std::move(split)),
      options_(std::move(options)),
      bufferSize_(std::max<std::size_t>(bufferSize, 1)),
      maxLineSize_(maxLineSize),
      lastOwned_(split_.start + split_.length),
      readSize_(std::min(kSmallestRead, bufferSize_)) {
  const std::uint64_t fileSize = split_.file->status.size;
  // Decoded text may be longer than its file.
  if (lastOwned_ >= fileSize) lastOwned_ = std::numeric_limits<std::uint64_t>::max();
  if (split_.start == 0) {
    stream_ = openText(split_.file, options_.encoding);
  } else {
    endOffset_ = options_.delimiter.size() > 1
                     ? offsetOutsideDelimiters(split_.file, split_.start, options_.delimiter)
                     : split_.start;
    stream_ = openBytes({split_.file, endOffset_, fileSize - endOffset_});
  }
}

std::span<std::string_view> LineReader::next(std::size_t maxLines) {
  linesBeforeBatch_ += std::exchange(batchSize_, 0);
  if (lines_.size() < maxLines + kCutSlack) lines_.resize(maxLines + kCutSlack);
  if (!std::exchange(started_, true)) findFirstLine();
  if (finished_) return {};

  std::span<std::string_view> batch{lines_.data(), cutBatch(maxLines)};
  if (batch.empty()) return {};
  if (offsetOf(cursor_.line) > lastOwned_) {
    finished_ = true;
    // The first line is always ours, even when a byte-order mark has pushed it out of the split.
    while (batch.size() > 1 && offsetOf(batch.back().data()) > lastOwned_)
      batch = batch.first(batch.size() - 1);
  }
  // Only the first line can span more than one read.
  if (batch.front().size() > maxLineSize_) throwLineTooLong(batch.front().data());
  batchText_ = {batch.front().data(), batch.back().data() + batch.back().size()};
  batchSize_ = batch.size();
  return batch;
}

std::optional<TextPosition> LineReader::locate(const char* byteInCurrentBatch) const {
  const std::less<> before;
  if (batchSize_ == 0 || before(byteInCurrentBatch, batchText_.data()) ||
      before(batchText_.data() + batchText_.size(), byteInCurrentBatch)) {
    return std::nullopt;
  }
  // The batch is cut again, since the caller may have overwritten its views.
  std::uint64_t line = linesBeforeBatch_ + 1;
  LineCursor cursor{batchText_.data(), batchText_.data()};
  std::array<std::string_view, 1 + kCutSlack> scratch;
  while (cut(cursor, scratch.data(), 1) == 1 && cursor.line <= byteInCurrentBatch) ++line;

  try {
    if (split_.start > 0) line += countLines({split_.file, 0, split_.start}, options_);
  } catch (const IoError&) {
    return std::nullopt;
  }
  return TextPosition{split_.file->path, line};
}

void LineReader::findFirstLine() {
  fill();
  if (split_.start == 0) {
    while (endOffset_ < kUtf8ByteOrderMark.size() && !streamEnded_) fill();
    if (std::string_view{cursor_.line, end_}.starts_with(kUtf8ByteOrderMark)) {
      cursor_.line = cursor_.searched = cursor_.line + kUtf8ByteOrderMark.size();
    }
    return;
  }

  while (true) {
    if (cut(cursor_, lines_.data(), 1) == 1) {
      if (offsetOf(cursor_.line) <= split_.start) continue;
      finished_ = offsetOf(cursor_.line) > lastOwned_;
      return;
    }
    // This line is an earlier split's: keep none of it, and follow it no further than our own end.
    cursor_.line = cursor_.searched;
    finished_ = streamEnded_ || offsetOf(cursor_.line) >= lastOwned_;
    if (finished_) return;
    fill();
  }
}

std::size_t LineReader::cutBatch(std::size_t maxLines) {
  while (true) {
    if (const std::size_t count = cut(cursor_, lines_.data(), maxLines); count > 0) return count;
    if (streamEnded_) break;
    if (static_cast<std::size_t>(cursor_.searched - cursor_.line) > maxLineSize_)
      throwLineTooLong(cursor_.line);
    fill();
  }
  finished_ = true;
  lines_[0] = {cursor_.line, end_};
  return lines_[0].empty() ? 0 : 1;
}

std::size_t LineReader::cut(LineCursor& cursor, std::string_view* lines, std::size_t maxLines) const {
  if (!options_.delimiter.empty()) return cutRecords(cursor, end_, options_.delimiter, lines, maxLines);
  // A CR at the end waits for the next read, which may start with its LF.
  const bool undecided = !streamEnded_ && cursor.searched < end_ && end_[-1] == '\r';
  return cutLines(cursor, undecided ? end_ - 1 : end_, lines, maxLines);
}

void LineReader::fill() {
  // Past the end of the split only the rest of one line is wanted, so reads start small again.
  if (endOffset_ == lastOwned_) readSize_ = std::min(kSmallestRead, bufferSize_);
  std::size_t size = readSize_;
  if (endOffset_ < lastOwned_) size = std::min<std::uint64_t>(size, lastOwned_ - endOffset_);

  makeRoom(size);
  const std::size_t count = stream_->read({end_, size});
  end_ += count;
  endOffset_ += count;
  streamEnded_ = count == 0;
  std::memset(end_, 0, kCutSlack);
  if (count == readSize_) readSize_ = std::min(2 * readSize_, bufferSize_);
}

void LineReader::makeRoom(std::size_t size) {
  if (static_cast<std::size_t>(end_ - buffer_.get()) + size <= capacity_) return;
  const std::string_view kept{cursor_.line, end_};
  const auto searched = cursor_.searched - cursor_.line;

  std::unique_ptr<char[]> old;
  if (kept.size() + size > capacity_) {
    // Doubling keeps the copying of a long line linear.
    const std::size_t capacity = kept.size() + size + std::min(kept.size(), maxLineSize_ / 2);
    old = std::exchange(buffer_, std::make_unique_for_overwrite<char[]>(capacity + kCutSlack));
    capacity_ = capacity;
  }
  if (!kept.empty()) std::memmove(buffer_.get(), kept.data(), kept.size());
  cursor_ = {buffer_.get(), buffer_.get() + searched};
  end_ = buffer_.get() + kept.size();
}

std::uint64_t LineReader::offsetOf(const char* byte) const {
  return endOffset_ - static_cast<std::uint64_t>(end_ - byte);
}

void LineReader::throwLineTooLong(const char* line) const {
  throw IoError(fmt::format("cannot read '{}': the line at byte {} is longer than the limit of {}",
                            split_.file->path, offsetOf(line), formatBytes(maxLineSize_)));
}

}  // namespace tindra::detail
