#include "io/gzip.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <utility>

#include "io/decoding_stream.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

/// ISA-L counts bytes in 32 bits.
std::uint32_t clampSize(std::size_t size) {
  return static_cast<std::uint32_t>(std::min<std::size_t>(size, 1 << 30));
}

class GzipDecoder final : public DecodingStream {
 public:
  GzipDecoder(std::unique_ptr<InputStream> source, const std::string& path)
      : DecodingStream(std::move(source), path) {
    isal_inflate_init(&state_);
  }

  std::size_t read(std::span<char> buffer) override {
    // ISA-L holds decoded bytes of its own, so more input is fetched only after a call that gave nothing.
    for (bool starved = false; inMember_ || startMember(); starved = true) {
      const std::span<char> in = starved ? input() : bufferedInput();
      state_.next_in = reinterpret_cast<std::uint8_t*>(in.data());
      state_.avail_in = clampSize(in.size());
      state_.next_out = reinterpret_cast<std::uint8_t*>(buffer.data());
      state_.avail_out = clampSize(buffer.size());
      const int result = isal_inflate(&state_);
      if (result == ISAL_INCORRECT_CHECKSUM) fail("the gzip data is damaged: its checksum is wrong");
      if (result != ISAL_DECOMP_OK) fail("the gzip data is damaged");
      consume(in.size() - state_.avail_in);
      inMember_ = state_.block_state != ISAL_BLOCK_FINISH;

      if (const std::size_t count = clampSize(buffer.size()) - state_.avail_out; count > 0) return count;
      if (inMember_ && starved && in.empty()) failEarlyEnd();
    }
    return 0;
  }

 private:
  /// Reads a member's header (RFC 1952), unless the file ends here. ISA-L would skip it too, but loses its
  /// place when a header straddles two buffers.
  bool startMember() {
    const bool first = consumed() == 0;
    // Tapes and some archivers pad the file with zeros.
    while (!first && !input().empty() && input()[0] == 0) consume(1);
    if (input().empty()) return false;

    if (takeByte() != 0x1F || takeByte() != 0x8B || takeByte() != 8) {
      fail(first ? "it is not a gzip file" : "the gzip data is followed by something else");
    }
    constexpr unsigned hasChecksum = 2, hasExtra = 4, hasName = 8, hasComment = 16;
    const unsigned flags = takeByte();
    skip(6);
    if ((flags & hasExtra) != 0) {
      const unsigned low = takeByte();
      skip(low + 256 * takeByte());
    }
    if ((flags & hasName) != 0) skipString();
    if ((flags & hasComment) != 0) skipString();
    if ((flags & hasChecksum) != 0) skip(2);

    isal_inflate_reset(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    return true;
  }

  unsigned takeByte() {
    if (input().empty()) failEarlyEnd();
    const auto byte = static_cast<unsigned char>(input()[0]);
    consume(1);
    return byte;
  }

  void skip(unsigned count) {
    for (; count > 0; --count) takeByte();
  }

  void skipString() {
    while (takeByte() != 0) {
    }
  }

  [[noreturn]] void failEarlyEnd() const { fail("the gzip data ends early"); }

  inflate_state state_;
  bool inMember_ = false;
};

class GzipEncoder final : public WritableFile {
 public:
  explicit GzipEncoder(std::unique_ptr<WritableFile> file) : file_(std::move(file)) {
    isal_deflate_init(&stream_);
    stream_.gzip_flag = IGZIP_GZIP;
    stream_.level = 2;
    stream_.level_buf = workspace_.data();
    stream_.level_buf_size = clampSize(workspace_.size());
  }

  void write(std::string_view bytes) override {
    while (!bytes.empty()) bytes.remove_prefix(deflate(bytes));
  }

  void close() override {
    stream_.end_of_stream = 1;
    while (stream_.internal_state.state != ZSTATE_END) deflate("");
    file_->close();
  }

 private:
  /// Returns how many of `bytes` were taken.
  std::size_t deflate(std::string_view bytes) {
    stream_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data()));
    stream_.avail_in = clampSize(bytes.size());
    stream_.next_out = reinterpret_cast<std::uint8_t*>(output_.data());
    stream_.avail_out = clampSize(output_.size());
    if (isal_deflate(&stream_) != COMP_OK) throw IoError("gzip compression failed");
    if (const std::size_t count = output_.size() - stream_.avail_out; count > 0) {
      file_->write({output_.data(), count});
    }
    return clampSize(bytes.size()) - stream_.avail_in;
  }

  std::unique_ptr<WritableFile> file_;
  isal_zstream stream_{};
  alignas(64) std::array<std::uint8_t, ISAL_DEF_LVL2_DEFAULT> workspace_{};
  std::array<char, 128 << 10> output_;
};

}  // namespace

std::unique_ptr<InputStream> decodeGzip(std::unique_ptr<InputStream> source, const std::string& path) {
  return std::make_unique<GzipDecoder>(std::move(source), path);
}

std::unique_ptr<WritableFile> encodeGzip(std::unique_ptr<WritableFile> file) {
  return std::make_unique<GzipEncoder>(std::move(file));
}

}  // namespace tindra::detail
