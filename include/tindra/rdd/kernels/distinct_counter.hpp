#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "tindra/rdd/kernels/random.hpp"

namespace tindra::detail {

/// Estimates the number of distinct hashes, exactly while they are few and then by HyperLogLog.
/// A plain struct, so that shuffles can store it.
struct DistinctCounter {
  /// @throws InvalidArgument if `relativeSD` is out of range.
  static DistinctCounter withAccuracy(double relativeSD, const CallSite& site);

  void add(std::uint64_t keyHash) { addScrambled(Random::scramble(keyHash)); }
  void merge(const DistinctCounter& other);
  [[nodiscard]] std::size_t estimate() const;

  void addScrambled(std::uint64_t hash) {
    if (registers.empty()) [[unlikely]] {
      addWhileFew(hash);
      return;
    }
    const auto rank = static_cast<std::uint8_t>(
        std::countl_zero(hash << precision | std::uint64_t{1} << (precision - 1U)) + 1);
    if (std::uint8_t& longest = registers[hash >> (64U - precision)]; rank > longest) longest = rank;
  }
  void addWhileFew(std::uint64_t hash);

  std::uint8_t precision;            ///< There are 2^precision registers.
  std::vector<std::uint64_t> few{};  ///< Empty once there are registers.
  std::vector<std::uint8_t> registers{};
};

}  // namespace tindra::detail
