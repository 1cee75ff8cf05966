// Key-value operators, partitioners and sorting.

#include <array>
#include <set>

#include "spark/cases.hpp"

namespace tindra::test {
namespace {

using Named = std::pair<int, std::string>;

constexpr std::plus<> kPlus;
constexpr std::identity kItself;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct PairCases : Cases {
  [[nodiscard]] Rdd<Named> left() const { return of<Named>({{1, "a"}, {2, "b"}, {2, "c"}, {3, "d"}}, 2); }
  [[nodiscard]] Rdd<Named> right() const { return of<Named>({{2, "x"}, {2, "y"}, {3, "z"}, {4, "w"}}, 3); }
};
using PlaceCases = PairCases;
using SortCases = PairCases;
using ShapeCases = PairCases;

HashPartitioner hash(int count) {
  return HashPartitioner{count};
}

/// Sends the key `k` to the partition `place(k)`.
class ByKey : public KeyPartitioner<int> {
 public:
  ByKey(std::size_t count, int (*place)(int)) : count_(count), place_(place) {}
  [[nodiscard]] std::size_t numPartitions() const override { return count_; }
  [[nodiscard]] std::size_t getPartition(const int& key) const override {
    return static_cast<std::size_t>(place_(key));
  }

 private:
  std::size_t count_;
  int (*place_)(int);
};

Shown partitioners(std::initializer_list<RddBase> rdds) {
  std::vector<PartitionerPtr> all;
  for (const RddBase& rdd : rdds) all.push_back(rdd.partitioner());
  return all;
}

int valueOf(const std::pair<std::string, int>& pair) {
  return pair.second;
}

TEST_F(PairCases, KeysAndValuesNeedNoShuffle) {
  asInSpark(
      "pair-01",
      {kv().keys().collect(), kv().values().collect(), parts(kv().mapValues([](int v) { return v * 2; }))},
      R"((["a", "b", "a", "c", "b", "a"], [1, 2, 3, 4, 5, 6], [[("a", 2), ("b", 4)], [("a", 6), )"
      R"(("c", 8)], [("b", 10), ("a", 12)]]))");
  const auto onceAndTwice = [](const std::string& v) {
    return v == "b" ? std::vector<std::string>{} : std::vector{v, v + v};
  };
  asInSpark("pair-02", left().flatMapValues(onceAndTwice).collect(),
            R"([(1, "a"), (1, "aa"), (2, "c"), (2, "cc"), (3, "d"), (3, "dd")])");
}

TEST_F(PairCases, ValuesAreMergedByKey) {
  asInSpark("pair-03", unordered(kv().reduceByKey(kPlus).collect()), R"([("a", 10), ("b", 7), ("c", 4)])");
  asInSpark("pair-04", unordered(kv().groupByKey().collect()),
            R"([("a", [1, 3, 6]), ("b", [2, 5]), ("c", [4])])");
  asInSpark("pair-05", unordered(kv().foldByKey(100, kPlus).collect()),
            R"([("a", 310), ("b", 207), ("c", 104)])");
  asInSpark("pair-06", unordered(kv().partitionBy(hash(2)).foldByKey(100, kPlus).collect()),
            R"([("a", 110), ("b", 107), ("c", 104)])");
  const auto tally = [](IntPair a, int v) { return IntPair{a.first + v, a.second + 1}; };
  const auto addUp = [](IntPair a, IntPair b) { return IntPair{a.first + b.first, a.second + b.second}; };
  asInSpark("pair-07", unordered(kv().aggregateByKey(IntPair{0, 0}, tally, addUp).collect()),
            R"([("a", (10, 3)), ("b", (7, 2)), ("c", (4, 1))])");
  asInSpark("pair-11", unordered(kv().countApproxDistinctByKey().collect()),
            R"([("a", 3), ("b", 2), ("c", 1)])");
  asInSpark("pair-23", sc.emptyRDD<IntPair>().reduceByKey(kPlus).collect(), "[]");
}

TEST_F(PairCases, CombineByKeyCallsEachFunctionOnItsSideOfTheShuffle) {
  const auto traced = [&](const CombineOptions& options) {
    const auto create = [](int v) { return "c" + std::to_string(v); };
    const auto add = [](const std::string& c, int v) { return c + "+v" + std::to_string(v); };
    const auto merge = [](const std::string& a, const std::string& b) { return "(" + a + "|" + b + ")"; };
    return unordered(kv().coalesce(2).combineByKey(create, add, merge, options).collect());
  };
  asInSpark("pair-08", traced({}), R"x([("a", "(c1|c3+v6)"), ("b", "(c2|c5)"), ("c", "c4")])x");
  asInSpark("pair-09", traced({.partitioning = hash(2), .mapSideCombine = false}),
            R"([("a", "c1+v3+v6"), ("b", "c2+v5"), ("c", "c4")])");
}

TEST_F(PairCases, ActionsByKey) {
  asInSpark("pair-10", {kv().reduceByKeyLocally(kPlus), kv().countByKey(), kv().collectAsMap()},
            R"(({"a": 10, "b": 7, "c": 4}, {"a": 3, "b": 2, "c": 1}, {"a": 6, "b": 5, "c": 4}))");
  asInSpark("pair-12", {kv().lookup("a"), kv().lookup("zz")}, "([1, 3, 6], [])");
  const auto placed = kv().partitionBy(hash(4));
  placed.count();
  asInSpark("pair-13", {tasks([&] { return kv().lookup("a"); }), tasks([&] { return placed.lookup("a"); })},
            "([3], [1])");
}

TEST_F(PairCases, Joins) {
  asInSpark("pair-14", unordered(left().join(right()).collect()),
            R"([(2, ("b", "x")), (2, ("b", "y")), (2, ("c", "x")), (2, ("c", "y")), (3, ("d", "z"))])");
  asInSpark("pair-15", unordered(left().leftOuterJoin(right()).collect()),
            R"([(1, ("a", None)), (2, ("b", Some("x"))), (2, ("b", Some("y"))), (2, ("c", Some("x"))), )"
            R"((2, ("c", Some("y"))), (3, ("d", Some("z")))])");
  asInSpark("pair-16", unordered(left().rightOuterJoin(right()).collect()),
            R"([(2, (Some("b"), "x")), (2, (Some("b"), "y")), (2, (Some("c"), "x")), (2, (Some("c"), )"
            R"("y")), (3, (Some("d"), "z")), (4, (None, "w"))])");
  asInSpark("pair-17", unordered(left().fullOuterJoin(right()).collect()),
            R"([(1, (Some("a"), None)), (2, (Some("b"), Some("x"))), (2, (Some("b"), Some("y"))), (2, )"
            R"((Some("c"), Some("x"))), (2, (Some("c"), Some("y"))), (3, (Some("d"), Some("z"))), (4, )"
            R"((None, Some("w")))])");
  asInSpark("pair-21", unordered(left().subtractByKey(keyed(1, 3)).collect()),
            R"([(2, "b"), (2, "c"), (3, "d")])");
  asInSpark("pair-22", unordered(left().leftOuterJoin(sc.emptyRDD<Named>()).collect()),
            R"([(1, ("a", None)), (2, ("b", None)), (2, ("c", None)), (3, ("d", None))])");
}

TEST_F(PairCases, CogroupTakesUpToFourInputs) {
  asInSpark("pair-18", unordered(left().cogroup(right()).collect()),
            R"([(1, (["a"], [])), (2, (["b", "c"], ["x", "y"])), (3, (["d"], ["z"])), (4, ([], ["w"]))])");
  asInSpark("pair-19", unordered(left().cogroup(right(), keyed(2, 1)).collect()),
            R"([(1, (["a"], [], [10])), (2, (["b", "c"], ["x", "y"], [20])), (3, (["d"], ["z"], [])), )"
            R"((4, ([], ["w"], []))])");
  asInSpark("pair-20", unordered(left().groupWith(right(), keyed(1, 1), sc.emptyRDD<IntPair>()).collect()),
            R"([(1, (["a"], [], [10], [])), (2, (["b", "c"], ["x", "y"], [], [])), (3, (["d"], ["z"], )"
            R"([], [])), (4, ([], ["w"], [], []))])");
}

TEST_F(PairCases, OptionalsAndVectorsAreKeys) {
  const auto optionals =
      of<std::pair<std::optional<std::string>, int>>({{std::nullopt, 1}, {"a", 2}, {std::nullopt, 3}}, 2);
  unlikeSpark("pair-24", unordered(optionals.reduceByKey(kPlus).collect()), R"([(None, 4), (Some("a"), 2)])");
  const auto vectors = of<std::pair<std::vector<int>, int>>({{{1}, 1}, {{1}, 2}}, 2);
  unlikeSpark("pair-25", vectors.reduceByKey(kPlus).collect(), "[([1], 3)]");
}

TEST_F(PlaceCases, KeysGoWhereTheHashPartitionerSays) {
  const std::vector keys{-4, -3, -2, -1, 0, 1, 2, 3, 4};
  std::vector<std::vector<int>> expected(3);
  for (const int key : keys) expected.at(hash(3).getPartition(key)).push_back(key);
  unlikeSpark("place-01", parts(of(keys, 3).keyBy(kItself).partitionBy(hash(3)).keys()),
              Shown(expected).text);
}

TEST_F(PlaceCases, HashesAreNotThoseOfTheJvm) {
  const auto placeOf = [](const auto& key) { return hash(5).getPartition(key); };
  const auto isPlacedAsItsView = [&](const std::string& key) {
    return placeOf(key) == placeOf(std::string_view{key});
  };
  unlikeSpark(
      "place-02",
      std::ranges::all_of(std::array{"", "a", "b", "spark", "hello world", "일요일"}, isPlacedAsItsView),
      "true");

  // The JVM puts all of these into partition 0.
  std::set<std::size_t> used;
  for (std::int64_t key = 0; key < 500; key += 5) used.insert(placeOf(key));
  unlikeSpark("place-03", used, "[0, 1, 2, 3, 4]");
}

TEST_F(PlaceCases, AUsersPartitionerDecides) {
  asInSpark("place-04", parts(keyed(6, 2).partitionBy(ByKey{3, [](int k) { return k > 4 ? 0 : 2; }}).keys()),
            "[[5, 6], [], [1, 2, 3, 4]]");
  const ByKey outOfRange{2, [](int k) { return k; }};
  asInSpark("place-05", failure([&] { return keyed(3, 1).partitionBy(outOfRange).collect(); }),
            "JobFailed <- InvalidArgument: the partitioner Custom(2) gave partition 2, but has only 2");
}

TEST_F(PlaceCases, ZeroPartitionsAreRejected) {
  unlikeSpark(
      "place-06",
      {attempt([] { return hash(-1).numPartitions(); }), attempt([&] { return kv().reduceByKey(kPlus, 0); })},
      "(throws InvalidArgument, throws InvalidArgument)");
}

TEST_F(SortCases, EqualKeysKeepTheirOrder) {
  asInSpark("sort-01", {kv().sortByKey().collect(), kv().sortByKey(false).collect()},
            R"(([("a", 1), ("a", 3), ("a", 6), ("b", 2), ("b", 5), ("c", 4)], [("c", 4), ("b", 2), )"
            R"(("b", 5), ("a", 1), ("a", 3), ("a", 6)]))");
  const auto length = [](const std::string& word) { return static_cast<int>(word.size()); };
  asInSpark("sort-02",
            of<std::string>({"pear", "fig", "apple", "Kiwi"}, 2).sortBy(length, false, 1).collect(),
            R"(["apple", "pear", "Kiwi", "fig"])");
}

TEST_F(SortCases, ASortIsLazyAndHasThePartitionsAskedFor) {
  asInSpark("sort-03", parts(of<int>({7, 3, 9, 1, 10, 5, 8, 2, 6, 4}, 2).sortBy(kItself, true, 3)),
            "[[1, 2, 3, 4], [5, 6, 7], [8, 9, 10]]");
  unlikeSpark("sort-04",
              {parts(ints(3, 2).sortBy(kItself, true, 8)), parts(ints(6, 3).sortBy([](int) { return 0; })),
               parts(none(3).sortBy(kItself))},
              "([[1], [], [2], [], [], [3], [], []], [[1, 2, 3, 4, 5, 6], [], []], [[], [], []])");
  unlikeSpark(
      "sort-05",
      {tasks([&] { return keyed(9, 3).sortByKey(); }), tasks([&] { return keyed(9, 3).sortByKey(true, 1); })},
      "([], [])");
}

TEST_F(SortCases, NaturalOrder) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  asInSpark("sort-06", of<double>({1.0, nan, -0.0, -kInfinity, 0.0, kInfinity}, 2).sortBy(kItself).collect(),
            "[-Infinity, -0.0, 0.0, 1.0, Infinity, NaN]");
  unlikeSpark("sort-06", of<double>({0.0, -0.0, 0.0}, 2).sortBy(kItself).collect(), "[0.0, -0.0, 0.0]");
  asInSpark("sort-07",
            of<std::string>({"b", "B", "", "é", "a", "가", "10", "9"}, 3).sortBy(kItself).collect(),
            R"(["", "10", "9", "B", "a", "b", "é", "가"])");
}

TEST_F(SortCases, SortingWithinPartitions) {
  // The JVM's hash of an integer is the integer.
  const ByKey asOnTheJvm{2, [](int k) { return k % 2; }};
  asInSpark("sort-08",
            parts(of<int>({5, 2, 8, 1, 4, 7}, 2)
                      .keyBy(kItself)
                      .repartitionAndSortWithinPartitions(asOnTheJvm)
                      .keys()),
            "[[2, 4, 8], [1, 5, 7]]");
}

TEST_F(SortCases, FilterByRangeKeepsThePartitions) {
  unlikeSpark(
      "sort-09",
      {parts(keyed(12, 3).filterByRange(4, 6).keys()),
       parts(keyed(12, 4).sortByKey().filterByRange(4, 7).keys()), keyed(12, 3).filterByRange(6, 4).count()},
      "([[4], [5, 6], []], [[], [4, 5, 6], [7], []], 0)");

  const auto seen = sc.longAccumulator();
  const auto watched = keyed(12, 4).sortByKey().filter([seen](IntPair) {
    seen.add(1);
    return true;
  });
  EXPECT_EQ(watched.filterByRange(4, 7).count(), 4U);
  EXPECT_EQ(seen.value(), 6) << "partitions outside the range are not computed";
}

TEST_F(ShapeCases, ShufflesChooseTheirPartitions) {
  const auto r = kv();
  asInSpark(
      "shape-01",
      shapes({r.reduceByKey(kPlus), r.groupByKey(), r.foldByKey(0, kPlus), r.aggregateByKey(0, kPlus, kPlus),
              r.groupBy(&valueOf), r.sortByKey(), r.sortBy(&valueOf), r.distinct()}),
      "[(3, Some(Hash(3))), (3, Some(Hash(3))), (3, Some(Hash(3))), (3, Some(Hash(3))), (3, Some(Hash(3))), "
      "(3, Some(Range(3))), (3, None), (3, None)]");
  const auto a = left();
  const auto b = right();
  asInSpark("shape-02",
            shapes({r.reduceByKey(kPlus, 5), r.groupByKey(5), r.foldByKey(0, kPlus, 5),
                    r.aggregateByKey(0, kPlus, kPlus, 5), r.distinct(5), a.join(b, 5), a.cogroup(b, 5),
                    a.subtractByKey(b, 5)}),
            "[(5, Some(Hash(5))), (5, Some(Hash(5))), (5, Some(Hash(5))), (5, Some(Hash(5))), (5, None), (5, "
            "Some(Hash(5))), (5, Some(Hash(5))), (5, Some(Hash(5)))]");
  asInSpark("shape-03",
            shapes({a.join(b), a.leftOuterJoin(b), a.rightOuterJoin(b), a.fullOuterJoin(b), a.cogroup(b),
                    a.intersection(b), a.subtract(b), a.subtractByKey(b), a.unionWith(b), a.cartesian(b)}),
            "[(3, Some(Hash(3))), (3, Some(Hash(3))), (3, Some(Hash(3))), (3, Some(Hash(3))), (3, "
            "Some(Hash(3))), (3, None), (2, None), (2, Some(Hash(2))), (5, None), (6, None)]");
}

TEST_F(ShapeCases, TheDefaultParallelismCountsOnceItIsSet) {
  restart("local[4]", Conf{}.set("spark.default.parallelism", "7"));
  asInSpark("shape-04",
            shapes({ints(3, {}), kv().reduceByKey(kPlus), left().join(right()), kv().distinct(),
                    kv().sortByKey(), left().subtract(right()), kv().partitionBy(hash(2)).groupByKey()}),
            "[(7, None), (7, Some(Hash(7))), (7, Some(Hash(7))), (3, None), (3, Some(Range(3))), (2, None), "
            "(2, Some(Hash(2)))]");
}

TEST_F(ShapeCases, OnlyOperatorsThatKeepKeysKeepThePartitioner) {
  const auto p = keyed(6, 2).partitionBy(hash(3));
  const auto alone = [](auto x) { return std::array{x}; };
  asInSpark("shape-05",
            partitioners({p.mapValues(std::negate{}), p.flatMapValues(alone),
                          p.filter([](IntPair) { return true; }), p.sample(false, 0.5),
                          p.mapPartitions(kItself, {.preservesPartitioning = true}), p.distinct(),
                          p.sampleByKey(false, {{1, 1.0}})}),
            "[Some(Hash(3)), Some(Hash(3)), Some(Hash(3)), Some(Hash(3)), Some(Hash(3)), Some(Hash(3)), "
            "Some(Hash(3))]");
  asInSpark("shape-06",
            partitioners({p.map(kItself), p.flatMap(alone), p.mapPartitions(kItself), p.keys(), p.glom(),
                          p.coalesce(3), p.repartition(3), p.zipWithIndex(), p.zip(p)}),
            "[None, None, None, None, None, None, None, None, None]");
  asInSpark("shape-07",
            {p.partitionBy(hash(3)).id() == p.id(), p.reduceByKey(kPlus).getNumShuffles(),
             p.reduceByKey(kPlus, 4).getNumShuffles(), p.map(kItself).reduceByKey(kPlus).getNumShuffles(),
             p.distinct().getNumShuffles()},
            "(true, 1, 2, 2, 1)");
}

TEST_F(ShapeCases, JoinsReuseAPartitioner) {
  const auto a = left().partitionBy(hash(3));
  const auto b = right().partitionBy(hash(3));
  a.count();
  b.count();
  asInSpark(
      "shape-08",
      {a.join(b).getNumShuffles(), tasks([&] { return a.join(b).count(); }),
       tasks([&] { return a.join(right()).count(); }), tasks([&] { return left().join(right()).count(); })},
      "(2, [3], [6], [8])");

  const auto two = left().partitionBy(hash(2));
  asInSpark("shape-09",
            {shape(two.join(right().partitionBy(hash(5)))), shape(two.join(of<Named>({}, 19))),
             shape(two.join(of<Named>({}, 21))), shape(of<Named>({}, 3).sortByKey().join(left()))},
            "((5, Some(Hash(5))), (2, Some(Hash(2))), (21, Some(Hash(21))), (3, Some(Range(3))))");
}

TEST_F(ShapeCases, UnionAlwaysAppends) {
  const auto a = keyed(4, 1).partitionBy(ByKey{2, [](int k) { return k % 2; }});
  const auto both = a.unionWith(a.mapValues(std::negate{}));
  unlikeSpark("shape-10",
              {shape(both), parts(both.values()), shape(a.unionWith(keyed(4, 1).partitionBy(hash(3))))},
              "((4, None), [[20, 40], [10, 30], [-20, -40], [-10, -30]], (5, None))");
}

TEST_F(ShapeCases, ARangePartitionerEqualsOnlyItself) {
  const auto rangesOf = [&](bool ascending) { return keyed(9, 3).sortByKey(ascending).partitioner(); };
  const PartitionerPtr ranges = rangesOf(true);
  unlikeSpark("shape-11",
              {hash(3).equals(hash(3)), hash(3).equals(hash(4)), ranges->equals(*rangesOf(true)),
               ranges->equals(*rangesOf(false)), ranges->equals(*ranges)},
              "(true, false, false, false, true)");
}

TEST_F(ShapeCases, Dependencies) {
  const auto namesOf = [](const RddBase& rdd) {
    const std::map<DependencyKind, std::string> spark{{DependencyKind::oneToOne, "OneToOneDependency"},
                                                      {DependencyKind::range, "RangeDependency"},
                                                      {DependencyKind::shuffle, "ShuffleDependency"}};
    std::vector<std::string> names;
    for (const DependencyKind kind : rdd.dependencies()) names.push_back(spark.at(kind));
    return names;
  };
  const auto r = kv();
  asInSpark("shape-12",
            list({namesOf(r), namesOf(r.keys()), namesOf(r.unionWith(r)), namesOf(r.groupByKey())}),
            R"([[], ["OneToOneDependency"], ["RangeDependency", "RangeDependency"], )"
            R"(["ShuffleDependency"]])");
}

}  // namespace
}  // namespace tindra::test
