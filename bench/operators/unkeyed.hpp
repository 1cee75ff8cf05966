#pragma once

// The operators whose speed does not depend on how the keys are distributed. The plain code for a
// transformation builds its result in a vector, and for an action is one loop.

#include <fstream>
#include <numeric>
#include <random>

#include "keyed.hpp"

namespace bench {

/// Weighs what `add(pair, output)` appends to a vector of `U`.
template <typename U, typename K, typename Add>
std::int64_t totalOfBuilt(const Input<K>& in, Add add) {
  std::vector<U> output;
  output.reserve(in.pairs.size());
  for (const auto& pair : in.pairs) add(pair, output);
  return total(output);
}

template <typename K>
void compareTransformations(const Suite& suite, const Input<K>& in) {
  using Long = std::int64_t;
  using Pair = typename Input<K>::Pair;
  const auto& rdd = in.rdd;
  const Plain copied = [&] { return total(std::vector<Pair>{in.pairs}); };
  const Plain doubled = [&] {
    return totalOfBuilt<Pair>(
        in, [](const Pair& pair, auto& out) { out.emplace_back(pair.first, 2 * pair.second); });
  };
  const Plain twice = [&] {
    return totalOfBuilt<Pair>(in, [](const Pair& pair, auto& out) { out.insert(out.end(), 2, pair); });
  };
  const auto isChosen = [](const Pair& pair) { return weigh(pair) % 2 == 0; };
  suite.compare(
      "map",
      [&] { return total(rdd.map([](const Pair& pair) { return Pair{pair.first, 2 * pair.second}; })); },
      doubled);
  suite.compare(
      "mapValues", [&] { return total(rdd.mapValues([](Long number) { return 2 * number; })); }, doubled);
  suite.compare(
      "mapPartitions",
      [&] {
        return total(rdd.mapPartitions([](auto part) {
          return part |
                 std::views::transform([](const Pair& pair) { return Pair{pair.first, 2 * pair.second}; });
        }));
      },
      doubled);
  suite.compare(
      "filter", [&] { return total(rdd.filter(isChosen)); },
      [&] {
        return totalOfBuilt<Pair>(in, [&](const Pair& pair, auto& out) {
          if (isChosen(pair)) out.push_back(pair);
        });
      });
  suite.compare(
      "flatMap", [&] { return total(rdd.flatMap([](const Pair& pair) { return std::array{pair, pair}; })); },
      twice);
  suite.compare(
      "flatMapValues",
      [&] { return total(rdd.flatMapValues([](Long number) { return std::array{number, number}; })); },
      twice);
  suite.compare(
      "keys", [&] { return total(rdd.keys()); },
      [&] { return totalOfBuilt<K>(in, [](const Pair& pair, auto& out) { out.push_back(pair.first); }); });
  suite.compare(
      "values", [&] { return total(rdd.values()); },
      [&] {
        return totalOfBuilt<Long>(in, [](const Pair& pair, auto& out) { out.push_back(pair.second); });
      });
  suite.compare(
      "keyBy", [&] { return total(rdd.keyBy(&Pair::second)); },
      [&] {
        return totalOfBuilt<std::pair<Long, Pair>>(
            in, [](const Pair& pair, auto& out) { out.emplace_back(pair.second, pair); });
      });
  suite.compare(
      "glom", [&] { return total(rdd.glom()); }, [&] { return std::ssize(std::vector<Pair>{in.pairs}); });
  suite.compare("unionWith", [&] { return total(rdd.unionWith(rdd)); }, twice);
  suite.compare("coalesce", [&] { return total(rdd.coalesce(1)); }, copied);
  suite.compare("repartition", [&] { return total(rdd.repartition(8)); }, copied);

  const Plain numbered = [&] {
    return totalOfBuilt<std::pair<Pair, Long>>(
        in, [](const Pair& pair, auto& out) { out.emplace_back(pair, std::ssize(out)); });
  };
  const Plain zipped = [&] {
    return totalOfBuilt<std::pair<Pair, Pair>>(
        in, [](const Pair& pair, auto& out) { out.emplace_back(pair, pair); });
  };
  suite.compare("zipWithIndex", [&] { return total(rdd.zipWithIndex()); }, numbered);
  suite.compareRoughly("zipWithUniqueId", [&] { return total(rdd.zipWithUniqueId()); }, numbered);
  suite.compare("zip", [&] { return total(rdd.zip(rdd)); }, zipped);
  suite.compare(
      "zipPartitions",
      [&] {
        return total(
            rdd.template zipPartitions<std::pair<Pair, Pair>>(rdd, [](auto lefts, auto rights, auto& emit) {
              for (auto left = lefts.begin(), right = rights.begin(); left != lefts.end(); ++left, ++right)
                emit({*left, *right});
            }));
      },
      zipped);
  const std::vector<Pair> few{in.pairs.begin(), in.pairs.begin() + 10};
  const std::vector<Pair> many{in.pairs.begin(), in.pairs.begin() + suite.rows / 10};
  suite.compare(
      "cartesian",
      [&, left = suite.sc.parallelize(many), right = suite.sc.parallelize(few)] {
        return total(left.cartesian(right));
      },
      [&] {
        std::vector<std::pair<Pair, Pair>> all;
        all.reserve(many.size() * few.size());
        for (const Pair& left : many) {
          for (const Pair& right : few) all.emplace_back(left, right);
        }
        return total(all);
      });
}

template <typename K>
void compareSamples(const Suite& suite, const Input<K>& in) {
  using Long = std::int64_t;
  using Pair = typename Input<K>::Pair;
  const auto& rdd = in.rdd;
  std::mt19937_64 random{1};
  const auto drawn = [&](auto times) {
    return totalOfBuilt<Pair>(in, [&](const Pair& pair, auto& out) {
      out.insert(out.end(), static_cast<std::size_t>(times(random)), pair);
    });
  };
  const Plain half = [&] { return drawn(std::bernoulli_distribution{0.5}); };
  suite.compareRoughly("sample", [&] { return total(rdd.sample(false, 0.5, 1)); }, half);
  suite.compareRoughly(
      "sample(replacing)", [&] { return total(rdd.sample(true, 0.5, 1)); },
      [&] { return drawn(std::poisson_distribution{0.5}); });
  suite.compareRoughly("randomSplit", [&] { return total(rdd.randomSplit({1, 1}, 1).front()); }, half);
  suite.compare(
      "takeSample", [&] { return std::ssize(rdd.takeSample(false, 100, 1)); },
      [&] {
        std::vector<Pair> chosen;
        std::sample(in.pairs.begin(), in.pairs.end(), std::back_inserter(chosen), 100, random);
        return std::ssize(chosen);
      });

  // Strata are few, as regions or classes are.
  tindra::KeyMap<K, double> fractions;
  Map<K, double> plainFractions;
  std::vector<Pair> stratified = in.pairs;
  for (Pair& pair : stratified) pair.first = keyFor<K>(mix(weigh(pair) % 16));
  for (Long stratum = 0; stratum < 16; ++stratum)
    fractions[keyFor<K>(mix(stratum))] = plainFractions[keyFor<K>(mix(stratum))] = 0.5;
  const auto strata = suite.sc.parallelize(stratified);
  suite.compareRoughly(
      "sampleByKey", [&] { return total(strata.sampleByKey(false, fractions, 1)); },
      [&] {
        std::vector<Pair> chosen;
        std::copy_if(stratified.begin(), stratified.end(), std::back_inserter(chosen), [&](const Pair& pair) {
          return std::bernoulli_distribution{plainFractions.at(pair.first)}(random);
        });
        return total(chosen);
      });
  suite.compareRoughly(
      "sampleByKeyExact", [&] { return total(strata.sampleByKeyExact(false, fractions, 1)); },
      [&] {
        Map<K, std::vector<const Pair*>> byKey;
        for (const Pair& pair : stratified) byKey[pair.first].push_back(&pair);
        std::vector<Pair> chosen;
        for (const auto& [key, members] : byKey) {
          std::vector<const Pair*> some;
          std::sample(members.begin(), members.end(), std::back_inserter(some), (members.size() + 1) / 2,
                      random);
          for (const Pair* pair : some) chosen.push_back(*pair);
        }
        return total(chosen);
      });
}

template <typename K>
void compareActions(const Suite& suite, const Input<K>& in) {
  using Long = std::int64_t;
  using Pair = typename Input<K>::Pair;
  const auto& rdd = in.rdd;
  const Plain scanned = [&] { return total(in.pairs); };
  const Plain copied = [&] { return total(std::vector<Pair>{in.pairs}); };
  suite.compare("aggregate", [&] { return total(rdd); }, scanned);
  suite.compare(
      "reduce", [&] { return rdd.map([](const Pair& pair) { return weigh(pair); }).reduce(std::plus{}); },
      scanned);
  suite.compare(
      "fold", [&] { return rdd.map([](const Pair& pair) { return weigh(pair); }).fold(0, std::plus{}); },
      scanned);
  suite.compare(
      "foreach",
      [&] {
        const auto sum = suite.sc.longAccumulator();
        rdd.foreach ([sum](const Pair& pair) { sum.add(weigh(pair)); });
        return sum.value();
      },
      scanned);
  suite.compare(
      "foreachPartition",
      [&] {
        const auto sum = suite.sc.longAccumulator();
        rdd.foreachPartition([sum](auto part) { sum.add(total(part)); });
        return sum.value();
      },
      scanned);
  suite.compare(
      "count", [&] { return static_cast<Long>(rdd.count()); }, [&] { return std::ssize(in.pairs); });
  suite.compare(
      "countAsync", [&] { return static_cast<Long>(rdd.countAsync().get()); },
      [&] { return std::ssize(in.pairs); });
  suite.compare(
      "take", [&] { return total(rdd.take(10)); },
      [&] { return total(std::vector<Pair>{in.pairs.begin(), in.pairs.begin() + 10}); });
  suite.compare("collect", [&] { return total(rdd.collect()); }, copied);
  suite.compare("toLocalIterator", [&] { return total(rdd.toLocalIterator()); }, copied);
  const auto stored = [&](tindra::StorageLevel level) {
    const Long sum = total(rdd.persist(level));
    rdd.unpersist();
    return sum;
  };
  suite.compare("cache", [&] { return stored(tindra::StorageLevel::MEMORY_ONLY); }, copied);
  suite.compare("persist(SER)", [&] { return stored(tindra::StorageLevel::MEMORY_ONLY_SER); }, copied);

  const auto numbers = rdd.map([](const Pair& pair) { return static_cast<double>(weigh(pair)); });
  suite.compare("sum", [&] { return static_cast<Long>(numbers.sum()); }, scanned);
  suite.compareRoughly(
      "stats", [&] { return static_cast<Long>(numbers.stats().variance()); },
      [&] {
        double count = 0;
        double mean = 0;
        double squares = 0;
        for (const Pair& pair : in.pairs) {
          const double distance = static_cast<double>(weigh(pair)) - mean;
          mean += distance / ++count;
          squares += distance * (static_cast<double>(weigh(pair)) - mean);
        }
        return static_cast<Long>(squares / count);
      });
  const std::vector<double> bounds{0, 500, 1000, 10'000, 30'000, 100'000};
  suite.compare(
      "histogram", [&] { return total(numbers.histogram(bounds)); },
      [&] {
        std::vector<std::size_t> counts(bounds.size() - 1);
        for (const Pair& pair : in.pairs)
          ++counts[static_cast<std::size_t>(std::upper_bound(bounds.begin(), bounds.end(), weigh(pair)) -
                                            bounds.begin()) -
                   1];
        return total(counts);
      });
}

inline std::ostream& operator<<(std::ostream& out, const Account& account) {
  return out << '(' << account.region << ',' << account.number << ')';
}

/// The plain code writes and reads text with streams, also where Tindra uses its binary format.
template <typename K>
void compareFiles(const Suite& suite, const Input<K>& in) {
  using Pair = typename Input<K>::Pair;
  const std::string plain = suite.folder + "/plain.txt";
  const auto write = [&] {
    std::ofstream file{plain};
    for (const auto& [key, number] : in.pairs) file << '(' << key << ',' << number << ")\n";
    return suite.rows;
  };
  const auto read = [&] {
    std::ifstream file{plain};
    std::int64_t lines = 0;
    for (std::string line; std::getline(file, line);) ++lines;
    return lines;
  };
  const auto saveText = [&] { in.rdd.saveAsTextFile(suite.folder + "/text", {.overwrite = true}); };
  const auto saveObjects = [&] { in.rdd.saveAsObjectFile(suite.folder + "/objects", {.overwrite = true}); };
  const auto sizeOf = [](const auto& rdd) { return static_cast<std::int64_t>(rdd.count()); };
  if (suite.wants("textFile") || suite.wants("objectFile")) {
    write();
    saveObjects();
  }
  suite.compare("textFile", [&] { return sizeOf(suite.sc.textFile(plain)); }, read);
  suite.compare(
      "objectFile", [&] { return sizeOf(suite.sc.objectFile<Pair>(suite.folder + "/objects")); }, read);
  suite.compare("saveAsTextFile", [&] { return saveText(), suite.rows; }, write);
  suite.compare("saveAsObjectFile", [&] { return saveObjects(), suite.rows; }, write);
  suite.compare("pipe", [&] { return sizeOf(in.rdd.pipe("cat")); }, [&] { return write(), read(); });
}

template <typename K>
void compareAll(const Suite& suite) {
  const Input<K> in{suite, suite.rows, &Suite::keyNumber};
  compareAggregations(suite, in);
  compareJoins(suite, in, Input<K>{suite, suite.rows / 20, &Suite::possibleKeyNumber});
  compareOrdering(suite, in);
  if (suite.distribution != Distribution::uniform) return;
  compareTransformations(suite, in);
  compareSamples(suite, in);
  compareActions(suite, in);
  compareFiles(suite, in);
}

}  // namespace bench
