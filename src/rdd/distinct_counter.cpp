#include "tindra/rdd/kernels/distinct_counter.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <numbers>

namespace tindra::detail {
namespace {

/// Up to this many hashes are kept as they are.
constexpr std::size_t kMostFew = 32;

/// Needs 16 MB of registers.
constexpr double kBestAccuracy = 0.0003;

/// The correction for empty registers in Ertl's estimator ("New cardinality estimation algorithms for
/// HyperLogLog sketches", 2017). With 64-bit hashes, that for full ones is never needed.
double sigma(double emptyShare) {
  double sum = emptyShare;
  double weight = 1;
  for (double before = -1; sum != before; weight *= 2) {
    before = sum;
    emptyShare *= emptyShare;
    sum += emptyShare * weight;
  }
  return sum;
}

}  // namespace

DistinctCounter DistinctCounter::withAccuracy(double relativeSD, const CallSite& site) {
  if (!(relativeSD >= kBestAccuracy && relativeSD <= 1))
    site.reject(fmt::format("relativeSD must be from {} to 1, not {}", kBestAccuracy, relativeSD));
  // The standard error is about 1.04 over the root of the number of registers.
  return {static_cast<std::uint8_t>(std::max(4.0, std::ceil(2 * std::log2(1.054 / relativeSD))))};
}

void DistinctCounter::addWhileFew(std::uint64_t hash) {
  if (std::ranges::find(few, hash) != few.end()) return;
  few.push_back(hash);
  if (few.size() <= kMostFew) return;
  registers.resize(std::size_t{1} << precision);
  for (const std::uint64_t kept : std::exchange(few, {})) addScrambled(kept);
}

void DistinctCounter::merge(const DistinctCounter& other) {
  for (const std::uint64_t hash : other.few) addScrambled(hash);
  if (other.registers.empty()) return;
  registers.resize(other.registers.size());
  std::ranges::transform(registers, other.registers, registers.begin(),
                         [](std::uint8_t ours, std::uint8_t theirs) { return std::max(ours, theirs); });
  for (const std::uint64_t kept : std::exchange(few, {})) addScrambled(kept);
}

std::size_t DistinctCounter::estimate() const {
  if (registers.empty()) return few.size();
  std::array<double, 65> byRank{};
  for (const std::uint8_t rank : registers) ++byRank.at(rank);
  double sum = 0;
  for (std::size_t rank = byRank.size() - 1; rank > 0; --rank) sum = (sum + byRank[rank]) / 2;
  const auto size = static_cast<double>(registers.size());
  return static_cast<std::size_t>(
      std::llround(size * size / (2 * std::numbers::ln2) / (sum + size * sigma(byRank[0] / size))));
}

}  // namespace tindra::detail
