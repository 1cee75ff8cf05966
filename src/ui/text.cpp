#include "ui/text.hpp"

#include <fmt/core.h>

#include <ctime>

#include "base/text.hpp"

namespace tindra::ui {

std::vector<std::string_view> splitAt(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find(separator));
    if (!part.empty()) parts.push_back(part);
    text.remove_prefix(std::min(text.size(), part.size() + 1));
  }
  return parts;
}

std::optional<std::int64_t> wholeNumber(std::string_view text) {
  return text.starts_with('-') ? std::nullopt : detail::parseNumber<std::int64_t>(text);
}

std::string dateText(Micros time) {
  const std::int64_t millis = time / kMillisecond;
  const std::time_t seconds = millis / 1000;
  std::tm date{};
  ::gmtime_r(&seconds, &date);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}GMT", date.tm_year + 1900, date.tm_mon + 1,
                     date.tm_mday, date.tm_hour, date.tm_min, date.tm_sec, millis % 1000);
}

std::string durationText(Micros duration) {
  const double seconds = static_cast<double>(duration) / 1e6;
  if (duration < kMillisecond) return fmt::format("{} µs", duration);
  if (seconds < 1) return fmt::format("{} ms", duration / kMillisecond);
  return seconds < 120 ? fmt::format("{:.1f} s", seconds) : fmt::format("{:.1f} min", seconds / 60);
}

std::string sizeText(std::int64_t bytes) {
  return detail::formatBytes(static_cast<std::uint64_t>(bytes));
}

}  // namespace tindra::ui
