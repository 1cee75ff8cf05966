#pragma once

// Events as lines of Spark's event log. docs/formats.md describes them.

#include <optional>
#include <string>
#include <string_view>

#include "ui/events.hpp"

namespace tindra::ui {

/// Appends one line, with its line end.
void encode(const Event& event, std::string& log);

/// Empty for an event that is of no use here.
/// @throws IoError that says what is wrong with the line.
std::optional<Event> decode(std::string_view line);

}  // namespace tindra::ui
