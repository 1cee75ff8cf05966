#include "tindra/rdd/numeric_actions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace tindra::detail {
namespace {

constexpr std::int64_t kMostBuckets = 10'000'000;

/// Calls `use` with a partition's numbers in blocks of one size, so that rounding does not depend on batches.
void forEachBlock(const Computation& computation, ToDoubles convert,
                  FunctionRef<void(std::span<const double>)> use) {
  std::array<double, 1024> block;
  std::size_t size = 0;
  computation.pushParent([&](Batch batch) {
    for (std::size_t done = 0; done < batch.size;) {
      const std::size_t count = std::min(batch.size - done, block.size() - size);
      convert(batch, done, count, block.data() + size);
      done += count;
      size = (size + count) % block.size();
      if (size == 0) use(block);
    }
    return true;
  });
  use({block.data(), size});
}

void countInto(std::span<std::size_t> counts, std::span<const double> bounds,
               std::span<const double> numbers) {
  const std::size_t last = counts.size() - 1;
  const double least = bounds.front();
  const double most = bounds.back();
  const double scale = static_cast<double>(counts.size()) / (most - least);
  for (const double number : numbers) {
    if (!(number >= least && number <= most)) continue;
    // The guess is right for even bounds, except through rounding.
    const double guess = (number - least) * scale;
    std::size_t bucket =
        guess < static_cast<double>(last) ? static_cast<std::size_t>(static_cast<std::int64_t>(guess)) : last;
    if (number < bounds[bucket] || number >= bounds[bucket + 1]) {
      bucket = static_cast<std::size_t>(std::ranges::upper_bound(bounds.first(counts.size()), number) -
                                        bounds.begin()) -
               1;
    }
    ++counts[bucket];
  }
}

std::vector<std::size_t> countBetween(const Handle& input, ToDoubles convert, std::span<const double> bounds,
                                      const CallSite& site) {
  const auto parts = input.resultsOf(site, [&](const Computation& computation) {
    std::vector<std::size_t> counts(bounds.size() - 1);
    forEachBlock(computation, convert,
                 [&](std::span<const double> numbers) { countInto(counts, bounds, numbers); });
    return counts;
  });
  std::vector<std::size_t> total(bounds.size() - 1);
  for (const auto& part : parts) std::ranges::transform(total, *part, total.begin(), std::plus{});
  return total;
}

}  // namespace

StatCounter statsOf(const Handle& input, ToDoubles convert, const CallSite& site, Pass pass) {
  const auto ofPartition = [&](const Computation& computation) {
    StatCounter stats;
    forEachBlock(computation, convert,
                 [&](std::span<const double> numbers) { stats.merge(StatCounter{numbers}); });
    return stats;
  };
  StatCounter total;
  for (const auto& part : input.resultsOf(site, ofPartition, pass)) total.merge(*part);
  return total;
}

Histogram histogramOf(const Handle& input, ToDoubles convert, std::int64_t buckets, const CallSite& site) {
  if (buckets < 1 || buckets > kMostBuckets)
    site.reject(fmt::format("the number of buckets must be from 1 to {}, not {}", kMostBuckets, buckets));
  const StatCounter stats = statsOf(input, convert, site, Pass::preliminary);
  if (stats.count() == 0) throwEmpty(site);
  if (!std::isfinite(stats.min()) || !std::isfinite(stats.max()))
    site.reject("the RDD holds an infinity or NaN, so give the bounds of the buckets");
  if (stats.min() == stats.max()) buckets = 1;

  Histogram histogram;
  const double width = stats.max() - stats.min();
  for (std::int64_t bucket = 0; bucket < buckets; ++bucket) {
    const double bound = stats.min() + width * static_cast<double>(bucket) / static_cast<double>(buckets);
    histogram.bounds.push_back(std::isfinite(bound)
                                   ? bound
                                   : std::lerp(stats.min(), stats.max(),
                                               static_cast<double>(bucket) / static_cast<double>(buckets)));
  }
  histogram.bounds.push_back(stats.max());
  histogram.counts = countBetween(input, convert, histogram.bounds, site);
  return histogram;
}

std::vector<std::size_t> histogramOf(const Handle& input, ToDoubles convert,
                                     const std::vector<double>& bounds, const CallSite& site) {
  if (bounds.size() < 2 || std::ranges::adjacent_find(bounds, [](double lower, double upper) {
                             return !(lower < upper);
                           }) != bounds.end()) {
    site.reject("there must be two or more bounds, each larger than the last");
  }
  return countBetween(input, convert, bounds, site);
}

}  // namespace tindra::detail
