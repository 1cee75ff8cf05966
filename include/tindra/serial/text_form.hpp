#pragma once

#include <fmt/core.h>

#include <charconv>
#include <iterator>
#include <string>

#include "tindra/serial/fields.hpp"

namespace tindra::detail {

/// As Java prints them: `1.0`, `0.001`, `1.0E10`, `NaN`, `-Infinity`.
void appendFloating(std::string& text, double number);
void appendFloating(std::string& text, float number);

/// Appends `value` as Spark prints its counterpart: `(a,1)`, `Some(2)`, `List(1, 2)`. A class with a
/// `fmt::formatter` prints by that, and any other struct as a tuple.
template <typename T>
void appendText(std::string& text, const T& value) {
  const auto list = [&text, first = true](const auto& item, std::string_view separator) mutable {
    if (!std::exchange(first, false)) text += separator;
    appendText(text, item);
  };
  if constexpr (Text<T> || std::same_as<T, char> || std::same_as<T, const char*>) {
    text += value;
  } else if constexpr (std::same_as<T, bool>) {
    text += value ? "true" : "false";
  } else if constexpr (std::is_integral_v<T>) {
    std::array<char, 48> digits;
    text.append(digits.data(),
                static_cast<std::size_t>(
                    std::to_chars(digits.data(), digits.data() + digits.size(), +value).ptr - digits.data()));
  } else if constexpr (std::same_as<T, double> || std::same_as<T, float>) {
    appendFloating(text, value);
  } else if constexpr (kHasShape<T, Shape::aggregate, Shape::described, Shape::opaque, Shape::number> &&
                       fmt::is_formattable<T>::value) {
    fmt::format_to(std::back_inserter(text), "{}", value);
  } else if constexpr (std::is_enum_v<T>) {
    appendText(text, +static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (Record<T>) {
    text += '(';
    std::apply([append = list](const auto&... fields) mutable { (append(fields, ","), ...); },
               fieldsOf(value));
    text += ')';
  } else if constexpr (kHasShape<T, Shape::optional>) {
    text += value ? "Some(" : "None";
    if (!value) return;
    appendText(text, *value);
    text += ')';
  } else if constexpr (kHasShape<T, Shape::variant>) {
    std::visit([&](const auto& choice) { appendText(text, choice); }, value);
  } else {
    static_assert(std::ranges::range<T>,
                  "Tindra cannot print this type. Give it a fmt::formatter, or map it to a string first.");
    text += "List(";
    for (auto append = list; const auto& element : value) append(element, ", ");
    text += ')';
  }
}

}  // namespace tindra::detail
