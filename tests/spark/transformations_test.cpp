// Sources in memory, narrow transformations, set operations and samples.

#include <array>
#include <set>

#include "spark/cases.hpp"

namespace tindra::test {
namespace {

using SourceCases = Cases;
using NarrowCases = Cases;
using CoalesceCases = Cases;
using SetCases = Cases;
using SampleCases = Cases;

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

int sumOf(Elements<int> part) {
  return std::accumulate(part.begin(), part.end(), 0);
}

std::ptrdiff_t sizeOf(Elements<int> part) {
  return std::ranges::distance(part);
}

TEST_F(SourceCases, ParallelizeCutsEvenSlices) {
  asInSpark("source-01", parts(sc.parallelize(std::views::iota(1, 11), 3)),
            "[[1, 2, 3], [4, 5, 6], [7, 8, 9, 10]]");
  asInSpark("source-02", parts(sc.parallelize({1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, 4)),
            "[[1, 2], [3, 4, 5], [6, 7], [8, 9, 10]]");
  asInSpark("source-03", parts(sc.parallelize({1, 2, 3}, 7)), "[[], [], [1], [], [2], [], [3]]");
  asInSpark("source-04",
            {sc.defaultParallelism(), sc.defaultMinPartitions(), parts(sc.makeRDD(std::views::iota(1, 7)))},
            "(4, 2, [[1], [2, 3], [4], [5, 6]])");
  asInSpark("source-05", {parts(none(3)), parts(sc.emptyRDD<int>())}, "([[], [], []], [])");
}

TEST_F(SourceCases, ZeroSlicesAreRejectedAtTheCall) {
  unlikeSpark(
      "source-06", failure([&] { return sc.parallelize({1, 2, 3}, 0); }),
      "InvalidArgument: parallelize at FILE:N: the number of partitions must be from 1 to 10000000, not 0");
}

TEST_F(SourceCases, RangeCountsUpOrDown) {
  asInSpark("source-07",
            {parts(sc.range(1, 10, 1, 3)), parts(sc.range(0, 10, 3, 3)), parts(sc.range(10, 0, -3, 2))},
            "([[1, 2, 3], [4, 5, 6], [7, 8, 9]], [[0], [3], [6, 9]], [[10, 7], [4, 1]])");
  asInSpark("source-08",
            {parts(sc.range(5, 5, 1, 2)), parts(sc.range(5, 0, 1, 2)), sc.range(5, 0, 3, 2).count()},
            "([[], []], [[], []], 0)");
  asInSpark("source-09", failure([&] { return sc.range(0, 5, 0); }),
            "InvalidArgument: range at FILE:N: the step cannot be 0");
  asInSpark("source-10", parts(sc.range(INT64_MAX - 5, INT64_MAX, 2, 2)),
            "[[9223372036854775802], [9223372036854775804, 9223372036854775806]]");
}

TEST_F(SourceCases, UnionKeepsEveryPartition) {
  asInSpark("source-11", parts(sc.unionWith({ints(2, 1), sc.emptyRDD<int>(), none(1), ints(3, 2)})),
            "[[1, 2], [], [1], [2, 3]]");
  asInSpark("source-12", shape(sc.unionWith(std::vector<Rdd<int>>{})), "(0, None)");
}

TEST_F(SourceCases, AUsersSourceIsAFunction) {
  const auto squares = sc.source<std::size_t>(3, [](std::size_t i, auto& emit) {
    emit(i);
    emit(i * i);
  });
  unlikeSpark("source-14", {parts(squares), squares.dependencies().size()}, "([[0, 0], [1, 1], [2, 4]], 0)");
}

TEST_F(NarrowCases, ElementsStayInTheirPartitions) {
  asInSpark("narrow-01",
            parts(ints(6, 3).map([](int x) { return x * 2; }).filter([](int x) { return x > 4; })),
            "[[], [6, 8], [10, 12]]");
  asInSpark(
      "narrow-02",
      parts(ints(4, 2).flatMap([](int x) { return std::vector<int>(static_cast<std::size_t>(x - 1), x); })),
      "[[2], [3, 3, 4, 4, 4]]");
  asInSpark("narrow-05",
            {ints(2, 3).glom().collect(), ints(3, 2).keyBy([](int x) { return x % 2; }).collect()},
            "([[], [1], [2]], [(1, 1), (0, 2), (1, 3)])");
  const auto nameIfEven = [](int x) {
    return x % 2 == 0 ? std::optional{"n" + std::to_string(x)} : std::nullopt;
  };
  asInSpark("narrow-06", ints(6, 2).collect(nameIfEven).collect(), R"(["n2", "n4", "n6"])");
}

TEST_F(NarrowCases, MapPartitionsSeesEveryPartition) {
  asInSpark("narrow-03", parts(ints(2, 4).mapPartitions([](auto part) { return std::array{sizeOf(part)}; })),
            "[[0], [1], [0], [1]]");
  const auto withIndex = [](std::size_t index, auto part, auto& emit) {
    for (const int x : part) emit({static_cast<int>(index), x});
  };
  asInSpark("narrow-04", ints(5, 3).mapPartitionsWithIndex<IntPair>(withIndex).collect(),
            "[(0, 1), (1, 2), (1, 3), (2, 4), (2, 5)]");
}

TEST_F(NarrowCases, UnionAndCartesianCombinePartitions) {
  asInSpark("narrow-07",
            {parts(ints(2, 2).unionWith(ints(3, 1))), ints(2, 1).unionWith(ints(2, 1)).collect()},
            "([[1], [2], [1, 2, 3]], [1, 2, 1, 2])");
  asInSpark("narrow-08", parts(ints(3, 2).cartesian(of<std::string>({"a", "b"}, 2))),
            R"([[(1, "a")], [(1, "b")], [(2, "a"), (3, "a")], [(2, "b"), (3, "b")]])");
  asInSpark("narrow-09",
            {shape(ints(3, 2).cartesian(sc.emptyRDD<int>())), shape(ints(3, 2).cartesian(none(3)))},
            "((0, None), (6, None))");
}

TEST_F(NarrowCases, ZipNeedsEqualShapes) {
  asInSpark("narrow-10", parts(ints(4, 2).zip(of<std::string>({"a", "b", "c", "d"}, 2))),
            R"([[(1, "a"), (2, "b")], [(3, "c"), (4, "d")]])");
  asInSpark("narrow-11", failure([&] { return ints(4, 2).zip(ints(4, 3)).collect(); }),
            "InvalidArgument: zip at FILE:N: the RDDs must have the same number of partitions, not 2 and 3");
  asInSpark("narrow-12", failure([&] { return ints(4, 2).zip(ints(5, 2)).collect(); }),
            "JobFailed <- InvalidArgument: zip at FILE:N: the RDDs must have the same number of elements in "
            "each partition, and differ in partition 1");
}

TEST_F(NarrowCases, ZipPartitionsTakesUpToFourInputs) {
  const auto sizes = [](auto a, auto b) { return std::array{std::pair{sizeOf(a), sizeOf(b)}}; };
  asInSpark("narrow-13", parts(ints(4, 2).zipPartitions(ints(7, 2), sizes)), "[[(2, 3)], [(2, 4)]]");

  const auto total = [](auto a, auto b, auto c) { return std::array{sumOf(a) + sumOf(b) + sumOf(c)}; };
  const auto chain = [](auto a, auto b, auto c, auto d, auto& emit) {
    for (const auto& part : {a, b, c, d}) {
      for (const int x : part) emit(x);
    }
  };
  asInSpark("narrow-14",
            {ints(2, 2).zipPartitions(ints(4, 2), ints(6, 2), total).collect(),
             ints(2, 2).zipPartitions<int>(ints(2, 2), ints(2, 2), none(2), chain).collect()},
            "([10, 24], [1, 1, 1, 2, 2, 2])");
}

TEST_F(NarrowCases, NumberingIsLazy) {
  asInSpark("narrow-16", parts(ints(9, 4).filter([](int x) { return x < 3 || x > 5; }).zipWithIndex()),
            "[[(1, 0), (2, 1)], [], [(6, 2)], [(7, 3), (8, 4), (9, 5)]]");
  asInSpark("narrow-17", parts(ints(7, 3).zipWithUniqueId()),
            "[[(1, 0), (2, 3)], [(3, 1), (4, 4)], [(5, 2), (6, 5), (7, 8)]]");
  unlikeSpark(
      "narrow-18",
      {tasks([&] { return ints(9, 4).zipWithIndex(); }), tasks([&] { return ints(9, 1).zipWithIndex(); }),
       tasks([&] { return ints(9, 4).zipWithUniqueId(); })},
      "([], [], [])");
}

TEST_F(NarrowCases, PipeRunsAProgramForEachPartition) {
  asInSpark("narrow-19", parts(of<std::string>({"ab", "cd", "ef"}, 2).pipe("tr a-z A-Z")),
            R"([["AB"], ["CD", "EF"]])");
  asInSpark("narrow-20",
            {parts(ints(2, 3).pipe({"wc", "-l"})),
             ints(1, 1).pipe({"sh", "-c", "cat; echo $TAG"}, {.environment = {{"TAG", "t"}}}).collect()},
            R"(([["0"], ["1"], ["1"]], ["1", "t"]))");
  asInSpark("narrow-21", failure([&] { return ints(2, 1).pipe({"sh", "-c", "cat; exit 3"}).collect(); }),
            "JobFailed <- Error: 'sh -c cat; exit 3' exited with status 3");
}

TEST_F(CoalesceCases, NeighboursAreJoined) {
  asInSpark("coalesce-01", parts(ints(10, 10).coalesce(3)), "[[1, 2, 3], [4, 5, 6], [7, 8, 9, 10]]");
  asInSpark("coalesce-02", {parts(ints(7, 7).coalesce(4)), parts(ints(5, 5).coalesce(2))},
            "([[1], [2, 3], [4, 5], [6, 7]], [[1, 2], [3, 4, 5]])");
  asInSpark("coalesce-03", parts(ints(4, 2).coalesce(5)), "[[1, 2], [3, 4]]");
  asInSpark("coalesce-04", parts(ints(8, 4).filter([](int x) { return x > 4; }).coalesce(2)),
            "[[], [5, 6, 7, 8]]");
  asInSpark(
      "coalesce-05", failure([&] { return ints(4, 2).coalesce(0); }),
      "InvalidArgument: coalesce at FILE:N: the number of partitions must be from 1 to 10000000, not 0");
  asInSpark("coalesce-09", tasks([&] { return ints(8, 8).map(std::negate{}).coalesce(2).count(); }), "[2]");
}

TEST_F(CoalesceCases, RepartitionDealsEvenly) {
  const auto empty = sc.emptyRDD<int>();
  asInSpark("coalesce-06",
            {shape(ints(4, 2).coalesce(5, true)), ints(4, 2).repartition(2).getNumShuffles(),
             shape(empty.coalesce(2)), parts(empty.repartition(2))},
            "((5, None), 1, (0, None), [[], []])");
  asInSpark("coalesce-07", unordered(ints(6, 2).repartition(4).collect()), "[1, 2, 3, 4, 5, 6]");
  std::vector<std::size_t> sizes;
  for (const auto& part : parts(ints(10, 1).repartition(4))) sizes.push_back(part.size());
  asInSpark("coalesce-08", unordered(sizes), "[2, 2, 3, 3]");
}

TEST_F(SetCases, OnlySubtractKeepsDuplicates) {
  asInSpark("set-01", unordered(of<int>({3, 1, 3, 2, 1, 3}, 3).distinct().collect()), "[1, 2, 3]");
  asInSpark("set-02", unordered(of<int>({1, 1, 2, 3}, 2).intersection(of<int>({1, 1, 3, 4}, 3)).collect()),
            "[1, 3]");
  asInSpark("set-03", unordered(of<int>({1, 1, 2, 2, 3}, 2).subtract(of<int>({2, 9}, 3)).collect()),
            "[1, 1, 3]");
  asInSpark("set-04", unordered(ints(7, 3).groupBy([](int x) { return x % 3; }).collect()),
            "[(0, [3, 6]), (1, [1, 4, 7]), (2, [2, 5])]");
}

TEST_F(SetCases, ThereIsOneZeroAndOneNaN) {
  unlikeSpark(
      "set-05",
      list({of<double>({0.0, -0.0}, 1).distinct(1).count(), of<double>({0.0, -0.0}, 2).distinct(1).count()}),
      "[1, 1]");
  asInSpark("set-06", unordered(of<double>({kNaN, kNaN, 1.0}, 2).distinct(1).collect()), "[1.0, NaN]");
}

TEST_F(SampleCases, SampleChecksItsFractionAndIsRepeatable) {
  const auto five = ints(5, 2);
  asInSpark("sample-01",
            {five.sample(false, 0.0, 1).collect(), five.sample(false, 1.0, 1).collect(),
             five.sample(true, 0.0, 1).collect()},
            "([], [1, 2, 3, 4, 5], [])");
  asInSpark(
      "sample-02",
      {attempt([&] { return five.sample(false, 1.5); }), attempt([&] { return five.sample(true, -0.1); })},
      "(throws InvalidArgument, throws InvalidArgument)");
  const auto unseeded = ints(1000, 4).sample(false, 0.3);
  const auto first = unseeded.collect();
  asInSpark("sample-03", unseeded.collect() == first, "true");
}

TEST_F(SampleCases, TakeSampleGivesTheNumberAskedFor) {
  const auto five = ints(5, 2);
  const auto seven = ints(50, 2).takeSample(false, 7, 1);
  asInSpark("sample-04",
            {sorted(five.takeSample(false, 9, 1)), five.takeSample(true, 9, 1).size(),
             std::set(seven.begin(), seven.end()).size(), none(2).takeSample(true, 3, 1),
             attempt([&] { return five.takeSample(false, -1); })},
            "([1, 2, 3, 4, 5], 9, 7, [], throws InvalidArgument)");
}

TEST_F(SampleCases, RandomSplitLosesNothing) {
  const auto all = ints(100, 3);
  const auto splits = all.randomSplit({3.0, 0.0, 1.0}, 7);
  asInSpark("sample-05",
            {list({splits.at(0).getNumPartitions(), splits.at(1).getNumPartitions(),
                   splits.at(2).getNumPartitions()}),
             splits[1].count(), sorted(sc.unionWith(splits).collect()) == all.collect()},
            "([3, 3, 3], 0, true)");
  asInSpark("sample-06", {attempt([&] { return all.randomSplit({0.0, 0.0}).size(); }), attempt([&] {
                            return all.randomSplit({2.0, -1.0}).size();
                          })},
            "(throws InvalidArgument, throws InvalidArgument)");
}

TEST_F(SampleCases, EachKeyHasItsFraction) {
  asInSpark("sample-07", kv().sampleByKey(false, {{"a", 1.0}, {"b", 0.0}, {"c", 1.0}}, 1).collect(),
            R"([("a", 1), ("a", 3), ("c", 4), ("a", 6)])");
  asInSpark("sample-08",
            failure([&] { return kv().sampleByKey(false, {{"a", 1.0}, {"b", 1.0}}, 1).collect(); }),
            "JobFailed <- InvalidArgument: sampleByKey at FILE:N: the fractions lack the key c");
  const auto byParity = ints(100, 4).keyBy([](int x) { return x % 2; });
  asInSpark("sample-09", byParity.sampleByKeyExact(false, {{0, 0.1}, {1, 0.25}}, 1).countByKey(),
            "{0: 5, 1: 13}");
}

}  // namespace
}  // namespace tindra::test
