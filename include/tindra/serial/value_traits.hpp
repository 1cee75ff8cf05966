#pragma once

#include <chrono>
#include <tuple>

namespace tindra {

/// Describes a type as a list of fields. Tindra derives its bytes, hash, equality, order and heap size
/// from that list, so these always agree and padding never matters.
///
/// Numbers, enums, strings, standard containers, pairs, tuples, optionals, variants and plain structs of
/// these need no description. Specialise this for a class with private members, or a struct with a base
/// class, a C array or a bit-field:
///
///     template <>
///     struct tindra::ValueTraits<Money> {
///       static auto fields(const Money& money) { return std::tuple{money.cents(), money.currency()}; }
///       static Money make(long cents, std::string currency) { return {cents, std::move(currency)}; }
///     };
///
/// `fields` returns a tuple of values, or of references as `std::tie` does. `make` is its inverse, and may
/// be left out when `T{fields...}` does the same. A key that is all numbers may also have a `hash` of its
/// own, a static function from the key to `std::uint64_t`.
template <typename T>
struct ValueTraits {};

template <typename Rep, typename Period>
struct ValueTraits<std::chrono::duration<Rep, Period>> {
  static auto fields(std::chrono::duration<Rep, Period> duration) { return std::tuple{duration.count()}; }
};

template <typename Clock, typename Duration>
struct ValueTraits<std::chrono::time_point<Clock, Duration>> {
  static auto fields(std::chrono::time_point<Clock, Duration> time) {
    return std::tuple{time.time_since_epoch()};
  }
};

template <>
struct ValueTraits<std::chrono::year_month_day> {
  using Fields = std::tuple<short, unsigned char, unsigned char>;
  static Fields fields(std::chrono::year_month_day date) {
    return {int{date.year()}, unsigned{date.month()}, unsigned{date.day()}};
  }
  static std::chrono::year_month_day make(short year, unsigned char month, unsigned char day) {
    return {std::chrono::year{year}, std::chrono::month{month}, std::chrono::day{day}};
  }
};

}  // namespace tindra
