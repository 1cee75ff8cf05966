#pragma once

#include "tindra/base/error.hpp"
#include "tindra/lineage/summary.hpp"
#include "tindra/rdd/kernels/gather.hpp"
#include "tindra/rdd/kernels/random.hpp"
#include "tindra/rdd/kernels/transform.hpp"
#include "tindra/rdd/key_map.hpp"
#include "tindra/rdd/reduce_actions.hpp"
#include "tindra/serial/text_form.hpp"

namespace tindra::detail {

/// The upper end of each weight's share of the range from 0 to 1.
std::vector<double> cumulativeShares(std::span<const double> weights, const CallSite& site);

/// Where a sample's elements are. Each partition lists (position in it, position in the sample), in order.
std::vector<std::vector<std::pair<std::size_t, std::size_t>>> planSample(const Handle& input,
                                                                         bool withReplacement,
                                                                         std::int64_t count, Seed seed,
                                                                         const CallSite& site);

/// The strata of `sampleByKey`: each key's number and rate. Immutable.
template <typename K>
class Strata {
 public:
  Strata(const KeyMap<Owned<K>, double>& fractions, bool withReplacement, const CallSite& site)
      : site_(site) {
    std::vector<const std::pair<const Owned<K>, double>*> sorted;
    for (const auto& entry : fractions) sorted.push_back(&entry);
    // Numbered in an order that no library's hash table decides.
    std::ranges::sort(sorted, {}, [](const auto* entry) { return hashOf(entry->first); });
    for (const auto* entry : sorted) {
      numbers_.emplace(entry->first, rates.size());
      rates.emplace_back(withReplacement, entry->second, site);
    }
  }

  [[nodiscard]] std::size_t numberOf(const K& key) const {
    const auto found = [&] {
      if constexpr (std::same_as<K, Owned<K>>)
        return numbers_.find(key);
      else
        return numbers_.find(convertTo<Owned<K>>(key));
    }();
    if (found != numbers_.end()) return found->second;
    std::string message = "the fractions lack the key ";
    appendText(message, key);
    site_.reject(message);
  }

  std::vector<SampleRate> rates;

 private:
  CallSite site_;
  KeyMap<Owned<K>, std::size_t> numbers_;
};

/// Which elements of each stratum an exact sample takes.
class ExactSample {
 public:
  /// `counts` has each partition's number of elements in each stratum.
  ExactSample(std::span<const std::vector<std::size_t>* const> counts, std::span<const SampleRate> rates,
              bool withReplacement, std::uint64_t seed);

  /// Goes through one partition.
  class Cursor {
   public:
    Cursor(const ExactSample& sample, std::size_t partition);

    /// How often the stratum's next element is taken.
    std::size_t next(std::size_t stratum) {
      auto& [position, chosen] = strata_[stratum];
      const std::size_t* const first = chosen;
      while (*chosen == position) ++chosen;
      ++position;
      return static_cast<std::size_t>(chosen - first);
    }

   private:
    std::vector<std::pair<std::size_t, const std::size_t*>> strata_;
  };

 private:
  std::vector<std::vector<std::size_t>> starts_;  // by partition and stratum
  std::vector<std::vector<std::size_t>> chosen_;  // by stratum: sorted positions, then SIZE_MAX
};

/// Random samples. One RDD gives the same sample each time it is computed, and a seed gives the same on every
/// machine, for the same partitions.
template <typename T>
class SampleOps : public Operators<SampleOps<T>, T> {
  using Fractions = KeyMap<Owned<KeyOf<T>>, double>;

 public:
  /// Takes each element with the chance `fraction`, or with replacement that many times on average. Lazy.
  [[nodiscard]] Rdd<T> sample(bool withReplacement, double fraction, Seed seed = {},
                              Where where = Where::current()) const {
    const CallSite site{"sample", where};
    const SampleRate rate{withReplacement, fraction, site};
    const Handle& input = this->source();
    const std::uint64_t drawn = seedOrRandom(seed);
    const auto prepare = [rate, drawn](const Computation& computation) {
      return [rate, random = Random{drawn, computation.partition}](const T&) mutable {
        return rate.draw(random);
      };
    };
    return Rdd<T>{input.derive({"PartitionwiseSampledRDD",
                                site,
                                input.numPartitions(),
                                {{DependencyKind::oneToOne, input.node()}},
                                withReplacement ? repeating<T>(prepare) : between(0, fraction, drawn),
                                input.partitioner()})};
  }

  /// Deals the elements into disjoint RDDs, with chances in proportion to `weights`. Lazy.
  [[nodiscard]] std::vector<Rdd<T>> randomSplit(const std::vector<double>& weights, Seed seed = {},
                                                Where where = Where::current()) const {
    const CallSite site{"randomSplit", where};
    const std::uint64_t drawn = seedOrRandom(seed);
    std::vector<Rdd<T>> splits;
    for (double lower = 0; const double upper : cumulativeShares(weights, site)) {
      splits.emplace_back(
          this->source().mapped(site, between(std::exchange(lower, upper), upper, drawn), Keys::kept));
    }
    return splits;
  }

  /// An action: `count` elements in random order, or without replacement all there are if that is fewer.
  /// Computes the RDD twice.
  [[nodiscard]] auto takeSample(bool withReplacement, std::int64_t count, Seed seed = {},
                                Where where = Where::current()) const {
    if constexpr (checkOwning<Owned<T>>()) {
      const CallSite site{"takeSample", where};
      const auto plan = planSample(this->source(), withReplacement, count, seed, site);
      const auto prepare = [&plan](const Computation& computation) {
        return
            [wanted = std::span{plan[computation.partition]}, position = std::size_t{0}](const T&) mutable {
              std::size_t times = 0;
              for (; !wanted.empty() && wanted.front().first == position; wanted = wanted.subspan(1)) ++times;
              ++position;
              return times;
            };
      };
      auto parts =
          this->source()
              .mapped(site, repeating<T>(prepare))
              .resultsOf(site, [](const Computation& computation) { return Gathered<T>{computation}; });
      std::vector<Owned<T>> found = concatenate(parts);
      std::vector<std::size_t> places;
      for (const auto& partition : plan) {
        for (const auto& wanted : partition) places.push_back(wanted.second);
      }
      if (found.size() != places.size())
        throw IllegalState(site.describe("the RDD gave fewer elements the second time; cache it first"));
      std::vector<std::size_t> sources(places.size());
      for (std::size_t i = 0; i < places.size(); ++i) sources[places[i]] = i;
      std::vector<Owned<T>> result;
      result.reserve(found.size());
      for (const std::size_t index : sources) result.push_back(std::move(found[index]));
      return result;
    }
  }

  /// As `sample`, with a fraction for each key. The job fails on a key that `fractions` lacks.
  [[nodiscard]] auto sampleByKey(bool withReplacement, const Fractions& fractions, Seed seed = {},
                                 Where where = Where::current()) const {
    if constexpr (checkKeyed<T>()) {
      const CallSite site{"sampleByKey", where};
      const auto strata = std::make_shared<const Strata<KeyOf<T>>>(fractions, withReplacement, site);
      const auto prepare = [strata, drawn = seedOrRandom(seed)](const Computation& computation) {
        return [&strata = *strata, random = Random{drawn, computation.partition}](const T& pair) mutable {
          return strata.rates[strata.numberOf(pair.first)].draw(random);
        };
      };
      return Rdd<T>{this->source().mapped(site, repeating<T>(prepare), Keys::kept)};
    }
  }

  /// As `sampleByKey`, taking exactly each key's fraction of its pairs, rounded up. The first action also
  /// computes the input once to count it.
  [[nodiscard]] auto sampleByKeyExact(bool withReplacement, const Fractions& fractions, Seed seed = {},
                                      Where where = Where::current()) const {
    if constexpr (checkKeyed<T>()) {
      const CallSite site{"sampleByKeyExact", where};
      const Handle& input = this->source();
      const auto strata = std::make_shared<const Strata<KeyOf<T>>>(fractions, withReplacement, site);
      const auto countStrata = [strata](const Computation& computation) {
        std::vector<std::size_t> counts(strata->rates.size());
        forEachElement<T>(computation, [&](const T& pair) { ++counts[strata->numberOf(pair.first)]; });
        return counts;
      };
      const Summary chosen =
          Summary::of(input.node(), input.numPartitions(), countStrata,
                      [strata, withReplacement, drawn = seedOrRandom(seed)](const auto& counts) {
                        return ExactSample{counts, strata->rates, withReplacement, drawn};
                      });
      const auto prepare = [strata, chosen](const Computation& computation) {
        return [&strata = *strata,
                cursor = ExactSample::Cursor{chosen.get<ExactSample>(), computation.partition}](
                   const T& pair) mutable { return cursor.next(strata.numberOf(pair.first)); };
      };
      return Rdd<T>{input.derive({"MapPartitionsRDD", site, input.numPartitions(),
                                  chosen.besides(input.node()), repeating<T>(prepare), input.partitioner()})};
    }
  }

 private:
  /// Keeps the elements whose random number is from `lower` up to `upper`.
  static Compute between(double lower, double upper, std::uint64_t seed) {
    return filtering<T>([=](const Computation& computation) {
      return [=, random = Random{seed, computation.partition}](const T&) mutable {
        const double number = random.uniform();
        return (number >= lower) & (number < upper);
      };
    });
  }
};

}  // namespace tindra::detail
