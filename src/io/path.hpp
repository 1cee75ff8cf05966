#pragma once

#include <string>
#include <string_view>

namespace tindra::detail {

/// Whether `name` can be a URL scheme: a letter, then letters, digits, `+`, `-` and `.`.
bool isSchemeName(std::string_view name);

/// `text` with its ASCII letters in lower case, whatever the locale.
std::string lowerCase(std::string_view text);

/// The scheme of `scheme://...` or `file:/...` in lower case, or nothing for a plain path.
std::string schemeOf(std::string_view path);

/// The path of `name` in `directory`. An empty directory stands for the current one.
std::string joinPath(std::string_view directory, std::string_view name);

/// Whether listings and wildcards pass over `name`, as they do for markers and unfinished output.
inline bool isHiddenName(std::string_view name) {
  return name.starts_with('_') || name.starts_with('.');
}

}  // namespace tindra::detail
