#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "io/input_stream.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {

/// The base of streams that decode another one: it buffers their input.
class DecodingStream : public InputStream {
 public:
  [[nodiscard]] std::uint64_t bytesRead() const final { return source_->bytesRead(); }

 protected:
  DecodingStream(std::unique_ptr<InputStream> source, std::string path)
      : source_(std::move(source)), path_(std::move(path)) {}

  /// Input that has not been consumed. Empty only at the end of the source.
  std::span<char> input() {
    if (unread_.empty()) {
      unread_ = {buffer_.get(), source_->read({buffer_.get(), readSize_})};
      readSize_ = std::min(2 * readSize_, kBufferSize);
    }
    return unread_;
  }

  /// Like `input`, but never reads from the source.
  [[nodiscard]] std::span<char> bufferedInput() const { return unread_; }

  void consume(std::size_t count) {
    unread_ = unread_.subspan(count);
    consumed_ += count;
  }

  [[nodiscard]] std::uint64_t consumed() const { return consumed_; }

  [[noreturn]] void fail(std::string_view reason) const {
    throw IoError(fmt::format("cannot read '{}': {}", path_, reason));
  }

 private:
  static constexpr std::size_t kBufferSize = 64 << 10;

  std::unique_ptr<InputStream> source_;
  std::string path_;
  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(kBufferSize);
  /// Starts small, for readers that want only the first lines.
  std::size_t readSize_ = 8 << 10;
  std::span<char> unread_;
  std::uint64_t consumed_ = 0;
};

}  // namespace tindra::detail
