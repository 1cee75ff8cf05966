#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>

namespace bench {

/// Scrambles a row number into 32 bits, exactly as the peers' programs do.
constexpr std::int64_t mix(std::int64_t row) {
  auto bits = static_cast<std::uint32_t>(row) * 2654435761U;
  bits = (bits ^ (bits >> 15U)) * 1540483477U;
  return bits ^ (bits >> 13U);
}

/// The seconds of the fastest of some runs.
template <typename Run>
double bestOf(int runs, Run run) {
  double best = std::numeric_limits<double>::infinity();
  for (; runs > 0; --runs) {
    const auto start = std::chrono::steady_clock::now();
    run();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

}  // namespace bench
