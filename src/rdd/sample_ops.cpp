#include "tindra/rdd/sample_ops.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <numeric>
#include <random>

namespace tindra::detail {
namespace {

constexpr double kLargestMean = 1e6;

/// The chance of none must not underflow.
constexpr double kLargestMeanOfRound = 256;

/// A sample must fit in memory, and its plan takes 40 bytes for each element.
constexpr std::int64_t kLargestSample = 1'000'000'000;

std::vector<std::size_t> drawSortedPositions(std::size_t size, std::size_t count, bool withReplacement,
                                             Random& random) {
  constexpr std::size_t kDenseShare = 32;
  if (withReplacement || count < size / kDenseShare) {
    std::vector<std::size_t> positions = drawPositions(size, count, withReplacement, random);
    std::ranges::sort(positions);
    return positions;
  }
  // Each position is taken with the chance that is still needed.
  std::vector<std::size_t> positions(count + 1);
  for (std::size_t position = 0, taken = 0; taken < count; ++position) {
    positions[taken] = position;
    taken += std::size_t{random.below(size - position) < count - taken};
  }
  positions.pop_back();
  return positions;
}

}  // namespace

std::uint64_t seedOrRandom(Seed seed) {
  if (seed) return *seed;
  std::random_device device;
  return std::uint64_t{device()} << 32U | device();
}

SampleRate::SampleRate(bool withReplacement, double fraction, const CallSite& site)
    : withReplacement_(withReplacement), fraction_(fraction) {
  const double most = withReplacement ? kLargestMean : 1;
  if (!(fraction >= 0 && fraction <= most))
    site.reject(fmt::format("the fraction must be from 0 to {}, not {}", most, fraction));
  rounds_ = static_cast<std::size_t>(fraction / kLargestMeanOfRound) + 1;
  chanceOfNone_ = std::exp(-fraction / static_cast<double>(rounds_));
}

std::size_t SampleRate::drawPoisson(Random& random) const {
  const double mean = fraction_ / static_cast<double>(rounds_);
  std::size_t total = 0;
  for (std::size_t round = 0; round < rounds_; ++round) {
    // Walks up the distribution until the random number is used up.
    double rest = random.uniform();
    double times = 0;
    for (double chance = chanceOfNone_; rest >= chance && chance > 0; chance *= mean / ++times)
      rest -= chance;
    total += static_cast<std::size_t>(times);
  }
  return total;
}

std::vector<std::size_t> drawPositions(std::size_t size, std::size_t count, bool withReplacement,
                                       Random& random) {
  std::vector<std::size_t> positions(withReplacement && size > 0 ? count : std::min(size, count));
  if (withReplacement) {
    for (std::size_t& position : positions) position = random.below(size);
    return positions;
  }
  // The start of a shuffle of all positions. Beyond it, only those that have moved are stored.
  std::iota(positions.begin(), positions.end(), 0);
  boost::unordered_flat_map<std::size_t, std::size_t> moved;
  for (std::size_t next = 0; next < positions.size(); ++next) {
    const std::size_t other = next + random.below(size - next);
    std::swap(positions[next],
              other < positions.size() ? positions[other] : moved.try_emplace(other, other).first->second);
  }
  return positions;
}

std::vector<double> cumulativeShares(std::span<const double> weights, const CallSite& site) {
  std::vector<double> shares(weights.size());
  std::partial_sum(weights.begin(), weights.end(), shares.begin());
  const double total = shares.empty() ? 0 : shares.back();
  if (!(total > 0 && std::isfinite(total)) || std::ranges::min(weights) < 0)
    site.reject("the weights must not be negative, and must have a positive sum");
  for (double& share : shares) share /= total;
  return shares;
}

std::vector<std::vector<std::pair<std::size_t, std::size_t>>> planSample(const Handle& input,
                                                                         bool withReplacement,
                                                                         std::int64_t count, Seed seed,
                                                                         const CallSite& site) {
  if (count < 0) site.reject("the number of elements cannot be negative");
  std::vector<std::size_t> starts{0};
  for (const auto& size : input.resultsOf(site, &countElements, Pass::preliminary))
    starts.push_back(starts.back() + *size);
  if (count > kLargestSample && (withReplacement || std::cmp_greater(starts.back(), kLargestSample))) {
    site.reject(fmt::format("a sample can have at most {} elements; use sample() for more", kLargestSample));
  }

  Random random{seedOrRandom(seed), 0};
  std::vector<std::vector<std::pair<std::size_t, std::size_t>>> plan(input.numPartitions());
  for (std::size_t place = 0; const std::size_t position : drawPositions(
                                  starts.back(), static_cast<std::size_t>(count), withReplacement, random)) {
    const auto partition =
        static_cast<std::size_t>(std::ranges::upper_bound(starts, position) - starts.begin()) - 1;
    plan[partition].emplace_back(position - starts[partition], place++);
  }
  for (auto& wanted : plan) std::ranges::sort(wanted);
  return plan;
}

ExactSample::ExactSample(std::span<const std::vector<std::size_t>* const> counts,
                         std::span<const SampleRate> rates, bool withReplacement, std::uint64_t seed) {
  std::vector<std::size_t> totals(rates.size());
  for (const std::vector<std::size_t>* partition : counts) {
    starts_.push_back(totals);
    std::ranges::transform(totals, *partition, totals.begin(), std::plus{});
  }
  for (std::size_t stratum = 0; stratum < rates.size(); ++stratum) {
    Random random{seed, stratum};
    // 0.07 of 100 is a hair above 7 in floating point.
    const double share = rates[stratum].fraction() * static_cast<double>(totals[stratum]);
    const auto count =
        static_cast<std::size_t>(std::ceil(share * (1 - 4 * std::numeric_limits<double>::epsilon())));
    chosen_.emplace_back(drawSortedPositions(totals[stratum], count, withReplacement, random))
        .push_back(SIZE_MAX);
  }
}

ExactSample::Cursor::Cursor(const ExactSample& sample, std::size_t partition) {
  for (std::size_t stratum = 0; stratum < sample.chosen_.size(); ++stratum) {
    const std::size_t start = sample.starts_[partition][stratum];
    strata_.emplace_back(start, &*std::ranges::lower_bound(sample.chosen_[stratum], start));
  }
}

}  // namespace tindra::detail
