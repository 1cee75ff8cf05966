#pragma once

// Reading and writing yyyyMMdd dates, for sunday-count.

#include <array>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace dates {

/// What `weekdayOn` gives for a blank line. It is no day of the week.
inline constexpr std::chrono::weekday kNoDay{8};

/// Writes 1970-01-01 to 2017-12-30, `repeats` times over.
void writeSample(const std::string& path, std::size_t repeats);

/// The slow path of `weekdayOn`: blank lines, spaces and errors.
std::chrono::weekday weekdayOnUnusualLine(std::string_view line);

/// Tables that validate a date and give its weekday in two look-ups, with no division.
struct Calendar {
  /// A year starts on one of seven weekdays and is a leap year or not. Years of one kind share a calendar.
  static constexpr std::size_t kKindsOfYear = 14;

  Calendar();

  /// By year: its weekday of January 1, plus 7 in a leap year.
  std::array<std::uint8_t, 10000> kindOfYear{};
  /// By kind of year, month and any two-digit day. `kNoDay` where there is no such date.
  std::array<std::array<std::array<std::chrono::weekday, 128>, 13>, kKindsOfYear> weekdays{};
};
extern const Calendar kCalendar;

/// The weekday of eight bytes that spell a date, else `kNoDay`.
/// All eight are checked and converted at once, as one little-endian word.
inline std::chrono::weekday weekdayOfDigits(const char* text) {
  std::uint64_t digits = 0;
  std::memcpy(&digits, text, sizeof digits);
  digits ^= 0x3030303030303030;  // '0' in each byte
  if (((digits | (digits + 0x7676767676767676)) & 0x8080808080808080) != 0) return kNoDay;  // a byte above 9
  const std::uint64_t pairs = digits * 10 + (digits >> 8U);  // bytes 0, 2, 4 and 6 now hold two digits each
  const std::size_t year = (pairs & 0xFFU) * 100 + (pairs >> 16U & 0xFFU);
  const std::size_t month = pairs >> 32U & 0xFFU;
  return month > 12 ? kNoDay : kCalendar.weekdays[kCalendar.kindOfYear[year]][month][pairs >> 48U & 0xFFU];
}

/// The weekday of the yyyyMMdd date on a line, which may have spaces around it, or `kNoDay` for a blank line.
/// @throws std::runtime_error, with the file and line, if it holds anything else.
inline std::chrono::weekday weekdayOn(std::string_view line) {
  const std::chrono::weekday day = line.size() == 8 ? weekdayOfDigits(line.data()) : kNoDay;
  return day != kNoDay ? day : weekdayOnUnusualLine(line);
}

}  // namespace dates
