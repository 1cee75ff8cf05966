// Data larger than memory, and resources that run out.

#include <fmt/core.h>

#include <csignal>
#include <filesystem>
#include <future>
#include <map>

#include "resilience/process.hpp"
#include "support/errors.hpp"
#include "support/faults.hpp"
#include "support/temp_dir.hpp"

namespace tindra::test {
namespace {

namespace fs = std::filesystem;

using Entry = std::pair<std::int64_t, std::string>;
using Entries = Rdd<Entry>;

constexpr std::size_t kMebibyte = std::size_t{1} << 20U;

Conf smallestConf() {
  return Conf{}.setMaster("local").set("spark.executor.memory", "64m");
}

/// `count` entries over `keys` keys, each with `size` bytes of text that starts with its number.
Entries entries(const Context& sc, std::int64_t count, std::int64_t keys, std::size_t size,
                int partitions = 4) {
  return sc.range(0, count, 1, partitions).map([keys, size](std::int64_t number) {
    std::string text = std::to_string(number);
    text.resize(size, ' ');
    return Entry{number * 7919 % keys, std::move(text)};
  });
}

/// One key with one and a half times the smallest budget.
constexpr std::int64_t kHugeCount = 1536;
Entries hugeKey(const Context& sc) {
  return entries(sc, kHugeCount, 1, 64 << 10U);
}

/// How many of the first values are in the order of the input.
std::int64_t countInOrder(const Group<std::string>& values) {
  std::int64_t count = 0;
  for (const std::string& value : values) {
    if (std::stoll(value) == count) ++count;
  }
  return count;
}

TEST(SpillTest, S1GroupByKeyStreamsAKeyLargerThanTheBudget) {
  const Context sc{smallestConf()};
  const auto groups = hugeKey(sc).groupByKey(2);
  EXPECT_THAT(groups.mapValues(&countInOrder).collect(), testing::ElementsAre(NumberPair{0, kHugeCount}));
  EXPECT_THAT([&] { return groups.collect(); },
              throwsWith<JobFailed>("collect at", "a result of 96.0 MiB", "read a Group where it is"));
}

TEST(SpillTest, S1CogroupAndJoinStreamAKeyLargerThanTheBudget) {
  const Context sc{smallestConf()};
  const Entries huge = hugeKey(sc);
  const Entries small = entries(sc, 1, 1, 8);
  const auto sizes =
      small.cogroup(huge, 2).mapValues([](const auto& both) { return countInOrder(both.second); });
  EXPECT_THAT(sizes.collect(), testing::ElementsAre(NumberPair{0, kHugeCount}));
  EXPECT_EQ(small.join(huge, 2).count(), std::size_t{kHugeCount});
}

TEST(SpillTest, S1AGroupLargerThanTheBudgetIsCachedAndShuffled) {
  const Context sc{smallestConf()};
  const auto groups = hugeKey(sc).groupByKey(1).persist(StorageLevel::MEMORY_AND_DISK);
  EXPECT_THAT(groups.repartition(2).mapValues(&countInOrder).collect(),
              testing::ElementsAre(NumberPair{0, kHugeCount}));
  EXPECT_EQ(sc.getPersistentRDDs().at(groups.id()).memoryBytes, 0U);
}

TEST(SpillTest, AnOrderThatIsNotStrictIsAnErrorAndNoEndlessDivision) {
  const Context sc{roomyConf().set("tindra.shuffle.maxBucketSize", "1k")};
  EXPECT_THAT([&] { return entries(sc, 1000, 1, 8).sortByKey(std::less_equal{}, 1).count(); },
              throwsWith<JobFailed>("before itself"));
}

TEST(SpillTest, S6ThousandsOfRunsNeedFewDescriptors) {
  expectInChild([] {
    limit(RLIMIT_NOFILE, 256);
    const Context sc{
        spillingConf().set("tindra.shuffle.maxRunSize", "1").set("tindra.shuffle.maxBucketSize", "4k")};
    std::atomic<int> runs = 0;
    sc.engine()->memory->disk()->setFaults({[&] { ++runs; }, nullptr});
    const std::vector<Entry> sorted = entries(sc, 6000, 6000, 400, 300).sortByKey(true, 2).collect();
    EXPECT_GE(runs, 2000);
    ASSERT_EQ(sorted.size(), 6000U);
    for (std::int64_t key = 0; const Entry& entry : sorted) ASSERT_EQ(entry.first, key++);
  });
}

struct Visit {
  std::string page;
  std::vector<int> seconds;
  bool operator==(const Visit&) const = default;
};

TEST(SpillTest, M2WideOperatorsSpillRecordsThatOwnMemory) {
  using Logged = std::pair<std::string, Visit>;
  // The 640 KB of visits are ten times what may stay in memory.
  const Context sc{
      roomyConf().set("spark.memory.fraction", "0.00006").set("tindra.shuffle.maxBucketSize", "2k")};
  std::vector<Logged> log;
  std::map<std::string, Visit> totals;
  for (int number = 0; number < 4000; ++number) {
    const int user = number * 7919 % 1000;
    log.emplace_back(fmt::format("user {:030}", user), Visit{std::string(100, 'p'), {user, number / 2000}});
    Visit& total = totals[log.back().first];
    total.page = log.back().second.page;
    total.seconds.insert(total.seconds.end(), {user, number / 2000});
  }
  const auto visits = sc.parallelize(log, 5);
  const auto spilling = [&](const auto& action) {
    const std::uint64_t before = sc.metrics().spilledBytes;
    auto result = action();
    EXPECT_GT(sc.metrics().spilledBytes, before);
    return result;
  };

  std::ranges::sort(log, {},
                    [](const Logged& logged) { return std::tie(logged.first, logged.second.seconds); });
  EXPECT_TRUE(spilling([&] { return visits.sortByKey().collect(); }) == log);
  EXPECT_EQ(spilling([&] { return visits.distinct().count(); }), 2000U);
  EXPECT_EQ(spilling([&] { return visits.join(visits).count(); }), 16000U);
  const auto append = [](Visit& total, const Visit& visit) {
    total.seconds.insert(total.seconds.end(), visit.seconds.begin(), visit.seconds.end());
  };
  EXPECT_TRUE(spilling([&] { return visits.reduceByKey(append).sortByKey().collect(); }) ==
              std::vector<Logged>(totals.begin(), totals.end()));
}

TEST(SpillTest, M3CachedBlocksYieldToTwoShuffles) {
  const Context sc{
      roomyConf().set("spark.memory.fraction", "0.004").set("spark.memory.storageFraction", "0")};
  const Entries cached = entries(sc, 800, 800, 4000, 8).cache();
  ASSERT_EQ(cached.count(), 800U);
  ASSERT_EQ(sc.getPersistentRDDs().at(cached.id()).numCachedPartitions, 8U);

  const auto shuffle = [&] { return entries(sc, 2000, 100, 4000).groupByKey().count(); };
  auto other = std::async(std::launch::async, shuffle);
  EXPECT_EQ(shuffle(), 100U);
  EXPECT_EQ(other.get(), 100U);
  EXPECT_LT(sc.getPersistentRDDs().at(cached.id()).numCachedPartitions, 8U);
  EXPECT_EQ(cached.count(), 800U);
}

TEST(SpillTest, M4ATinyBudgetIsRefusedWithTheMinimum) {
  for (const char* key : {"spark.executor.memory", "spark.driver.memory"}) {
    EXPECT_THAT([&] { Context{Conf{}.set(key, "1m")}; },
                throwsWith<InvalidArgument>(key, "at least 64m", "'1m'"));
  }
}

TEST(SpillTest, M4TheSmallestBudgetSpillsEachRecordOnlyAFewTimes) {
  const Context sc{smallestConf().setMaster("local[16]").set("spark.memory.fraction", "0")};
  EXPECT_EQ(entries(sc, 20000, 5000, 8).groupByKey().count(), 5000U);
  EXPECT_GT(sc.metrics().spilledBytes, 0U);
  EXPECT_LT(sc.metrics().spilledBytes, 2 * sc.metrics().shuffleBytesWritten);
}

TEST(SpillTest, M4AShuffleLeavesRoomForTheTasksThatReadIt) {
  const Context sc{smallestConf()};
  // Each partition is just too small to be divided, and sorting it takes several times its size.
  const auto pairs = sc.range(0, 5250000, 1, 28).map([](std::int64_t number) {
    return std::pair{static_cast<int>(number), 0};
  });
  EXPECT_EQ(pairs.repartitionAndSortWithinPartitions(7).take(1).size(), 1U);
}

TEST(SpillTest, M4StateThatCannotFitNamesTheSetting) {
  const Context sc{smallestConf()};
  const auto joined = hugeKey(sc).reduceByKey([](std::string& all, const std::string& text) { all += text; });
  EXPECT_THAT([&] { return joined.count(); }, throwsWith<JobFailed>("64.0 MiB", "spark.executor.memory"));
  EXPECT_EQ(entries(sc, 100, 10, 8).groupByKey().count(), 10U);
}

TEST(SpillTest, M5ManyJobsLeaveNothingBehind) {
  const Context sc{roomyConf().set("spark.memory.fraction", "0.000004")};
  const std::size_t descriptors = countEntries("/proc/self/fd");
  const std::size_t threads = countEntries("/proc/self/task");
  for (int job = 0; job < 1000; ++job) {
    const auto level = static_cast<StorageLevel>(job % 6);
    ASSERT_EQ(sc.range(0, 20, 1, 2).repartition(2).persist(level).count(), 20U);
    ASSERT_EQ(memoryUsed(sc), 0U);
    ASSERT_EQ(diskUsed(sc), 0U);
  }
  EXPECT_GT(sc.metrics().spilledBytes, 0U);
  EXPECT_TRUE(sc.getPersistentRDDs().empty());
  EXPECT_EQ(countEntries("/proc/self/fd"), descriptors);
  EXPECT_LE(countEntries("/proc/self/task"), threads);
}

/// The descriptors of this process that are files in `folder`.
std::vector<fs::path> openFilesIn(const TempDir& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator{"/proc/self/fd"}) {
    std::error_code closed;
    if (fs::read_symlink(entry, closed).parent_path() == fs::canonical(folder.path())) files.push_back(entry);
  }
  return files;
}

TEST(SpillTest, M6NoSpillOutlivesItsJobHoweverThatEnds) {
  const TempDir folder;
  const Context sc{spillingConf().set("spark.local.dir", folder.path())};
  const auto run = [&](const std::function<void(std::int64_t)>& inReducer) {
    return visiting(sc.range(0, 1000, 1, 4).repartition(3), inReducer).count();
  };
  const auto isClean = [&] { return openFilesIn(folder).empty() && fs::is_empty(folder.path()); };

  EXPECT_EQ(run([&](std::int64_t number) { EXPECT_TRUE(number != 0 || !isClean()); }), 1000U);
  EXPECT_TRUE(isClean());
  EXPECT_THROW(run([](std::int64_t) { throw std::runtime_error("no"); }), JobFailed);
  EXPECT_TRUE(isClean());
  const auto cancel = [&](std::int64_t) {
    sc.cancelAllJobs();
    waitForInterruption();
  };
  EXPECT_THROW(run(cancel), JobCancelled);
  EXPECT_TRUE(isClean());
  fillDisk(sc, 2);
  EXPECT_THROW(run([](std::int64_t) {}), JobFailed);
  EXPECT_TRUE(isClean());
  EXPECT_EQ(memoryUsed(sc), 0U);
}

TEST(SpillTest, M6AKilledProcessLeavesNoSpill) {
  const TempDir folder;
  const int status = statusOfChild([&] {
    const Context sc{spillingConf().set("spark.local.dir", folder.path())};
    const auto die = [&](std::int64_t) {
      if (diskUsed(sc) > 0) static_cast<void>(std::raise(SIGKILL));
    };
    static_cast<void>(visiting(sc.range(0, 1000, 1, 4).repartition(3), die).count());
  });
  EXPECT_TRUE(testing::KilledBySignal{SIGKILL}(status));
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST(SpillTest, M7CollectingMoreThanFitsSuggestsStreaming) {
  const Context sc{smallestConf()};
  const Entries large = hugeKey(sc);
  EXPECT_THAT([&] { return large.collect(); },
              throwsWith<JobFailed>("toLocalIterator", "spark.executor.memory"));
  EXPECT_EQ(memoryUsed(sc), 0U);
  std::size_t bytes = 0;
  for (const Entry& entry : large.toLocalIterator()) bytes += entry.second.size();
  EXPECT_EQ(bytes, 96 * kMebibyte);
}

TEST(SpillTest, SpillsGoToEveryFolderAndOnlyTheirOwnerReadsThem) {
  const TempDir first;
  const TempDir second;
  const Context sc{spillingConf().set("spark.local.dir", first.path() + "," + second.path())};
  const Numbers shuffled = sc.range(0, 1000, 1, 4).repartition(2);
  ASSERT_EQ(shuffled.count(), 1000U);
  for (const TempDir* folder : {&first, &second}) {
    EXPECT_FALSE(openFilesIn(*folder).empty());
    for (const fs::path& file : openFilesIn(*folder))
      EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  }
}

TEST(SpillTest, AnUnwritableFolderIsNamedWithTheSetting) {
  const TempDir parent;
  // A folder below a file is unwritable even for root.
  const std::string blocker = parent.write("file", "");
  const Context sc{spillingConf().set("spark.local.dir", blocker + "/spills")};
  const Numbers shuffled = sc.range(0, 100, 1, 2).repartition(2);
  EXPECT_THAT([&] { return shuffled.count(); },
              throwsWith<JobFailed>(blocker + "/spills", "Not a directory", "spark.local.dir"));
  fs::remove(blocker);
  EXPECT_EQ(sortedElements(shuffled), upTo(100));
}

TEST(SpillTest, AFullDiskIsNamedWithTheSettingAndLosesNothing) {
  expectInChild([] {
    const Context sc{spillingConf()};
    std::atomic<int> calls = 0;
    const Numbers stored = counting(sc.range(0, 100, 1, 2), calls).persist(StorageLevel::DISK_ONLY);
    ASSERT_EQ(stored.count(), 100U);
    const std::size_t before = diskUsed(sc);

    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
    limit(RLIMIT_FSIZE, 4096);
    const auto shuffle = [&] { return sc.range(0, 20000, 1, 2).repartition(2).count(); };
    EXPECT_THAT(shuffle, throwsWith<JobFailed>("cannot spill to disk", "File too large", "spark.local.dir"));
    EXPECT_EQ(diskUsed(sc), before);
    EXPECT_EQ(stored.collect(), upTo(100));
    EXPECT_EQ(calls, 100);

    limit(RLIMIT_FSIZE, RLIM_INFINITY);
    EXPECT_EQ(shuffle(), 20000U);
  });
}

}  // namespace
}  // namespace tindra::test
