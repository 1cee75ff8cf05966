#include "io/zstd.hpp"

#include <fmt/core.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <array>
#include <new>
#include <utility>

#include "io/decoding_stream.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

class ZstdDecoder final : public DecodingStream {
 public:
  ZstdDecoder(std::unique_ptr<InputStream> source, const std::string& path)
      : DecodingStream(std::move(source), path) {
    if (!context_) throw std::bad_alloc{};
  }

  std::size_t read(std::span<char> buffer) override {
    ZSTD_outBuffer out{buffer.data(), buffer.size(), 0};
    while (out.pos == 0) {
      const std::span<char> bytes = input();
      if (bytes.empty() && !inFrame_) break;
      ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
      const std::size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
      if (ZSTD_getErrorCode(result) == ZSTD_error_prefix_unknown) {
        fail(sawFrame_ ? "the zstd data is followed by something else" : "it is not a zstd file");
      }
      if (ZSTD_isError(result) != 0) {
        fail(fmt::format("the zstd data cannot be decoded: {}", ZSTD_getErrorName(result)));
      }
      consume(in.pos);
      inFrame_ = result != 0;
      sawFrame_ = sawFrame_ || !inFrame_;
      if (inFrame_ && bytes.empty() && out.pos == 0) fail("the zstd data ends early");
    }
    return out.pos;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool inFrame_ = false;
  bool sawFrame_ = false;
};

class ZstdEncoder final : public WritableFile {
 public:
  explicit ZstdEncoder(std::unique_ptr<WritableFile> file) : file_(std::move(file)) {
    if (!context_) throw std::bad_alloc{};
    check(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1));
  }

  void write(std::string_view bytes) override {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    while (in.pos < in.size) step(in, ZSTD_e_continue);
  }

  void close() override {
    ZSTD_inBuffer nothing{"", 0, 0};
    while (step(nothing, ZSTD_e_end) != 0) {
    }
    file_->close();
  }

 private:
  static std::size_t check(std::size_t result) {
    if (ZSTD_isError(result) != 0) {
      throw IoError(fmt::format("zstd compression failed: {}", ZSTD_getErrorName(result)));
    }
    return result;
  }

  /// Returns 0 if no output is waiting.
  std::size_t step(ZSTD_inBuffer& in, ZSTD_EndDirective directive) {
    ZSTD_outBuffer out{output_.data(), output_.size(), 0};
    const std::size_t waiting = check(ZSTD_compressStream2(context_.get(), &out, &in, directive));
    if (out.pos > 0) file_->write({output_.data(), out.pos});
    return waiting;
  }

  std::unique_ptr<WritableFile> file_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::array<char, 128 << 10> output_;
};

}  // namespace

std::unique_ptr<InputStream> decodeZstd(std::unique_ptr<InputStream> source, const std::string& path) {
  return std::make_unique<ZstdDecoder>(std::move(source), path);
}

std::unique_ptr<WritableFile> encodeZstd(std::unique_ptr<WritableFile> file) {
  return std::make_unique<ZstdEncoder>(std::move(file));
}

}  // namespace tindra::detail
