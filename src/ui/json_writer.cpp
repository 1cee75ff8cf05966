#include "ui/json_writer.hpp"

#include <fmt/format.h>
#include <unicode/utf8.h>

#include <algorithm>

namespace tindra::ui {
namespace {

bool isPlain(char byte) {
  return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/// Appends the first character of `text`, and returns how many bytes it had.
std::size_t appendEscaped(std::string& json, std::string_view text) {
  std::int32_t length = 0;
  UChar32 character = 0;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const auto available = static_cast<std::int32_t>(std::min<std::size_t>(text.size(), U8_MAX_LENGTH));
  U8_NEXT(bytes, length, available, character);  // NOLINT(bugprone-inc-dec-in-conditions)
  if (character < 0)
    json += "\xef\xbf\xbd";
  else if (character == '"' || character == '\\')
    json += {'\\', text.front()};
  else if (character < ' ')
    json += fmt::format("\\u{:04x}", character);
  else
    json += text.substr(0, static_cast<std::size_t>(length));
  return static_cast<std::size_t>(length);
}

}  // namespace

JsonWriter& JsonWriter::value(std::string_view text) {
  token("\"");
  while (!text.empty()) {
    const auto plain = static_cast<std::size_t>(std::ranges::find_if_not(text, isPlain) - text.begin());
    *text_ += text.substr(0, plain);
    text.remove_prefix(plain);
    if (!text.empty()) text.remove_prefix(appendEscaped(*text_, text));
  }
  *text_ += '"';
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  return token(fmt::to_string(number));
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  *text_ += ':';
  needsComma_ = false;
  return *this;
}

JsonWriter& JsonWriter::integer(std::int64_t number) {
  const fmt::format_int digits{number};
  return token({digits.data(), digits.size()});
}

JsonWriter& JsonWriter::token(std::string_view text) {
  if (needsComma_) *text_ += ',';
  *text_ += text;
  needsComma_ = true;
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
  token({&bracket, 1});
  needsComma_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  *text_ += bracket;
  needsComma_ = true;
  return *this;
}

}  // namespace tindra::ui
