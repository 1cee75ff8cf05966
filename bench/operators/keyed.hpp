#pragma once

// The operators that hash or order keys.

#include <algorithm>
#include <queue>
#include <unordered_map>
#include <unordered_set>

#include "suite.hpp"

namespace bench {

/// The hash, equality and order that a programmer would write for the standard containers.
struct PlainHash {
  template <typename K>
  std::size_t operator()(const K& key) const {
    return std::hash<K>{}(key);
  }
  std::size_t operator()(const Account& key) const { return 31 * (*this)(key.region) + (*this)(key.number); }
};

template <typename K>
auto tied(const K& key) {
  if constexpr (std::same_as<K, Account>)
    return std::tie(key.region, key.number);
  else
    return std::tie(key);
}

struct PlainEqual {
  template <typename K>
  bool operator()(const K& left, const K& right) const {
    return tied(left) == tied(right);
  }
};

struct ByKey {
  template <typename Pair>
  bool operator()(const Pair& left, const Pair& right) const {
    return tied(left.first) < tied(right.first);
  }
};

template <typename K, typename V>
using Map = std::unordered_map<K, V, PlainHash, PlainEqual>;
template <typename K>
using Set = std::unordered_set<K, PlainHash, PlainEqual>;

/// Weighs what `change(value, number)` makes of the numbers of each key.
template <typename V, typename K, typename Change>
std::int64_t totalByKey(const Input<K>& in, Change change) {
  Map<K, V> map;
  for (const auto& [key, number] : in.pairs) change(map[key], number);
  return total(map);
}

template <typename K>
Set<K> keysOf(const Input<K>& in) {
  Set<K> keys;
  for (const auto& pair : in.pairs) keys.insert(pair.first);
  return keys;
}

template <typename K>
void compareAggregations(const Suite& suite, const Input<K>& in) {
  using Long = std::int64_t;
  const auto& rdd = in.rdd;
  const Plain sums = [&] { return totalByKey<Long>(in, [](Long& sum, Long number) { sum += number; }); };
  const Plain counts = [&] { return totalByKey<Long>(in, [](Long& count, Long) { ++count; }); };
  const Plain lists = [&] {
    return totalByKey<std::vector<Long>>(in, [](auto& list, Long number) { list.push_back(number); });
  };
  suite.compare("reduceByKey", [&] { return total(rdd.reduceByKey(std::plus{})); }, sums);
  suite.compare("reduceByKeyLocally", [&] { return total(rdd.reduceByKeyLocally(std::plus{})); }, sums);
  suite.compare("foldByKey", [&] { return total(rdd.foldByKey(0, std::plus{})); }, sums);
  const auto append = [](std::vector<Long>& list, Long number) { list.push_back(number); };
  const auto concatenate = [](std::vector<Long>& list, const std::vector<Long>& more) {
    list.insert(list.end(), more.begin(), more.end());
  };
  suite.compare(
      "aggregateByKey", [&] { return total(rdd.aggregateByKey(std::vector<Long>{}, append, concatenate)); },
      lists);
  suite.compare(
      "combineByKey",
      [&] {
        return total(rdd.combineByKey([](Long) { return Long{1}; },
                                      [](Long count, Long) { return count + 1; }, std::plus{}));
      },
      counts);
  suite.compare("countByKey", [&] { return total(rdd.countByKey()); }, counts);
  suite.compare("countByValue", [&] { return total(rdd.keys().countByValue()); }, counts);
  suite.compare("groupByKey", [&] { return total(rdd.groupByKey()); }, lists);
  suite.compare(
      "groupBy", [&] { return total(rdd.groupBy(&Input<K>::Pair::first)); },
      [&] {
        Map<K, std::vector<typename Input<K>::Pair>> groups;
        for (const auto& pair : in.pairs) groups[pair.first].push_back(pair);
        return total(groups);
      });
  suite.compare(
      "collectAsMap", [&] { return total(rdd.collectAsMap()); },
      [&] { return totalByKey<Long>(in, [](Long& last, Long number) { last = number; }); });
  suite.compare("distinct", [&] { return total(rdd.keys().distinct()); }, [&] { return total(keysOf(in)); });
  suite.compareRoughly(
      "countApproxDistinct", [&] { return static_cast<Long>(rdd.keys().countApproxDistinct(0.01)); },
      [&] { return std::ssize(keysOf(in)); });
  suite.compareRoughly(
      "countApproxDistinctByKey", [&] { return total(rdd.countApproxDistinctByKey().values()); },
      [&] {
        Map<K, std::unordered_set<Long>> values;
        for (const auto& [key, number] : in.pairs) values[key].insert(number);
        return total(values | std::views::values);
      });
}

/// `other` has one pair for each of half of the possible keys.
template <typename K>
void compareJoins(const Suite& suite, const Input<K>& in, const Input<K>& other) {
  using Long = std::int64_t;
  const auto& rdd = in.rdd;
  const auto joined = [&](bool keepsLeft, bool keepsRight) {
    Map<K, std::pair<Long, bool>> table;
    for (const auto& [key, number] : other.pairs) table[key] = {number, false};
    Long sum = 0;
    for (const auto& pair : in.pairs) {
      if (const auto match = table.find(pair.first); match != table.end()) {
        sum += weigh(pair) + weigh(match->second.first);
        match->second.second = true;
      } else if (keepsLeft) {
        sum += weigh(pair) + 1;
      }
    }
    if (!keepsRight) return sum;
    for (const auto& [key, entry] : table) sum += entry.second ? 0 : weigh(key) + weigh(entry.first) + 1;
    return sum;
  };
  suite.compare("join", [&] { return total(rdd.join(other.rdd)); }, [&] { return joined(false, false); });
  suite.compare(
      "leftOuterJoin", [&] { return total(rdd.leftOuterJoin(other.rdd)); },
      [&] { return joined(true, false); });
  suite.compare(
      "rightOuterJoin", [&] { return total(rdd.rightOuterJoin(other.rdd)); },
      [&] { return joined(false, true); });
  suite.compare(
      "fullOuterJoin", [&] { return total(rdd.fullOuterJoin(other.rdd)); },
      [&] { return joined(true, true); });
  suite.compare(
      "cogroup", [&] { return total(rdd.cogroup(other.rdd)); },
      [&] {
        Map<K, std::pair<std::vector<Long>, std::vector<Long>>> groups;
        for (const auto& [key, number] : in.pairs) groups[key].first.push_back(number);
        for (const auto& [key, number] : other.pairs) groups[key].second.push_back(number);
        return total(groups);
      });
  const auto absent = [&](bool withValues) {
    const Set<K> keys = keysOf(other);
    Long sum = 0;
    for (const auto& [key, number] : in.pairs)
      sum += keys.contains(key) ? 0 : weigh(key) + (withValues ? number : 0);
    return sum;
  };
  suite.compare(
      "subtractByKey", [&] { return total(rdd.subtractByKey(other.rdd)); }, [&] { return absent(true); });
  suite.compare(
      "subtract", [&] { return total(rdd.keys().subtract(other.rdd.keys())); },
      [&] { return absent(false); });
  suite.compare(
      "intersection", [&] { return total(rdd.keys().intersection(other.rdd.keys())); },
      [&] {
        Set<K> keys = keysOf(other);
        Long sum = 0;
        for (const auto& pair : in.pairs) sum += keys.erase(pair.first) > 0 ? weigh(pair.first) : 0;
        return sum;
      });
}

template <typename K>
void compareOrdering(const Suite& suite, const Input<K>& in) {
  using Pair = typename Input<K>::Pair;
  const auto& rdd = in.rdd;
  const Plain sorted = [&] {
    std::vector<Pair> copy = in.pairs;
    std::sort(copy.begin(), copy.end(), ByKey{});
    return total(copy);
  };
  const auto dealt = [&](bool sorts) {
    std::array<std::vector<Pair>, 8> parts;
    for (const Pair& pair : in.pairs) parts.at(PlainHash{}(pair.first) % parts.size()).push_back(pair);
    std::int64_t sum = 0;
    for (auto& part : parts) {
      if (sorts) std::sort(part.begin(), part.end(), ByKey{});
      sum += total(part);
    }
    return sum;
  };
  suite.compare("sortByKey", [&] { return total(rdd.sortByKey()); }, sorted);
  suite.compare(
      "sortByKey(less)",
      [&] {
        return total(rdd.sortByKey([](const K& left, const K& right) { return tied(left) < tied(right); }));
      },
      sorted);
  suite.compare("sortBy", [&] { return total(rdd.sortBy(&Pair::first)); }, sorted);
  suite.compare("partitionBy", [&] { return total(rdd.partitionBy(8)); }, [&] { return dealt(false); });
  suite.compare(
      "repartitionAndSortWithinPartitions", [&] { return total(rdd.repartitionAndSortWithinPartitions(8)); },
      [&] { return dealt(true); });

  const auto firstKeys = [&](auto less) {
    std::vector<Pair> best(10);
    std::partial_sort_copy(in.pairs.begin(), in.pairs.end(), best.begin(), best.end(), less);
    return total(best | std::views::keys);
  };
  const auto keysIn = [](const std::vector<Pair>& pairs) { return total(pairs | std::views::keys); };
  suite.compare(
      "takeOrdered", [&] { return keysIn(rdd.takeOrdered(10, ByKey{})); },
      [&] { return firstKeys(ByKey{}); });
  suite.compare(
      "top", [&] { return keysIn(rdd.top(10, ByKey{})); },
      [&] { return firstKeys([](const Pair& left, const Pair& right) { return ByKey{}(right, left); }); });
  suite.compare(
      "min", [&] { return weigh(rdd.min(ByKey{})); },
      [&] { return weigh(*std::min_element(in.pairs.begin(), in.pairs.end(), ByKey{})); });
  suite.compare(
      "max", [&] { return weigh(rdd.max(ByKey{})); },
      [&] { return weigh(*std::max_element(in.pairs.begin(), in.pairs.end(), ByKey{})); });

  const K lower = keyFor<K>(std::int64_t{1} << 30U);
  const K upper = keyFor<K>(std::int64_t{1} << 31U);
  suite.compare(
      "filterByRange", [&] { return total(rdd.filterByRange(lower, upper)); },
      [&] {
        std::int64_t sum = 0;
        for (const Pair& pair : in.pairs)
          sum += tied(pair.first) >= tied(lower) && tied(pair.first) <= tied(upper) ? weigh(pair) : 0;
        return sum;
      });
  const K& wanted = in.pairs.front().first;
  suite.compare(
      "lookup", [&] { return total(rdd.lookup(wanted)); },
      [&] {
        std::vector<std::int64_t> found;
        for (const auto& [key, number] : in.pairs) {
          if (PlainEqual{}(key, wanted)) found.push_back(number);
        }
        return total(found);
      });
}

}  // namespace bench
