#pragma once

// What the examples share: settings, reading numbers, and reporting bad lines and other errors.

#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <tindra/base/conf.hpp>
#include <vector>

namespace example {

/// `text` without spaces around it, and without a byte-order mark, which `cat` leaves in the middle of files.
std::string_view trimmed(std::string_view text);

/// Whether a line is neither blank nor a comment. That takes `#` and a space: a spreadsheet's `#N/A` is none.
bool holdsData(std::string_view line);

/// The finite number that is all of `text`, if it is one.
template <typename Number>
std::optional<Number> toNumber(std::string_view text) {
  Number number{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc{} || stop != end || !std::isfinite(number)) return std::nullopt;
  return number;
}

/// Throws `FILE:LINE: 'text' is not <expected>`, for a line that `textFile` has handed to the calling task.
[[noreturn]] void rejectLine(std::string_view line, std::string_view expected);

/// The argument `name` as a number.
/// @throws std::runtime_error unless `text` is a whole number that is at least `least`.
std::size_t countArgument(std::string_view name, std::string_view text, std::size_t least);

/// The settings from outside, with a progress bar unless they turn it off.
tindra::Conf conf();

using Arguments = std::vector<std::string>;

struct Usage {
  std::string_view program;
  /// One word for each argument that is required.
  std::string_view arguments;
  std::string_view description;
};

/// Calls `body` with the arguments and returns the exit code: 1 after an error, 2 if arguments are missing.
int run(const Usage& usage, int argc, char** argv, void (*body)(const Arguments&));

}  // namespace example
