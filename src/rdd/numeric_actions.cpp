#include "tindra/rdd/numeric_actions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "tindra/serial/order_words.hpp"
#include "tindra/shuffle/word_sort.hpp"

namespace tindra::detail {
namespace {

constexpr std::int64_t kMostBuckets = 10'000'000;
constexpr std::size_t kBlockSize = 1024;

/// Calls `use` with a partition's numbers in blocks of one size, so that rounding does not depend on batches.
void forEachBlock(const Computation& computation, ToDoubles convert,
                  FunctionRef<void(std::span<const double>)> use) {
  std::array<double, kBlockSize> block;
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

/// The bounds as `countSmallerWords` takes them, such that those smaller than a number's word are the bounds
/// that it has reached.
std::vector<std::uint64_t> wordsOf(std::span<const double> bounds) {
  std::vector<std::uint64_t> words;
  for (const double bound : bounds) words.push_back(wordOfNumber(bound) - 1);
  ++words.back();  // the last bucket includes its end
  words.resize(std::bit_ceil(words.size() + 1), UINT64_MAX);
  return words;
}

std::vector<std::size_t> countBetween(const Handle& input, ToDoubles convert, std::span<const double> bounds,
                                      const CallSite& site) {
  const std::vector<std::uint64_t> boundWords = wordsOf(bounds);
  const auto parts = input.resultsOf(site, [&](const Computation& computation) {
    // With one count for what is below all bounds, and one for what is above them or NaN.
    std::vector<std::size_t> counts(bounds.size() + 1);
    forEachBlock(computation, convert, [&](std::span<const double> numbers) {
      std::array<std::uint64_t, kBlockSize> words;
      std::array<std::uint32_t, kBlockSize> reached;
      std::ranges::transform(numbers, words.begin(), [](double number) { return wordOfNumber(number); });
      countSmallerWords(boundWords, std::span{words}.first(numbers.size()), reached.data());
      for (const std::uint32_t position : std::span{reached}.first(numbers.size())) ++counts[position];
    });
    return counts;
  });
  std::vector<std::size_t> total(bounds.size() - 1);
  for (const auto& part : parts)
    std::ranges::transform(total, std::span{*part}.subspan(1), total.begin(), std::plus{});
  return total;
}

}  // namespace

double sumOf(const Handle& input, ToDoubles convert, const CallSite& site) {
  const auto ofPartition = [&](const Computation& computation) {
    double sum = 0;
    forEachBlock(computation, convert,
                 [&](std::span<const double> numbers) { sum += StatCounter::sumOf(numbers); });
    return sum;
  };
  double total = 0;
  for (const auto& part : input.resultsOf(site, ofPartition)) total += *part;
  return total;
}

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
