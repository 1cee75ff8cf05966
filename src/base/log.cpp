#include "base/log.hpp"

#include <cstdio>

namespace tindra::detail {

void warn(std::string_view message) noexcept {
  static_cast<void>(
      std::fprintf(stderr, "tindra: warning: %.*s\n", static_cast<int>(message.size()), message.data()));
}

}  // namespace tindra::detail
