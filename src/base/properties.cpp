#include "base/properties.hpp"

#include <fmt/core.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "base/text.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

constexpr std::string_view kBlanks = " \t\f";
/// Settings that are copied from a web page bring it along in place of a space.
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string toUtf8(std::string_view content) {
  UErrorCode status = U_ZERO_ERROR;
  const auto size = static_cast<std::int32_t>(content.size());
  const char* const encoding = ucnv_detectUnicodeSignature(content.data(), size, nullptr, &status);
  if (encoding == nullptr || content.starts_with(kByteOrderMark)) return std::string{content};
  std::string text;
  icu::UnicodeString{content.data(), size, encoding}.toUTF8String(text);
  return text;
}

std::string_view skipBlanks(std::string_view text) {
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
    if (!text.starts_with(kNoBreakSpace)) return text;
    text.remove_prefix(kNoBreakSpace.size());
  }
}

std::string_view trimBlanks(std::string_view text) {
  text = trimmed(skipBlanks(text));
  while (text.ends_with(kNoBreakSpace)) text = trimmed(text.substr(0, text.size() - kNoBreakSpace.size()));
  return text;
}

/// Removes a line from `text`, and returns it without its indentation and its LF, CRLF or CR.
std::string_view takeLine(std::string_view& text) {
  std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  // Joining files leaves marks in the middle too.
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  return skipBlanks(line);
}

bool endsInEscape(std::string_view text) {
  return (text.size() - (text.find_last_not_of('\\') + 1)) % 2 == 1;
}

/// The position of the first of `characters` that is not escaped, or else the size.
std::size_t findUnescaped(std::string_view text, std::string_view characters) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (characters.find(text[at]) != std::string_view::npos) return at;
    if (text[at] == '\\') ++at;
  }
  return text.size();
}

/// `"a" "b"` is not one quoted value.
bool isQuoted(std::string_view value) {
  return (value.starts_with('"') || value.starts_with('\'')) &&
         findUnescaped(value.substr(1), value.substr(0, 1)) + 2 == value.size();
}

Property parseLine(std::string_view line, const std::string& origin) {
  if (line.find('\0') != std::string_view::npos)
    throw InvalidArgument(fmt::format("{}: this is not text in UTF-8", origin));
  const std::string_view key =
      line.substr(0, std::min(findUnescaped(line, " \t\f=:"), line.find(kNoBreakSpace)));
  std::string_view value = skipBlanks(line.substr(key.size()));
  if (value.starts_with('=') || value.starts_with(':')) value.remove_prefix(1);
  value = trimBlanks(value);
  if (isQuoted(value)) value = value.substr(1, value.size() - 2);
  return {unescapeProperty(key, origin), unescapeProperty(value, origin), origin};
}

/// Removes a run of `\uXXXX` from `text`. They are UTF-16, so two of them may make one character.
icu::UnicodeString takeCodeUnits(std::string_view& text, std::string_view origin) {
  icu::UnicodeString units;
  for (; text.starts_with("\\u"); text.remove_prefix(6)) {
    const std::string_view digits = text.substr(2, 4);
    std::uint16_t unit = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16).ptr - digits.data() != 4) {
      throw InvalidArgument(fmt::format(
          R"({}: \u must be followed by four hexadecimal digits; write \\ for a backslash)", origin));
    }
    units.append(static_cast<char16_t>(unit));
  }
  return units;
}

}  // namespace

std::string unescapeProperty(std::string_view text, std::string_view origin) {
  constexpr std::string_view kLetters = "tnrf";
  constexpr std::string_view kControls = "\t\n\r\f";
  std::string result;
  while (!text.empty()) {
    if (text.starts_with("\\u")) {
      takeCodeUnits(text, origin).toUTF8String(result);
      continue;
    }
    const bool isEscape = text.starts_with('\\');
    if (isEscape) text.remove_prefix(1);
    if (text.empty()) break;
    const std::size_t letter = isEscape ? kLetters.find(text.front()) : std::string_view::npos;
    result += letter == std::string_view::npos ? text.front() : kControls[letter];
    text.remove_prefix(1);
  }
  return result;
}

std::vector<Property> parseProperties(std::string_view content, std::string_view file) {
  const std::string text = toUtf8(content);
  std::vector<Property> properties;
  std::size_t number = 0;
  for (std::string_view rest = text; !rest.empty();) {
    std::string line{takeLine(rest)};
    ++number;
    if (line.empty() || line.starts_with('#') || line.starts_with('!')) continue;
    const std::string origin = fmt::format("{}:{}", file, number);
    for (; endsInEscape(line); ++number) {
      line.pop_back();
      line += takeLine(rest);
    }
    if (!line.empty()) properties.push_back(parseLine(line, origin));
  }
  return properties;
}

}  // namespace tindra::detail
