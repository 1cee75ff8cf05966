#include "io/path.hpp"

namespace tindra::detail {

bool isSchemeName(std::string_view name) {
  const std::string lower = lowerCase(name);
  return !lower.empty() && lower[0] >= 'a' && lower[0] <= 'z' &&
         lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-.") == std::string::npos;
}

std::string lowerCase(std::string_view text) {
  std::string lower{text};
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string schemeOf(std::string_view path) {
  const std::size_t colon = path.find(':');
  if (colon == std::string_view::npos || !isSchemeName(path.substr(0, colon))) return {};
  std::string scheme = lowerCase(path.substr(0, colon));
  if (!path.substr(colon).starts_with(scheme == "file" ? ":/" : "://")) return {};
  return scheme;
}

std::string joinPath(std::string_view directory, std::string_view name) {
  std::string path{directory};
  if (!path.empty() && !path.ends_with('/')) path += '/';
  path += name;
  return path;
}

}  // namespace tindra::detail
