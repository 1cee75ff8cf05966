// Storage levels, eviction and checkpoints.

#include <filesystem>

#include "support/errors.hpp"
#include "support/faults.hpp"
#include "support/temp_dir.hpp"

namespace tindra::test {
namespace {

using enum StorageLevel;

constexpr std::array kLevels{MEMORY_ONLY, MEMORY_ONLY_SER, MEMORY_AND_DISK, MEMORY_AND_DISK_SER, DISK_ONLY};

/// The numbers of a partition that takes 128 KiB when it is stored, as objects or encoded.
constexpr std::int64_t kPartitionSize = 12000;
constexpr std::size_t kBlockBytes = std::size_t{128} << 10U;

bool usesDisk(StorageLevel level) {
  return level != MEMORY_ONLY && level != MEMORY_ONLY_SER;
}

/// A fraction of the budget of `roomyConf`.
std::string fractionFor(double blocks) {
  return testing::PrintToString(blocks * kBlockBytes / (1U << 30U));
}

Conf roomFor(double blocks) {
  return roomyConf("local").set("spark.memory.fraction", fractionFor(blocks));
}

Numbers blocks(const Context& sc, int count) {
  return sc.range(0, count * kPartitionSize, 1, count);
}

StorageInfo infoOf(const RddBase& rdd) {
  return rdd.context().getPersistentRDDs().at(rdd.id());
}

/// Persists and computes `numbers`.
Numbers filled(const Numbers& numbers, StorageLevel level) {
  EXPECT_GT(numbers.persist(level).count(), 0U);
  return numbers;
}

class LevelTest : public testing::TestWithParam<StorageLevel> {};

TEST_P(LevelTest, PartitionsAreComputedOnceUntilUnpersisted) {
  const Context sc{roomyConf()};
  std::atomic<int> calls = 0;
  const Numbers stored = counting(sc.range(0, 100, 1, 4), calls).persist(GetParam());
  EXPECT_EQ(infoOf(stored).numCachedPartitions, 0U);
  EXPECT_EQ(stored.collect(), upTo(100));
  EXPECT_EQ(stored.collect(), upTo(100));
  EXPECT_EQ(calls, 100);
  const StorageInfo info = infoOf(stored);
  EXPECT_EQ(info.numCachedPartitions, 4U);
  const std::size_t indexes = sc.engine()->memory->used(detail::MemoryUse::working);
  EXPECT_EQ(info.memoryBytes + indexes, memoryUsed(sc));
  EXPECT_EQ(indexes == 0, GetParam() == MEMORY_ONLY || GetParam() == MEMORY_AND_DISK);
  EXPECT_EQ(info.memoryBytes > 0, GetParam() != DISK_ONLY);
  EXPECT_EQ(info.diskBytes > 0, GetParam() == DISK_ONLY);

  stored.unpersist();
  EXPECT_EQ(memoryUsed(sc) + diskUsed(sc), 0U);
  EXPECT_EQ(stored.getStorageLevel(), NONE);
  EXPECT_EQ(stored.collect(), upTo(100));
  EXPECT_EQ(calls, 200);
}

TEST_P(LevelTest, BlocksGoWithTheLastRddThatNeedsThem) {
  const Context sc{roomyConf()};
  std::optional<Numbers> child = filled(sc.range(0, 100, 1, 4), GetParam()).repartition(2);
  const std::size_t stored = memoryUsed(sc) + diskUsed(sc);
  EXPECT_GT(stored, 0U);
  EXPECT_EQ(child->count(), 100U);
  EXPECT_GT(memoryUsed(sc) + diskUsed(sc), stored);
  child.reset();
  EXPECT_EQ(memoryUsed(sc) + diskUsed(sc), 0U);
}

TEST_P(LevelTest, OnlyWhatDoesNotFitIsComputedAgainOrGoesToDisk) {
  const Context sc{roomFor(2.5)};
  std::atomic<int> calls = 0;
  const Numbers stored = filled(counting(blocks(sc, 4), calls), GetParam());
  EXPECT_LE(memoryUsed(sc), 5 * kBlockBytes / 2);
  EXPECT_EQ(infoOf(stored).numCachedPartitions, usesDisk(GetParam()) ? 4U : 2U);
  EXPECT_EQ(diskUsed(sc) > 0, usesDisk(GetParam()));

  std::array<bool, 4> isComputed{};
  calls = 0;
  for (std::size_t partition = 0; partition < 4; ++partition) {
    stored.handle().runJob({"read", Where::current()}, {partition},
                           [](std::size_t, const auto& computation) { detail::countElements(computation); });
    isComputed.at(partition) = calls.exchange(0) > 0;
  }
  EXPECT_THAT(isComputed, testing::ElementsAre(false, false, !usesDisk(GetParam()), !usesDisk(GetParam())));
  EXPECT_EQ(stored.collect(), upTo(4 * kPartitionSize));
}

TEST_P(LevelTest, ViewsAndHeapMemoryAreOwnedAndCounted) {
  const Context sc{roomFor(4)};
  const auto texts = sc.range(0, 800, 1, 4).map([](std::int64_t number) {
    return std::string(1000, static_cast<char>('a' + number % 26));
  });
  const std::vector<std::string> expected = texts.collect();
  const auto views = texts.map([](const std::string& text) { return std::string_view{text}; });
  const auto check = [&](const auto& rdd) {
    rdd.persist(GetParam());
    for (int action = 0; action < 2; ++action) EXPECT_TRUE(rdd.collect() == expected);
    // Two of the four partitions fit.
    if (GetParam() != DISK_ONLY) {
      EXPECT_THAT(infoOf(rdd).memoryBytes,
                  testing::AllOf(testing::Ge(200000U), testing::Le(4 * kBlockBytes)));
    }
    rdd.unpersist();
  };
  check(views);
  check(texts);
}

TEST_P(LevelTest, TheLeastRecentlyUsedBlockIsEvicted) {
  const Context sc{roomFor(2.5)};
  std::atomic<int> calls = 0;
  const Numbers oldest = filled(blocks(sc, 1), GetParam());
  const Numbers idle = filled(counting(blocks(sc, 1), calls), GetParam());
  EXPECT_EQ(oldest.count(), std::size_t{kPartitionSize});
  const Numbers newest = filled(blocks(sc, 1), GetParam());
  EXPECT_EQ(infoOf(oldest).memoryBytes > 0, GetParam() != DISK_ONLY);
  EXPECT_EQ(infoOf(newest).memoryBytes > 0, GetParam() != DISK_ONLY);
  EXPECT_EQ(infoOf(idle).memoryBytes, 0U);
  EXPECT_EQ(idle.collect(), upTo(kPartitionSize));
  EXPECT_EQ(calls, usesDisk(GetParam()) ? kPartitionSize : 2 * kPartitionSize);
}

constexpr std::array kLevelNames{"MemoryOnly", "MemoryOnlySer", "MemoryAndDisk", "MemoryAndDiskSer",
                                 "DiskOnly"};
INSTANTIATE_TEST_SUITE_P(, LevelTest, testing::ValuesIn(kLevels),
                         [](const auto& level) { return kLevelNames.at(level.index); });

TEST(EvictionTest, ABlockThatCannotBeSpilledStays) {
  const Context sc{roomFor(1.5)};
  std::atomic<int> calls = 0;
  const Numbers first = filled(counting(blocks(sc, 1), calls), MEMORY_AND_DISK);
  const Numbers second = blocks(sc, 1).persist(MEMORY_AND_DISK);
  fillDisk(sc);
  EXPECT_THAT([&] { return second.count(); }, throwsWith<JobFailed>("No space left", "spark.local.dir"));
  EXPECT_EQ(diskUsed(sc), 0U);
  EXPECT_EQ(first.collect(), upTo(kPartitionSize));
  EXPECT_EQ(calls, kPartitionSize);
  mendDisk(sc);
  EXPECT_EQ(second.collect(), upTo(kPartitionSize));
}

TEST(EvictionTest, ShufflesLeaveTheStorageFractionAlone) {
  for (const auto& [fraction, survivors] : {std::pair{"0", 0U}, std::pair{"0.5", 6U}, std::pair{"1", 12U}}) {
    const Context sc{roomFor(12.5).set("spark.memory.storageFraction", fraction)};
    const Numbers cached = filled(blocks(sc, 12), MEMORY_ONLY);
    EXPECT_EQ(blocks(sc, 16).repartition(1).count(), std::size_t{16 * kPartitionSize});
    // Shuffles spill when they come within a page, which holds two blocks, of their limit.
    EXPECT_THAT(infoOf(cached).numCachedPartitions,
                testing::AllOf(testing::Ge(survivors), testing::Le(survivors + 2)));
  }
}

TEST(EvictionTest, TheOldFractionsCapEachSide) {
  const Context sc{roomyConf("local")
                       .set("spark.storage.memoryFraction", fractionFor(2.5))
                       .set("spark.shuffle.memoryFraction", fractionFor(1.5))};
  const Numbers cached = filled(blocks(sc, 4), MEMORY_AND_DISK);
  const Numbers shuffled = blocks(sc, 4).repartition(1);
  EXPECT_EQ(shuffled.count(), std::size_t{4 * kPartitionSize});
  EXPECT_EQ(sc.engine()->memory->used(detail::MemoryUse::storage), 2 * kBlockBytes);
  EXPECT_EQ(sc.engine()->memory->used(detail::MemoryUse::shuffle), kBlockBytes);
}

TEST(EvictionTest, AnIdleShuffleMakesRoomForTheCache) {
  const Context sc{roomFor(2.5)};
  std::atomic<int> calls = 0;
  const Numbers shuffled = counting(blocks(sc, 2), calls).repartition(1);
  const std::vector<std::int64_t> expected = shuffled.collect();
  EXPECT_EQ(diskUsed(sc), 0U);
  EXPECT_EQ(infoOf(filled(blocks(sc, 2), MEMORY_ONLY)).numCachedPartitions, 2U);
  EXPECT_EQ(shuffled.collect(), expected);
  EXPECT_EQ(calls, 2 * kPartitionSize);
}

TEST(CheckpointTest, EitherKindCutsTheLineageAndFreesTheAncestors) {
  for (const bool isLocal : {false, true}) {
    const TempDir folder;
    const Context sc{spillingConf()};
    sc.setCheckpointDir(folder / "odd [name], this");
    auto calls = std::make_shared<std::atomic<int>>();
    const Numbers numbers =
        visiting(sc.range(0, 100, 1, 4), [calls](std::int64_t) { ++*calls; }).repartition(3);
    isLocal ? numbers.localCheckpoint() : numbers.checkpoint();
    EXPECT_FALSE(numbers.isCheckpointed());
    EXPECT_EQ(numbers.coalesce(1).take(1).size(), 1U);
    EXPECT_TRUE(numbers.isCheckpointed());
    EXPECT_EQ(numbers.getNumShuffles(), 0U);
    EXPECT_EQ(calls.use_count(), 1);
    EXPECT_EQ(sortedElements(numbers.unpersist()), upTo(100));
    EXPECT_EQ(*calls, 100);
    EXPECT_EQ(diskUsed(sc) > 0, isLocal);
  }
}

TEST(CheckpointTest, AnRddWithoutPartitionsCanBeCheckpointed) {
  const TempDir folder;
  const Context sc{roomyConf()};
  sc.setCheckpointDir(folder.path());
  for (const Numbers& nothing :
       {sc.emptyRDD<std::int64_t>().checkpoint(), sc.emptyRDD<std::int64_t>().localCheckpoint()}) {
    EXPECT_EQ(nothing.count(), 0U);
    EXPECT_TRUE(nothing.isCheckpointed());
  }
}

TEST(CheckpointTest, OneThatFailsIsWrittenByTheNextAction) {
  const TempDir folder;
  const Context sc{roomyConf()};
  sc.setCheckpointDir(folder.path());
  std::atomic<bool> fails = true;
  const Numbers numbers = visiting(sc.range(0, 100, 1, 4), [&](std::int64_t number) {
    if (number == 60 && fails) throw std::runtime_error("not yet");
  });
  numbers.checkpoint();
  EXPECT_THAT([&] { return numbers.count(); }, throwsWith<JobFailed>("not yet"));
  EXPECT_FALSE(numbers.isCheckpointed());
  fails = false;
  EXPECT_EQ(numbers.collect(), upTo(100));
  EXPECT_TRUE(numbers.isCheckpointed());
}

TEST(CheckpointTest, ALostCheckpointIsAnErrorAndNeverFewerElements) {
  const TempDir folder;
  const Context sc{spillingConf()};
  sc.setCheckpointDir(folder.path());
  const Numbers reliable = sc.range(0, 100, 1, 4).checkpoint();
  const Numbers local = sc.range(0, 100, 1, 4).localCheckpoint();
  ASSERT_EQ(reliable.unionWith(local).count(), 200U);
  std::filesystem::remove(*reliable.getCheckpointFile() + "/part-00002");
  EXPECT_THAT([&] { return reliable.count(); }, throwsWith<JobFailed>("part-00002"));
  damageOneRead(sc);
  EXPECT_THAT([&] { return local.count(); },
              throwsWith<JobFailed>("localCheckpoint at", "cannot be computed"));
}

}  // namespace
}  // namespace tindra::test
