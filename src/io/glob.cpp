#include "io/glob.hpp"

#include <set>

#include "io/path.hpp"

namespace tindra::detail {
namespace {

constexpr std::size_t kNpos = std::string_view::npos;

/// The first `wanted` from `from` on that is neither escaped nor inside braces opened from there on.
std::size_t findUnnested(std::string_view text, char wanted, std::size_t from = 0) {
  std::size_t depth = 0;
  for (std::size_t i = from; i < text.size(); ++i) {
    if (text[i] == wanted && depth == 0) return i;
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '{') {
      ++depth;
    } else if (text[i] == '}' && depth > 0) {
      --depth;
    }
  }
  return kNpos;
}

/// Removes and returns the first character. Such views compare in the order of their code points.
std::string_view takeCharacter(std::string_view& text) {
  std::size_t size = 1;
  while (size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80U) ++size;
  const std::string_view character = text.substr(0, size);
  text.remove_prefix(size);
  return character;
}

std::string_view takeLiteral(std::string_view& pattern) {
  if (pattern.size() > 1 && pattern[0] == '\\') pattern.remove_prefix(1);
  return takeCharacter(pattern);
}

/// Removes the first item of `pattern`, which is not `*`, and tells whether `character` matches it.
bool takeMatch(std::string_view& pattern, std::string_view character) {
  if (pattern[0] == '?') {
    pattern.remove_prefix(1);
    return true;
  }
  if (pattern[0] == '[') {
    std::string_view set = pattern.substr(1);
    const bool negated = set.starts_with('^') || set.starts_with('!');
    if (negated) set.remove_prefix(1);
    bool found = false;
    while (!set.empty()) {
      const std::string_view low = takeLiteral(set);
      std::string_view high = low;
      if (set.size() > 1 && set[0] == '-' && set[1] != ']') {
        set.remove_prefix(1);
        high = takeLiteral(set);
      }
      found = found || (low <= character && character <= high);
      if (set.starts_with(']')) {
        pattern = set.substr(1);
        return found != negated;
      }
    }
  }
  return takeLiteral(pattern) == character;
}

/// Adds the matches of `pattern` below `prefix`, which is empty or ends in a slash.
void expand(FileSystem& fileSystem, const std::string& prefix, std::string_view pattern,
            std::set<std::string>& matches) {
  const std::size_t slash = pattern.find('/');
  const std::string_view part = pattern.substr(0, slash);
  const auto descend = [&](const std::string& path) {
    if (slash != kNpos) {
      expand(fileSystem, path + '/', pattern.substr(slash + 1), matches);
    } else if (fileSystem.status(path).kind != FileKind::missing) {
      matches.insert(path);
    }
  };

  const std::string literal = prefix + std::string{part};
  if (!hasGlobSyntax(part) || fileSystem.status(literal).kind != FileKind::missing) {
    descend(literal);
    return;
  }

  // Alternatives may hold slashes, so the closing brace can lie beyond this part.
  const std::size_t open = findUnnested(part, '{');
  if (const std::size_t close = open == kNpos ? kNpos : findUnnested(pattern, '}', open + 1);
      close != kNpos) {
    for (const std::string_view choice : splitAtCommas(pattern.substr(open + 1, close - open - 1))) {
      std::string chosen{pattern};
      expand(fileSystem, prefix, chosen.replace(open, close + 1 - open, choice), matches);
    }
    return;
  }

  const std::string directory = prefix.empty() ? "." : prefix;
  if (fileSystem.status(directory).kind != FileKind::directory) return;
  for (const std::string& name : fileSystem.list(directory)) {
    if ((!isHiddenName(name) || isHiddenName(part)) && matchesWildcards(part, name)) descend(prefix + name);
  }
}

}  // namespace

bool hasGlobSyntax(std::string_view text) {
  return text.find_first_of("*?[{\\") != kNpos;
}

std::vector<std::string_view> splitAtCommas(std::string_view text) {
  std::vector<std::string_view> pieces;
  for (std::size_t comma = findUnnested(text, ','); comma != kNpos; comma = findUnnested(text, ',')) {
    pieces.push_back(text.substr(0, comma));
    text.remove_prefix(comma + 1);
  }
  pieces.push_back(text);
  return pieces;
}

bool matchesWildcards(std::string_view pattern, std::string_view name) {
  // On a mismatch only the latest star has to take one more character, which keeps this quadratic.
  bool starred = false;
  std::string_view patternAfterStar;
  std::string_view nameAfterStar;
  while (!name.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      starred = true;
      patternAfterStar = pattern;
      nameAfterStar = name;
    } else if (pattern.empty() || !takeMatch(pattern, takeCharacter(name))) {
      if (!starred) return false;
      takeCharacter(nameAfterStar);
      pattern = patternAfterStar;
      name = nameAfterStar;
    }
  }
  return pattern.find_first_not_of('*') == kNpos;
}

std::vector<std::string> expandGlob(FileSystem& fileSystem, std::string_view pattern) {
  std::set<std::string> matches;
  expand(fileSystem, "", pattern, matches);
  return {matches.begin(), matches.end()};
}

}  // namespace tindra::detail
