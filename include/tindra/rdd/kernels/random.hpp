#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tindra/base/call_site.hpp"
#include "tindra/serial/hash.hpp"

namespace tindra {

/// The seed of a random operator. Without one, it is drawn once, when the operator is called.
using Seed = std::optional<std::uint64_t>;

namespace detail {

std::uint64_t seedOrRandom(Seed seed);

/// SplitMix64, which gives the same numbers with every compiler. Each stream of a seed is independent.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream) : state_(scramble(scramble(seed) + stream)) {}

  static constexpr std::uint64_t scramble(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31U);
  }

  std::uint64_t next() { return scramble(state_ += 0x9E3779B97F4A7C15); }
  std::size_t below(std::size_t count) { return scaleHash(next(), count); }

  /// From 0 up to, but never, 1.
  double uniform() { return static_cast<double>(static_cast<std::int64_t>(next() >> 11U)) * 0x1p-53; }

 private:
  std::uint64_t state_;
};

/// Draws how often an element is in a sample.
class SampleRate {
 public:
  /// @throws InvalidArgument unless `fraction` is from 0 to 1, or with replacement to a million.
  SampleRate(bool withReplacement, double fraction, const CallSite& site);

  [[nodiscard]] double fraction() const { return fraction_; }

  std::size_t draw(Random& random) const {
    return withReplacement_ ? drawPoisson(random) : std::size_t{random.uniform() < fraction_};
  }

 private:
  std::size_t drawPoisson(Random& random) const;

  bool withReplacement_;
  double fraction_;
  std::size_t rounds_;   // a large mean is the sum of this many small ones
  double chanceOfNone_;  // in one round
};

/// `count` positions below `size` in random order. Without replacement there are at most `size`.
std::vector<std::size_t> drawPositions(std::size_t size, std::size_t count, bool withReplacement,
                                       Random& random);

}  // namespace detail
}  // namespace tindra
