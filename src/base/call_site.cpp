#include "tindra/base/call_site.hpp"

#include <fmt/core.h>

#include "tindra/base/error.hpp"

namespace tindra {

std::string CallSite::toString() const {
  const std::string_view path = where.file_name();
  return fmt::format("{} at {}:{}", operation, path.substr(path.rfind('/') + 1), where.line());
}

std::string CallSite::describe(std::string_view problem) const {
  return fmt::format("{}: {}", toString(), problem);
}

void CallSite::reject(std::string_view problem) const {
  throw InvalidArgument(describe(problem));
}

}  // namespace tindra
