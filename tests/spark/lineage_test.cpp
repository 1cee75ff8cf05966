// Lineage dumps, and the jobs, stages and tasks of a first and a second count, against Spark's.

#include <gmock/gmock.h>

#include <array>

#include "spark/cases.hpp"

namespace tindra::test {
namespace {

constexpr std::plus<> kPlus;
constexpr std::identity kItself;

int plusOne(int x) {
  return x + 1;
}

struct LineageCases : Cases {
  /// The pairs (x % 4, x) for x from 1 to 12.
  [[nodiscard]] Rdd<IntPair> pairs(int slices) const {
    std::vector<IntPair> all;
    for (int x = 1; x <= 12; ++x) all.emplace_back(x % 4, x);
    return of(std::move(all), slices);
  }

  [[nodiscard]] std::string wordsFile() const {
    return root.write("words.txt", "to be or\nnot to be\nthat is it.\n\n");
  }

  /// The dump, then what two counts run. The dump is repeated if the first count changes it.
  template <typename T>
  std::string story(const Rdd<T>& rdd) const {
    EXPECT_EQ(sc.metrics().jobsRun, 0U) << "building a lineage runs nothing";
    const auto dump = [&] { return rdd.toDebugString({.stable = true}) + "\n"; };
    const auto count = [&](std::string_view which) {
      const Metrics before = sc.metrics();
      rdd.count();
      const Metrics after = sc.metrics();
      return fmt::format("{} count: jobs={} stages={} skipped={} tasks={}\n", which,
                         after.jobsRun - before.jobsRun, after.stagesRun - before.stagesRun,
                         after.stagesSkipped - before.stagesSkipped, after.tasksRun - before.tasksRun);
    };
    const std::string original = dump();
    std::string text = "\n" + original + count("first");
    if (dump() != original) text += dump();
    return text + count("second");
  }
};

TEST_F(LineageCases, NarrowChain) {
  const auto evens = ints(10, 3).map(&plusOne).filter([](int x) { return x % 2 == 0; });
  EXPECT_EQ(story(evens.flatMap([](int x) { return std::array{x, x}; })), R"(
(3) MapPartitionsRDD[3] at flatMap
 |  MapPartitionsRDD[2] at filter
 |  MapPartitionsRDD[1] at map
 |  ParallelCollectionRDD[0] at parallelize
first count: jobs=1 stages=1 skipped=0 tasks=3
second count: jobs=1 stages=1 skipped=0 tasks=3
)");
}

TEST_F(LineageCases, WordCount) {
  const auto counts = sc.textFile(wordsFile())
                          .flatMap([](std::string_view line) { return split(line, ' '); })
                          .map([](std::string_view word) { return std::pair{word, 1}; })
                          .reduceByKey(kPlus);
  EXPECT_EQ(story(counts), R"(
(2) ShuffledRDD[4] at reduceByKey
 +-(2) MapPartitionsRDD[3] at map
    |  MapPartitionsRDD[2] at flatMap
    |  words.txt MapPartitionsRDD[1] at textFile
    |  words.txt HadoopRDD[0] at textFile
first count: jobs=1 stages=2 skipped=0 tasks=4
second count: jobs=1 stages=1 skipped=1 tasks=2
)");
}

TEST_F(LineageCases, TwoShufflesInARow) {
  const auto swapped =
      pairs(4).reduceByKey(kPlus, 3).map([](IntPair p) { return IntPair{p.second, p.first}; });
  EXPECT_EQ(story(swapped.groupByKey(12).mapValues(&Group<int>::size)), R"(
(12) MapPartitionsRDD[4] at mapValues
 |   ShuffledRDD[3] at groupByKey
 +-(3) MapPartitionsRDD[2] at map
    |  ShuffledRDD[1] at reduceByKey
    +-(4) ParallelCollectionRDD[0] at parallelize
first count: jobs=1 stages=3 skipped=0 tasks=19
second count: jobs=1 stages=1 skipped=2 tasks=12
)");
}

TEST_F(LineageCases, Join) {
  const auto first = pairs(2);
  EXPECT_EQ(story(first.join(pairs(3))), R"(
(3) MapPartitionsRDD[4] at join
 |  MapPartitionsRDD[3] at join
 |  CoGroupedRDD[2] at join
 +-(2) ParallelCollectionRDD[0] at parallelize
 +-(3) ParallelCollectionRDD[1] at parallelize
first count: jobs=1 stages=3 skipped=0 tasks=8
second count: jobs=1 stages=1 skipped=2 tasks=3
)");
}

TEST_F(LineageCases, JoinOfCoPartitionedInputs) {
  const HashPartitioner partitioner{3};
  const auto first = pairs(2).partitionBy(partitioner);
  EXPECT_EQ(story(first.join(pairs(4).reduceByKey(kPlus, partitioner))), R"(
(3) MapPartitionsRDD[6] at join
 |  MapPartitionsRDD[5] at join
 |  CoGroupedRDD[4] at join
 |  ShuffledRDD[1] at partitionBy
 +-(2) ParallelCollectionRDD[0] at parallelize
 |  ShuffledRDD[3] at reduceByKey
 +-(4) ParallelCollectionRDD[2] at parallelize
first count: jobs=1 stages=3 skipped=0 tasks=9
second count: jobs=1 stages=1 skipped=2 tasks=3
)");
}

TEST_F(LineageCases, CogroupOfThreeOneAlreadyPartitioned) {
  const auto first = pairs(2);
  const auto second = pairs(3).partitionBy(HashPartitioner{4});
  const auto third = pairs(1).mapValues(&plusOne);
  EXPECT_EQ(story(first.cogroup(second, third)), R"(
(4) MapPartitionsRDD[6] at cogroup
 |  CoGroupedRDD[5] at cogroup
 +-(2) ParallelCollectionRDD[0] at parallelize
 |  ShuffledRDD[2] at partitionBy
 +-(3) ParallelCollectionRDD[1] at parallelize
 +-(1) MapPartitionsRDD[4] at mapValues
    |  ParallelCollectionRDD[3] at parallelize
first count: jobs=1 stages=4 skipped=0 tasks=10
second count: jobs=1 stages=1 skipped=3 tasks=4
)");
}

TEST_F(LineageCases, Union) {
  EXPECT_EQ(story(pairs(2).unionWith(pairs(3).reduceByKey(kPlus)).unionWith(pairs(1))), R"(
(6) UnionRDD[5] at union
 |  UnionRDD[3] at union
 |  ParallelCollectionRDD[0] at parallelize
 |  ShuffledRDD[2] at reduceByKey
 +-(3) ParallelCollectionRDD[1] at parallelize
 |  ParallelCollectionRDD[4] at parallelize
first count: jobs=1 stages=2 skipped=0 tasks=9
second count: jobs=1 stages=1 skipped=1 tasks=6
)");
}

TEST_F(LineageCases, Diamond) {
  const auto top = pairs(2).reduceByKey(kPlus);
  const auto both = top.map(kItself).join(top.filter([](IntPair p) { return p.second > 15; }).map(kItself));
  EXPECT_EQ(story(both), R"(
(2) MapPartitionsRDD[7] at join
 |  MapPartitionsRDD[6] at join
 |  CoGroupedRDD[5] at join
 +-(2) MapPartitionsRDD[2] at map
 |  |  ShuffledRDD[1] at reduceByKey
 |  +-(2) ParallelCollectionRDD[0] at parallelize
 +-(2) MapPartitionsRDD[4] at map
    |  MapPartitionsRDD[3] at filter
    |  ShuffledRDD[1] at reduceByKey
    +-(2) ParallelCollectionRDD[0] at parallelize
first count: jobs=1 stages=4 skipped=0 tasks=8
second count: jobs=1 stages=1 skipped=3 tasks=2
)");
}

// Spark samples in a job of its own while building, through two RDDs that use up ids.
TEST_F(LineageCases, SortByKey) {
  EXPECT_EQ(story(pairs(3).sortByKey()), R"(
(3) ShuffledRDD[1] at sortByKey
 +-(3) ParallelCollectionRDD[0] at parallelize
first count: jobs=1 stages=3 skipped=0 tasks=9
second count: jobs=1 stages=1 skipped=2 tasks=3
)");
}

// As above. Spark's sampling job also runs the first shuffle.
TEST_F(LineageCases, SortByAfterAShuffle) {
  EXPECT_EQ(story(pairs(3).reduceByKey(kPlus).sortBy(&IntPair::second)), R"(
(3) MapPartitionsRDD[4] at sortBy
 |  ShuffledRDD[3] at sortBy
 +-(3) MapPartitionsRDD[2] at sortBy
    |  ShuffledRDD[1] at reduceByKey
    +-(3) ParallelCollectionRDD[0] at parallelize
first count: jobs=1 stages=4 skipped=0 tasks=12
second count: jobs=1 stages=1 skipped=3 tasks=3
)");
}

TEST_F(LineageCases, Distinct) {
  EXPECT_EQ(story(sc.range(0, 10, 1, 3).distinct()), R"(
(3) MapPartitionsRDD[4] at distinct
 |  ShuffledRDD[3] at distinct
 +-(3) MapPartitionsRDD[2] at distinct
    |  MapPartitionsRDD[1] at range
    |  ParallelCollectionRDD[0] at range
first count: jobs=1 stages=2 skipped=0 tasks=6
second count: jobs=1 stages=1 skipped=1 tasks=3
)");
}

TEST_F(LineageCases, RepartitionThenCoalesce) {
  EXPECT_EQ(story(ints(10, 2).repartition(6).coalesce(3)), R"(
(3) CoalescedRDD[5] at coalesce
 |  MapPartitionsRDD[4] at repartition
 |  CoalescedRDD[3] at repartition
 |  ShuffledRDD[2] at repartition
 +-(2) MapPartitionsRDD[1] at repartition
    |  ParallelCollectionRDD[0] at parallelize
first count: jobs=1 stages=2 skipped=0 tasks=5
second count: jobs=1 stages=1 skipped=1 tasks=3
)");
}

// Spark counts five of the partitions in a job of its own while building.
TEST_F(LineageCases, CartesianAndZipWithIndex) {
  EXPECT_EQ(story(ints(4, 2).cartesian(ints(3, 3)).zipWithIndex()), R"(
(6) ZippedWithIndexRDD[3] at zipWithIndex
 |  CartesianRDD[2] at cartesian
 |  ParallelCollectionRDD[0] at parallelize
 |  ParallelCollectionRDD[1] at parallelize
first count: jobs=1 stages=2 skipped=0 tasks=11
second count: jobs=1 stages=1 skipped=1 tasks=6
)");
}

TEST_F(LineageCases, SubtractAndIntersection) {
  const auto rest = ints(9, 2).subtract(ints(3, 1));
  EXPECT_EQ(story(rest.intersection(of<int>({5, 6, 7, 8, 9, 10, 11, 12}, 3))), R"(
(3) MapPartitionsRDD[12] at intersection
 |  MapPartitionsRDD[11] at intersection
 |  MapPartitionsRDD[10] at intersection
 |  CoGroupedRDD[9] at intersection
 +-(2) MapPartitionsRDD[7] at intersection
 |  |  MapPartitionsRDD[5] at subtract
 |  |  SubtractedRDD[4] at subtract
 |  +-(2) MapPartitionsRDD[2] at subtract
 |  |  |  ParallelCollectionRDD[0] at parallelize
 |  +-(1) MapPartitionsRDD[3] at subtract
 |     |  ParallelCollectionRDD[1] at parallelize
 +-(3) MapPartitionsRDD[8] at intersection
    |  ParallelCollectionRDD[6] at parallelize
first count: jobs=1 stages=5 skipped=0 tasks=11
second count: jobs=1 stages=1 skipped=4 tasks=3
)");
}

// Spark prints the level of the last RDD on every line, here and in the next.
TEST_F(LineageCases, Cached) {
  const auto cached = pairs(2).reduceByKey(kPlus).mapValues(&plusOne).cache();
  EXPECT_EQ(story(cached), R"(
(2) MapPartitionsRDD[2] at mapValues [Memory Deserialized 1x Replicated]
 |  ShuffledRDD[1] at reduceByKey
 +-(2) ParallelCollectionRDD[0] at parallelize
first count: jobs=1 stages=2 skipped=0 tasks=4
second count: jobs=1 stages=1 skipped=1 tasks=2
)");
  EXPECT_THAT(cached.toDebugString(), testing::HasSubstr("]\n |       CachedPartitions: 2; MemorySize: "));
}

TEST_F(LineageCases, PersistedInTheMiddle) {
  const auto keys = pairs(2).map(kItself).persist(StorageLevel::DISK_ONLY).groupByKey(3).keys();
  EXPECT_EQ(story(keys), R"(
(3) MapPartitionsRDD[3] at keys
 |  ShuffledRDD[2] at groupByKey
 +-(2) MapPartitionsRDD[1] at map [Disk Serialized 1x Replicated]
    |  ParallelCollectionRDD[0] at parallelize
first count: jobs=1 stages=2 skipped=0 tasks=5
second count: jobs=1 stages=1 skipped=1 tasks=3
)");
  EXPECT_THAT(keys.toDebugString(),
              testing::HasSubstr("]\n    |      CachedPartitions: 2; MemorySize: 0.0 B; DiskSize: "));
}

// The checkpoint's job comes first, so the count reads it and has no stage to skip.
TEST_F(LineageCases, Checkpointed) {
  sc.setCheckpointDir(root / "checkpoints");
  const auto sums = pairs(2).reduceByKey(kPlus).mapValues(&plusOne).checkpoint();
  EXPECT_EQ(story(sums.filter([](IntPair p) { return p.second > 0; })), R"(
(2) MapPartitionsRDD[3] at filter
 |  MapPartitionsRDD[2] at mapValues
 |  ShuffledRDD[1] at reduceByKey
 +-(2) ParallelCollectionRDD[0] at parallelize
first count: jobs=2 stages=3 skipped=0 tasks=6
(2) MapPartitionsRDD[1] at filter
 |  MapPartitionsRDD[0] at mapValues
 |  ReliableCheckpointRDD[2] at count
second count: jobs=1 stages=1 skipped=0 tasks=2
)");
}

// Spark stores it during the count, and shows it as a storage level.
TEST_F(LineageCases, LocallyCheckpointed) {
  EXPECT_EQ(story(pairs(2).reduceByKey(kPlus).mapValues(&plusOne).localCheckpoint()), R"(
(2) MapPartitionsRDD[2] at mapValues
 |  ShuffledRDD[1] at reduceByKey
 +-(2) ParallelCollectionRDD[0] at parallelize
first count: jobs=2 stages=3 skipped=0 tasks=6
(2) MapPartitionsRDD[0] at mapValues
 |  LocalCheckpointRDD[1] at count
second count: jobs=1 stages=1 skipped=0 tasks=2
)");
}

TEST_F(LineageCases, Named) {
  const auto totals =
      sc.textFile(wordsFile())
          .setName("lines")
          .map([](std::string_view line) { return IntPair{static_cast<int>(line.size()), 1}; })
          .setName("lengths")
          .reduceByKey(kPlus)
          .setName("totals");
  EXPECT_EQ(story(totals), R"(
(2) totals ShuffledRDD[3] at reduceByKey
 +-(2) lengths MapPartitionsRDD[2] at map
    |  lines MapPartitionsRDD[1] at textFile
    |  words.txt HadoopRDD[0] at textFile
first count: jobs=1 stages=2 skipped=0 tasks=4
second count: jobs=1 stages=1 skipped=1 tasks=2
)");
}

}  // namespace
}  // namespace tindra::test
