#pragma once

#include <string>

#include "ui/events.hpp"

namespace tindra::ui {

/// Hides each value in which, or in whose key, `pattern` finds a match. The syntax is Perl's and Java's.
/// Returns false, and changes nothing, if `pattern` is not a regular expression.
[[nodiscard]] bool redact(EnvironmentUpdate& environment, const std::string& pattern);

}  // namespace tindra::ui
