#pragma once

#include <cstddef>
#include <cstring>

namespace tindra::detail {

/// As `memcpy`, without a call for the short runs that most strings are. `count` may be 0.
[[gnu::always_inline]] inline void copyBytes(void* target, const void* source, std::size_t count) {
  auto* const to = static_cast<std::byte*>(target);
  const auto* const from = static_cast<const std::byte*>(source);
  const auto bothEnds = [=](std::size_t width) {
    std::memcpy(to, from, width);
    std::memcpy(to + count - width, from + count - width, width);
  };
  if (count >= 16) {
    if (count <= 32)
      bothEnds(16);
    else
      std::memcpy(to, from, count);
  } else if (count >= 8) {
    bothEnds(8);
  } else if (count >= 4) {
    bothEnds(4);
  } else if (count > 0) {
    bothEnds(1);
    to[count / 2] = from[count / 2];
  }
}

}  // namespace tindra::detail
