#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tindra::detail {

struct Property {
  std::string key;
  std::string value;
  std::string origin;  ///< The file and the line on which the key stands, as in `job.conf:12`.
};

/// Reads the content of a file in the syntax of Java's properties, and removes quotes around values. It is
/// UTF-8 unless a byte-order mark says otherwise.
/// @throws InvalidArgument that names `file` and the line.
[[nodiscard]] std::vector<Property> parseProperties(std::string_view content, std::string_view file);

/// Resolves `\t`, `\n`, `\r`, `\f` and `\uXXXX`. Any other backslash yields the character after it.
/// @throws InvalidArgument that starts with `origin`.
[[nodiscard]] std::string unescapeProperty(std::string_view text, std::string_view origin);

}  // namespace tindra::detail
