#include "dates.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <system_error>
#include <tindra/tindra.hpp>

namespace dates {

using namespace std::chrono;

Calendar::Calendar() {
  std::array<bool, 14> isFilled{};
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
  // Files that were joined with `cat` keep their byte-order marks.
  std::string_view text = line.substr(line.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  text = text.substr(0, text.find_last_not_of(" \t") + 1);
  if (text.empty()) return kNoDay;
  if (const weekday day = text.size() == 8 ? weekdayOfDigits(text.data()) : kNoDay; day != kNoDay) return day;

  constexpr std::size_t kLongestQuote = 80;
  std::string quote{text.substr(0, kLongestQuote)};
  std::ranges::replace_if(quote, [](unsigned char byte) { return byte < ' '; }, '?');
  const tindra::TextPosition where = tindra::positionOf(line).value_or(tindra::TextPosition{});
  throw std::runtime_error(fmt::format("{}:{}: '{}{}' is not a date in the form yyyyMMdd", where.path,
                                       where.line, quote, text.size() > kLongestQuote ? "..." : ""));
}

void writeSample(const std::string& path, std::string_view repeats) {
  std::uint32_t count = 0;
  const char* const end = repeats.data() + repeats.size();
  if (const auto [stop, error] = std::from_chars(repeats.data(), end, count);
      error != std::errc{} || stop != end) {
    throw std::runtime_error(fmt::format("REPEATS must be a whole number, not '{}'", repeats));
  }
  std::string text;
  for (sys_days date = 1970y / January / 1; date <= sys_days{2017y / December / 30}; ++date) {
    const year_month_day parts{date};
    text +=
        fmt::format("{:04}{:02}{:02}\n", int{parts.year()}, unsigned{parts.month()}, unsigned{parts.day()});
  }
  std::ofstream file{path, std::ios::binary};
  for (; count > 0 && file; --count) file << text;
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), fmt::format("cannot write '{}'", path));
}

}  // namespace dates
