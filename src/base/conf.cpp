#include "tindra/base/conf.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "base/conf_keys.hpp"
#include "base/conf_layers.hpp"
#include "base/text.hpp"
#include "tindra/base/error.hpp"

namespace tindra {
namespace {

using detail::normalized;
using detail::parseNumber;
using detail::rejectSetting;

struct Unit {
  std::string_view suffix;
  std::int64_t factor;
};

constexpr std::int64_t kKibi = 1024;
constexpr std::int64_t kMebi = kKibi * kKibi;
constexpr std::int64_t kGibi = kKibi * kMebi;
constexpr auto kSizeUnits = std::to_array<Unit>({{"b", 1},
                                                 {"k", kKibi},
                                                 {"kb", kKibi},
                                                 {"m", kMebi},
                                                 {"mb", kMebi},
                                                 {"g", kGibi},
                                                 {"gb", kGibi},
                                                 {"t", kKibi* kGibi},
                                                 {"tb", kKibi* kGibi},
                                                 {"p", kMebi* kGibi},
                                                 {"pb", kMebi* kGibi}});

// In microseconds.
constexpr std::int64_t kMillisecond = 1000;
constexpr std::int64_t kSecond = 1000 * kMillisecond;
constexpr auto kTimeUnits = std::to_array<Unit>({{"us", 1},
                                                 {"ms", kMillisecond},
                                                 {"s", kSecond},
                                                 {"m", 60 * kSecond},
                                                 {"min", 60 * kSecond},
                                                 {"h", 3600 * kSecond},
                                                 {"d", 86400 * kSecond}});

/// A whole number and one of `units`, converted to the unit whose factor is `wanted`.
std::optional<std::int64_t> parseAmount(std::string_view text, std::span<const Unit> units,
                                        std::int64_t wanted) {
  const std::size_t digits = std::min(text.find_first_not_of("-0123456789"), text.size());
  const auto count = parseNumber<std::int64_t>(text.substr(0, digits));
  const auto unit = std::ranges::find(units, text.substr(digits), &Unit::suffix);
  if (!count || (digits < text.size() && unit == units.end())) return std::nullopt;
  std::int64_t amount = 0;
  if (__builtin_mul_overflow(*count, unit == units.end() ? wanted : unit->factor, &amount))
    return std::nullopt;
  return amount / wanted;
}

std::uint64_t sizeOf(const Conf& conf, std::string_view key, Conf::Fallback fallback, std::int64_t unit) {
  const std::string value = fallback ? conf.get(key, *fallback) : conf.get(key);
  const std::string text = normalized(value);
  if (const auto size = parseAmount(text, kSizeUnits, unit); size && !text.starts_with('-'))
    return static_cast<std::uint64_t>(*size);
  rejectSetting(key, value, conf.originOf(key),
                "a size such as 512m or 4g: a whole number, then b, k, m, g, t or p");
}

std::int64_t timeOf(const Conf& conf, std::string_view key, Conf::Fallback fallback, std::int64_t unit) {
  const std::string value = fallback ? conf.get(key, *fallback) : conf.get(key);
  if (const auto time = parseAmount(normalized(value), kTimeUnits, unit)) return *time;
  rejectSetting(key, value, conf.originOf(key),
                "a time such as 200ms or 30s: a whole number, then us, ms, s, min, h or d");
}

}  // namespace

Conf::Conf(bool loadDefaults) {
  if (loadDefaults) detail::loadFromEnvironment(*this);
}

Conf& Conf::set(std::string key, std::string value, std::string origin) {
  origins_.insert_or_assign(key, std::move(origin));
  settings_.insert_or_assign(std::move(key), std::move(value));
  return *this;
}

Conf& Conf::setIfMissing(std::string key, std::string value, std::string origin) {
  return contains(key) ? *this : set(std::move(key), std::move(value), std::move(origin));
}

Conf& Conf::remove(std::string_view key) {
  const std::string copy{key};
  settings_.erase(copy);
  origins_.erase(copy);
  return *this;
}

Conf& Conf::setMaster(std::string master) {
  return set("spark.master", std::move(master));
}

Conf& Conf::setAppName(std::string name) {
  return set("spark.app.name", std::move(name));
}

Conf& Conf::setLogHandler(LogHandler handler) {
  logHandler_ = std::move(handler);
  return *this;
}

bool Conf::contains(std::string_view key) const {
  return settings_.contains(key);
}

std::optional<std::string> Conf::getOption(std::string_view key) const {
  const auto found = settings_.find(key);
  if (found == settings_.end()) return std::nullopt;
  return found->second;
}

std::string Conf::originOf(std::string_view key) const {
  const auto found = origins_.find(key);
  return found == origins_.end() ? std::string{detail::kDefaultOrigin} : found->second;
}

std::string Conf::get(std::string_view key) const {
  if (auto value = getOption(key)) return std::move(*value);
  throw InvalidArgument(fmt::format("{} is not set", key));
}

std::string Conf::get(std::string_view key, std::string_view fallback) const {
  return getOption(key).value_or(std::string{fallback});
}

std::int64_t Conf::getInt(std::string_view key, std::optional<std::int64_t> fallback) const {
  if (fallback && !contains(key)) return *fallback;
  if (const auto number = parseNumber<std::int64_t>(normalized(get(key)))) return *number;
  rejectSetting(*this, key, "a whole number");
}

double Conf::getDouble(std::string_view key, std::optional<double> fallback) const {
  if (fallback && !contains(key)) return *fallback;
  if (const auto number = parseNumber<double>(normalized(get(key))); number && std::isfinite(*number))
    return *number;
  rejectSetting(*this, key, "a number such as 0.5");
}

bool Conf::getBoolean(std::string_view key, std::optional<bool> fallback) const {
  if (fallback && !contains(key)) return *fallback;
  const std::string text = normalized(get(key));
  if (text != "true" && text != "false") rejectSetting(*this, key, "true or false");
  return text == "true";
}

std::uint64_t Conf::getSizeAsBytes(std::string_view key, std::uint64_t fallback) const {
  return contains(key) ? getSizeAsBytes(key) : fallback;
}

std::uint64_t Conf::getSizeAsBytes(std::string_view key, Fallback fallback) const {
  return sizeOf(*this, key, fallback, 1);
}

std::uint64_t Conf::getSizeAsKb(std::string_view key, Fallback fallback) const {
  return sizeOf(*this, key, fallback, kKibi);
}

std::uint64_t Conf::getSizeAsMb(std::string_view key, Fallback fallback) const {
  return sizeOf(*this, key, fallback, kMebi);
}

std::uint64_t Conf::getSizeAsGb(std::string_view key, Fallback fallback) const {
  return sizeOf(*this, key, fallback, kGibi);
}

std::int64_t Conf::getTimeAsMs(std::string_view key, Fallback fallback) const {
  return timeOf(*this, key, fallback, kMillisecond);
}

std::int64_t Conf::getTimeAsSeconds(std::string_view key, Fallback fallback) const {
  return timeOf(*this, key, fallback, kSecond);
}

}  // namespace tindra
