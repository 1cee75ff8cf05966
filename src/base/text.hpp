#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tindra::detail {

/// The number that the whole of `text` spells, if it does and `Number` can hold it.
template <typename Number>
std::optional<Number> parseNumber(std::string_view text) {
  Number number{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return number;
}

/// `text` without the ASCII white space around it.
std::string_view trimmed(std::string_view text);

/// Trimmed, and with its ASCII letters in lower case.
std::string normalized(std::string_view text);

/// For example `272.0 B` or `1.5 GiB`.
std::string formatBytes(std::uint64_t bytes);

/// For example `1 task` or `2 tasks`.
std::string formatCount(std::size_t count, std::string_view noun);

}  // namespace tindra::detail
