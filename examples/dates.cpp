#include "dates.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "support.hpp"

namespace dates {

using namespace std::chrono;

Calendar::Calendar() {
  std::array<bool, kKindsOfYear> isFilled{};
  for (int number = 0; number < 10000; ++number) {
    const year current{number};
    const unsigned kind = weekday{current / January / 1}.c_encoding() + (current.is_leap() ? 7 : 0);
    kindOfYear.at(static_cast<std::size_t>(number)) = static_cast<std::uint8_t>(kind);
    if (std::exchange(isFilled.at(kind), true)) continue;
    for (auto& days : weekdays.at(kind)) days.fill(kNoDay);
    for (sys_days date = current / January / 1; date <= sys_days{current / December / 31}; ++date) {
      const year_month_day parts{date};
      weekdays.at(kind).at(unsigned{parts.month()}).at(unsigned{parts.day()}) = weekday{date};
    }
  }
}

const Calendar kCalendar;

weekday weekdayOnUnusualLine(std::string_view line) {
  const std::string_view text = example::trimmed(line);
  if (text.empty()) return kNoDay;
  const weekday day = text.size() == 8 ? weekdayOfDigits(text.data()) : kNoDay;
  if (day == kNoDay) example::rejectLine(line, "a date in the form yyyyMMdd");
  return day;
}

void writeSample(const std::string& path, std::size_t repeats) {
  std::string text;
  for (sys_days date = 1970y / January / 1; date <= sys_days{2017y / December / 30}; ++date) {
    const year_month_day parts{date};
    text +=
        fmt::format("{:04}{:02}{:02}\n", int{parts.year()}, unsigned{parts.month()}, unsigned{parts.day()});
  }
  std::ofstream file{path, std::ios::binary};
  for (; repeats > 0 && file; --repeats) file << text;
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), fmt::format("cannot write '{}'", path));
}

}  // namespace dates
