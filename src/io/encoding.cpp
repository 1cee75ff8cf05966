#include "io/encoding.hpp"

#include <fmt/core.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <utility>

#include "io/decoding_stream.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

using namespace std::string_view_literals;
using Converter = std::unique_ptr<UConverter, decltype(&ucnv_close)>;

/// ICU gives these names to IBM's code pages, which garble the Windows files that people mean by them.
const char* icuNameOf(const std::string& name) {
  constexpr std::array<std::pair<const char*, const char*>, 3> windowsPages{
      {{"cp874", "windows-874"}, {"cp949", "windows-949"}, {"cp950", "windows-950"}}};
  for (const auto& [common, exact] : windowsPages) {
    if (ucnv_compareNames(name.c_str(), common) == 0) return exact;
  }
  return name.c_str();
}

/// A converter that stops at bad input, where ICU's default is to substitute.
Converter openConverter(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  Converter converter{ucnv_open(icuNameOf(name), &status), ucnv_close};
  ucnv_setToUCallBack(converter.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  ucnv_setFromUCallBack(converter.get(), UCNV_FROM_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status)) throw InvalidArgument(fmt::format("the encoding '{}' is unknown", name));
  return converter;
}

class ConvertingStream final : public DecodingStream {
 public:
  ConvertingStream(std::unique_ptr<InputStream> source, const std::string& encoding, const std::string& path)
      : DecodingStream(std::move(source), path), encoding_(encoding), from_(openConverter(encoding)) {}

  std::size_t read(std::span<char> buffer) override {
    // ICU refuses buffers of 2 GiB.
    const char* const limit = buffer.data() + std::min<std::size_t>(buffer.size(), 1 << 30);
    char* out = buffer.data();
    while (true) {
      UErrorCode status = U_ZERO_ERROR;
      ucnv_fromUnicode(to_.get(), &out, limit, &unwritten_, decodedEnd_, nullptr, ended_, &status);
      if (isInvalid(status)) failInvalid();
      if (out != buffer.data()) return static_cast<std::size_t>(out - buffer.data());
      // Reported only once the text before it has been handed over.
      if (invalid_) failInvalid();
      if (ended_) return 0;
      decodeMore();
    }
  }

 private:
  static bool isInvalid(UErrorCode status) { return U_FAILURE(status) && status != U_BUFFER_OVERFLOW_ERROR; }

  void decodeMore() {
    const std::span<char> bytes = input();
    const char* in = bytes.data();
    unwritten_ = decodedEnd_ = decoded_.data();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_toUnicode(from_.get(), &decodedEnd_, decoded_.data() + decoded_.size(), &in, in + bytes.size(),
                   nullptr, bytes.empty(), &status);
    consume(static_cast<std::size_t>(in - bytes.data()));
    invalid_ = isInvalid(status);
    ended_ = U_SUCCESS(status) && bytes.empty();
  }

  [[noreturn]] void failInvalid() const {
    fail(fmt::format("the text is not valid {} near byte {}", encoding_, consumed()));
  }

  std::string encoding_;
  Converter from_;
  Converter to_ = openConverter("UTF-8");
  /// ICU converts by way of UTF-16. [unwritten_, decodedEnd_) has yet to become UTF-8.
  std::array<UChar, 8192> decoded_{};
  const UChar* unwritten_ = decoded_.data();
  UChar* decodedEnd_ = decoded_.data();
  bool invalid_ = false;
  bool ended_ = false;
};

}  // namespace

void checkEncoding(const std::string& name) {
  if (!name.empty()) openConverter(name);
}

std::string encodingToConvert(std::string_view head, const std::string& named) {
  if (head.starts_with(kUtf8ByteOrderMark)) return {};
  // The mark of UTF-32LE starts with that of UTF-16LE.
  if (head.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (head.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (head.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (head.starts_with("\xFE\xFF")) return "UTF-16BE";
  if (named.empty() || ucnv_getType(openConverter(named).get()) == UCNV_UTF8) return {};
  return named;
}

std::unique_ptr<InputStream> convertToUtf8(std::unique_ptr<InputStream> source, const std::string& encoding,
                                           const std::string& path) {
  return std::make_unique<ConvertingStream>(std::move(source), encoding, path);
}

}  // namespace tindra::detail
