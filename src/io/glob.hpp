#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tindra/io/file_system.hpp"

namespace tindra::detail {

/// Whether `text` holds any of the syntax of `expandGlob`.
bool hasGlobSyntax(std::string_view text);

/// Cuts `text` at each comma that is outside braces and not escaped.
std::vector<std::string_view> splitAtCommas(std::string_view text);

/// Whether `name` matches a pattern of `*`, `?`, `[a-c]`, `[^a]`, `[!a]` and `\` escapes, by UTF-8 character.
bool matchesWildcards(std::string_view pattern, std::string_view name);

/// The existing paths that `pattern` matches, sorted, each once. It may hold wildcards and `{a,b}`, nested
/// too.
///
/// A part of the path that exists as written is taken as written. A hidden name matches only a part that
/// itself starts with `_` or `.`.
std::vector<std::string> expandGlob(FileSystem& fileSystem, std::string_view pattern);

}  // namespace tindra::detail
