#pragma once

// Random pipelines, and a plain single-threaded model of what they compute.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tindra/storage/storage_level.hpp"

namespace tindra::test {

/// All arithmetic on values wraps.
using Value = std::uint64_t;
using Row = std::pair<std::uint64_t, Value>;
using Rows = std::vector<Row>;

/// Gives the same numbers with every standard library, so that a seed can be replayed anywhere.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}
  std::size_t below(std::size_t end) { return engine_() % end; }
  bool oneIn(std::size_t times) { return below(times) == 0; }

  template <typename T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937_64 engine_;
};

// clang-format off
enum class Op {
  source, map, filter, flatMap, mapPartitions, count,
  reduceByKey, aggregateByKey, groupByKey, distinct,
  sortByKey, sortWithinPartitions, repartition, coalesce, partitionBy, zip, zipWithIndex,
  unionWith, join, fullOuterJoin, cogroup, subtractByKey, subtract, intersection,
};
inline constexpr std::array<std::string_view, 24> kOpNames{
  "source", "map", "filter", "flatMap", "mapPartitions", "count",
  "reduceByKey", "aggregateByKey", "groupByKey", "distinct",
  "sortByKey", "sortWithinPartitions", "repartition", "coalesce", "partitionBy", "zip", "zipWithIndex",
  "unionWith", "join", "fullOuterJoin", "cogroup", "subtractByKey", "subtract", "intersection",
};
// clang-format on

enum class Checkpoint { none, local, reliable };

/// One RDD of a pipeline.
struct Step {
  Op op = Op::source;
  std::size_t left = 0;   ///< The position of an earlier step.
  std::size_t right = 0;  ///< The same as `left` unless the operator has two inputs.
  std::size_t partitions = 1;
  Value salt = 0;
  StorageLevel level = StorageLevel::NONE;
  Checkpoint checkpoint = Checkpoint::none;

  Rows rows = {};          ///< What the model computes.
  bool isOrdered = false;  ///< Whether the library promises the order of `rows`.
};

// The functions that the model and the library both apply.

inline Value mix(Value left, Value right) {
  return left * 31 + right + 1;
}
inline Row mapped(Row row, Value salt) {
  return {(row.first * (salt % 4) + row.second % 3) % (salt + 1), row.second + salt};
}
inline bool isKept(Row row, Value salt) {
  return (row.first + row.second) % (2 + salt % 4) != 0;
}
inline Rows expanded(Row row, Value salt) {
  return Rows((row.second + salt) % 3, {row.first, row.second / 2});
}
inline Value joined(std::optional<Value> left, std::optional<Value> right) {
  return mix(left.value_or(1001), right.value_or(1002));
}

/// A hash of a sequence that can be computed in pieces. With a base of 1, the order does not matter.
struct Digest {
  Value sum = 0;
  Value scale = 1;
};
inline Digest chain(Digest first, Digest second) {
  return {first.sum * second.scale + second.sum, first.scale * second.scale};
}
inline Value baseFor(const Step& input) {
  return input.isOrdered ? 31 : 1;
}
template <typename Values>
Value digestOf(const Values& values, Value base) {
  Value sum = 0;
  for (const Value value : values) sum = sum * base + value + 1;
  return sum;
}

using Groups = std::map<std::uint64_t, std::vector<Value>>;

inline Groups groupsOf(const Rows& rows) {
  Groups groups;
  for (const auto& [key, value] : rows) groups[key].push_back(value);
  return groups;
}

inline void modelNarrow(Step& step, const Step& input) {
  step.isOrdered = input.isOrdered;
  for (const Row& row : input.rows) {
    if (step.op == Op::map) {
      step.rows.push_back(mapped(row, step.salt));
    } else if (step.op == Op::flatMap) {
      for (const Row& item : expanded(row, step.salt)) step.rows.push_back(item);
    } else if (step.op == Op::zip) {
      step.rows.emplace_back(row.first, mix(row.second, mapped(row, step.salt).second));
    } else if (step.op == Op::zipWithIndex) {
      const Value index = step.rows.size();
      step.rows.push_back(input.isOrdered ? Row{row.first, mix(row.second, index)} : Row{index % 50, index});
    } else if (step.op != Op::filter || isKept(row, step.salt)) {
      step.rows.push_back(row);
    }
  }
}

inline void modelSort(Step& step, const Step& input) {
  for (const auto& [key, values] : groupsOf(input.rows)) {
    Rows run;
    for (const Value value : values) run.emplace_back(key, value);
    step.rows.insert(step.salt % 2 == 0 ? step.rows.end() : step.rows.begin(), run.begin(), run.end());
  }
  const auto isTie = [](const Row& left, const Row& right) {
    return left.first == right.first && left.second != right.second;
  };
  step.isOrdered = input.isOrdered || std::ranges::adjacent_find(step.rows, isTie) == step.rows.end();
}

/// Appends what a keyed operator makes of one key.
inline void modelKey(Step& step, std::uint64_t key, const std::vector<Value>& lefts, Value leftBase,
                     const std::vector<Value>& rights, Value rightBase) {
  const auto add = [&](Value value) { step.rows.emplace_back(key, value); };
  const std::set<Value> others(rights.begin(), rights.end());
  switch (step.op) {
    case Op::reduceByKey:
      return add(digestOf(lefts, 1) - lefts.size());
    case Op::aggregateByKey:
    case Op::groupByKey:
      return add(digestOf(lefts, leftBase));
    case Op::cogroup:
      return add(mix(digestOf(lefts, leftBase), digestOf(rights, rightBase)));
    case Op::distinct:
    case Op::intersection:
      for (const Value value : std::set<Value>(lefts.begin(), lefts.end())) {
        if (others.contains(value)) add(value);
      }
      return;
    case Op::subtract:
    case Op::subtractByKey:
      for (const Value value : lefts) {
        if (step.op == Op::subtract ? !others.contains(value) : others.empty()) add(value);
      }
      return;
    default:
      break;
  }
  for (const Value left : lefts) {
    for (const Value right : rights) add(joined(left, right));
  }
  if (step.op == Op::join || (!lefts.empty() && !rights.empty())) return;
  for (const Value left : lefts) add(joined(left, std::nullopt));
  for (const Value right : rights) add(joined(std::nullopt, right));
}

/// Fills in `rows` and `isOrdered`.
inline void model(Step& step, const Step& left, const Step& right) {
  switch (step.op) {
    case Op::map:
    case Op::filter:
    case Op::flatMap:
    case Op::mapPartitions:
    case Op::coalesce:
    case Op::zip:
    case Op::zipWithIndex:
      return modelNarrow(step, left);
    case Op::count:
    case Op::repartition:
    case Op::partitionBy:
    case Op::sortWithinPartitions:
      step.rows = left.rows;
      return;
    case Op::sortByKey:
      return modelSort(step, left);
    case Op::unionWith:
      step.rows = left.rows;
      step.rows.insert(step.rows.end(), right.rows.begin(), right.rows.end());
      step.isOrdered = left.isOrdered && right.isOrdered;
      return;
    default:
      break;
  }
  Groups lefts = groupsOf(left.rows);
  Groups rights = groupsOf(right.rows);
  for (const auto& [key, values] : rights) lefts[key];
  for (const auto& [key, values] : lefts)
    modelKey(step, key, values, baseFor(left), rights[key], baseFor(right));
}

inline std::size_t matchesOf(const Rows& left, const Rows& right) {
  Groups rights = groupsOf(right);
  std::size_t matches = 0;
  for (const Row& row : left) matches += rights[row.first].size();
  return matches;
}

inline Step randomSource(Dice& dice, std::size_t mostRows) {
  Step step{.partitions = 1 + dice.below(4), .isOrdered = true};
  const auto keys = dice.among<std::size_t>({1, 5, 40, 1000});
  const bool isSkewed = dice.oneIn(4);
  const auto values = dice.among<std::size_t>({3, 1000});
  for (std::size_t left = dice.oneIn(8) ? dice.below(3) : dice.below(mostRows); left > 0; --left) {
    const std::size_t key = isSkewed && dice.oneIn(2) ? 0 : dice.below(keys);
    step.rows.emplace_back(key, dice.below(values));
  }
  return step;
}

/// Each step may read any earlier one, so that subgraphs are shared. The last is the result.
inline std::vector<Step> randomPipeline(Dice& dice) {
  const std::size_t mostRows = dice.oneIn(40) ? 2000 : 60;
  std::vector<Step> steps{randomSource(dice, mostRows)};
  if (dice.oneIn(2)) steps.push_back(randomSource(dice, mostRows));
  for (std::size_t wanted = steps.size() + 1 + dice.below(5); steps.size() < wanted;) {
    Step step{.op = static_cast<Op>(1 + dice.below(kOpNames.size() - 1))};
    step.left = dice.oneIn(8) ? dice.below(steps.size()) : steps.size() - 1;
    step.right = step.op >= Op::unionWith ? dice.below(steps.size()) : step.left;
    // Equal counts are frequent, so that inputs are often partitioned alike already.
    step.partitions = dice.oneIn(40) ? 8 + dice.below(30) : dice.among<std::size_t>({1, 2, 2, 3, 3, 5});
    step.salt = dice.below(100);
    if (dice.oneIn(3)) step.level = static_cast<StorageLevel>(1 + dice.below(5));
    if (dice.oneIn(16)) step.checkpoint = dice.oneIn(4) ? Checkpoint::reliable : Checkpoint::local;

    const Step& left = steps[step.left];
    const Step& right = steps[step.right];
    const bool joins = step.op == Op::join || step.op == Op::fullOuterJoin;
    if (joins && matchesOf(left.rows, right.rows) > 4 * mostRows) continue;
    model(step, left, right);
    steps.push_back(std::move(step));
  }
  return steps;
}

/// How many rows pass the `count` steps that the result depends on.
inline std::size_t countedRows(const std::vector<Step>& steps) {
  std::vector<bool> isUsed(steps.size());
  isUsed.back() = true;
  std::size_t rows = 0;
  for (std::size_t index = steps.size(); index-- > 0;) {
    const Step& step = steps[index];
    if (!isUsed[index] || step.op == Op::source) continue;
    isUsed[step.left] = isUsed[step.right] = true;
    if (step.op == Op::count) rows += step.rows.size();
  }
  return rows;
}

inline std::string describe(const std::vector<Step>& steps) {
  constexpr std::array kCheckpoints{"", ", local checkpoint", ", checkpoint"};
  std::string text;
  for (std::size_t index = 0; const Step& step : steps) {
    text += fmt::format("  {}: {}({}, {}), {} partitions, salt {}, {} rows, {}{}\n", index++,
                        kOpNames.at(static_cast<std::size_t>(step.op)), step.left, step.right,
                        step.partitions, step.salt, step.rows.size(),
                        step.level == StorageLevel::NONE ? "not persisted" : description(step.level),
                        kCheckpoints.at(static_cast<std::size_t>(step.checkpoint)));
  }
  return text;
}

}  // namespace tindra::test
