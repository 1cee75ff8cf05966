#pragma once

// The kinds of key that the benchmarks use, each made from a number.

#include <fmt/core.h>

#include <cstdint>
#include <string>

#include "timing.hpp"

namespace bench {

struct Account {
  std::string region;
  std::int64_t number = 0;
};

/// Different numbers below 2^32 give different keys, in the same order.
template <typename K>
K keyFor(std::int64_t number) {
  if constexpr (std::same_as<K, std::string>)
    return fmt::format("{:08x}@example.org", number);
  else if constexpr (std::same_as<K, Account>)
    return {fmt::format("region-{:02x}", number >> 24), number & 0xFFFFFF};
  else
    return number;
}

}  // namespace bench
