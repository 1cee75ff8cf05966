#pragma once

#include <string_view>

namespace tindra::detail {

/// Writes one line to standard error, about something that is no error but that the user would want to fix.
void warn(std::string_view message) noexcept;

}  // namespace tindra::detail
