#include "tindra/base/conf.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <locale>
#include <utility>

#include "base/text.hpp"
#include "tindra/base/error.hpp"

namespace tindra {
namespace {

std::string normalized(const std::string& value) {
  const auto& locale = std::locale::classic();
  return boost::to_lower_copy(boost::trim_copy(value, locale), locale);
}

[[noreturn]] void rejectValue(std::string_view key, std::string_view value, std::string_view expected) {
  throw InvalidArgument(fmt::format("{} is '{}', but must be {}", key, value, expected));
}

std::optional<std::uint64_t> bytesPerUnit(std::string_view suffix) {
  constexpr std::string_view prefixes = "bkmgtp";
  const std::size_t power = prefixes.find(suffix.front());
  const bool wellFormed = suffix.size() == 1 || (power > 0 && suffix.substr(1) == "b");
  if (power == std::string_view::npos || !wellFormed) return std::nullopt;
  return std::uint64_t{1} << (10 * power);
}

}  // namespace

Conf& Conf::set(std::string key, std::string value) {
  settings_.insert_or_assign(std::move(key), std::move(value));
  return *this;
}

Conf& Conf::setMaster(std::string master) {
  return set("spark.master", std::move(master));
}

Conf& Conf::setAppName(std::string name) {
  return set("spark.app.name", std::move(name));
}

bool Conf::contains(std::string_view key) const {
  return settings_.contains(key);
}

std::optional<std::string> Conf::getOption(std::string_view key) const {
  const auto found = settings_.find(key);
  if (found == settings_.end()) return std::nullopt;
  return found->second;
}

std::string Conf::get(std::string_view key) const {
  if (auto value = getOption(key)) return std::move(*value);
  throw InvalidArgument(fmt::format("{} is not set", key));
}

std::string Conf::get(std::string_view key, std::string_view fallback) const {
  return getOption(key).value_or(std::string{fallback});
}

std::int64_t Conf::getInt(std::string_view key, std::int64_t fallback) const {
  const auto value = getOption(key);
  if (!value) return fallback;
  if (const auto number = detail::parseNumber<std::int64_t>(normalized(*value))) return *number;
  rejectValue(key, *value, "a whole number");
}

bool Conf::getBoolean(std::string_view key, bool fallback) const {
  const auto value = getOption(key);
  if (!value) return fallback;
  const std::string text = normalized(*value);
  if (text != "true" && text != "false") rejectValue(key, *value, "true or false");
  return text == "true";
}

std::uint64_t Conf::getSizeAsBytes(std::string_view key, std::uint64_t fallback,
                                   std::uint64_t bareUnit) const {
  const auto value = getOption(key);
  if (!value) return fallback;
  const std::string text = normalized(*value);
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto count = detail::parseNumber<std::uint64_t>(text.substr(0, digits));
  const auto unit = digits == text.size() ? bareUnit : bytesPerUnit(text.substr(digits));
  std::uint64_t bytes = 0;
  if (!count || !unit || __builtin_mul_overflow(*count, *unit, &bytes)) {
    rejectValue(key, *value, "a size such as 512m or 4g: a whole number, then b, k, m, g, t or p");
  }
  return bytes;
}

}  // namespace tindra
