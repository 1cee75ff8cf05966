#include "tindra/serial/text_form.hpp"

#include <cmath>

namespace tindra::detail {
namespace {

template <typename Floating>
void appendShortest(std::string& text, Floating number) {
  if (!std::isfinite(number)) {
    text += std::isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity";
    return;
  }
  const Floating magnitude = std::abs(number);
  const bool isPlain =
      number == 0 || (magnitude >= static_cast<Floating>(1e-3) && magnitude < static_cast<Floating>(1e7));
  std::array<char, 48> buffer;
  const char* end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), number,
                                  isPlain ? std::chars_format::fixed : std::chars_format::scientific)
                        .ptr;
  const std::string_view whole{buffer.data(), end};
  const std::string_view digits = whole.substr(0, whole.find('e'));
  text += digits;
  if (digits.find('.') == std::string_view::npos) text += ".0";
  if (isPlain) return;
  const std::string_view exponent = whole.substr(digits.size() + 1);
  text += exponent.front() == '-' ? "E-" : "E";
  text += exponent.substr(exponent.find_first_not_of("+-0"));
}

}  // namespace

void appendFloating(std::string& text, double number) {
  appendShortest(text, number);
}

void appendFloating(std::string& text, float number) {
  appendShortest(text, number);
}

}  // namespace tindra::detail
