#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ui/events.hpp"

namespace tindra::ui {

/// The parts between separators, less the empty ones.
std::vector<std::string_view> splitAt(std::string_view text, char separator);

/// Empty unless all of `text` is a number from 0 up.
std::optional<std::int64_t> wholeNumber(std::string_view text);

/// As Spark's routes give it: `2023-11-14T22:13:20.100GMT`.
std::string dateText(Micros time);
std::string durationText(Micros duration);
std::string sizeText(std::int64_t bytes);

}  // namespace tindra::ui
