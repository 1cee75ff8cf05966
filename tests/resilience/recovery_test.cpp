// Retries, lost data and cancellation.

#include <stop_token>

#include "support/errors.hpp"
#include "support/faults.hpp"
#include "support/temp_dir.hpp"

namespace tindra::test {
namespace {

using testing::ElementsAre;

bool isFirstAttempt() {
  return TaskContext::get()->attemptNumber() == 0;
}

/// Each task fails once, at a number that ends in 7.
Numbers failingOnce(const Numbers& numbers) {
  return visiting(numbers, [](std::int64_t number) {
    if (number % 10 == 7 && isFirstAttempt()) throw std::runtime_error("the first attempt fails");
  });
}

/// Each task fails once, when it has done all its work.
Numbers failingAtTheEnd(const Numbers& numbers) {
  return visiting(numbers, [](std::int64_t) {
    if (isFirstAttempt())
      TaskContext::get()->addTaskCompletionListener([] { throw std::runtime_error("too late"); });
  });
}

TEST(RetryTest, O1ARetriedTaskWritesItsRecordsOnce) {
  const Context sc{roomyConf("local[2,2]")};
  const TempDir folder;
  const Numbers numbers = sc.range(0, 100, 1, 4);
  failingAtTheEnd(numbers).saveAsTextFile(folder / "late");
  failingOnce(numbers).saveAsTextFile(folder / "early");
  EXPECT_EQ(sc.metrics().tasksFailed, 8U);
  for (const char* name : {"late", "early"}) {
    const auto parse = [](std::string_view line) -> std::int64_t { return std::stoll(std::string{line}); };
    EXPECT_EQ(sc.textFile(folder / name).map(parse).collect(), upTo(100));
  }
}

TEST(RetryTest, R7AttemptsAreBoundedAndTheOriginalErrorIsNested) {
  for (const Conf& conf : {roomyConf("local[2,3]"), roomyConf().set("spark.task.maxFailures", "3")}) {
    const Context sc{conf};
    std::vector<std::size_t> attempts;
    const Numbers doomed = visiting(sc.range(0, 4, 1, 4), [&](std::int64_t number) {
      if (number != 2) return;
      attempts.push_back(TaskContext::get()->attemptNumber());
      throw std::domain_error("no twos");
    });
    try {
      static_cast<void>(doomed.repartition(2).count());
      ADD_FAILURE() << "the job must fail";
    } catch (const JobFailed& error) {
      EXPECT_THAT(error.what(),
                  testing::ContainsRegex("partition 2 of stage 0 .* after 3 attempts: no twos"));
      EXPECT_EQ(error.partition(), 2U);
      EXPECT_EQ(error.attempts(), 3U);
      EXPECT_THROW(std::rethrow_if_nested(error), std::domain_error);
    }
    EXPECT_THAT(attempts, ElementsAre(0, 1, 2));
    EXPECT_EQ(sc.range(0, 4).count(), 4U);
  }
}

TEST(RetryTest, L2EachAttemptGetsAFreshCopyOfTheFunction) {
  const Context sc{roomyConf("local[8,2]")};
  const Numbers positions =
      sc.range(0, 160, 1, 16).map([seen = std::int64_t{0}](std::int64_t) mutable { return seen++; });
  std::vector<std::int64_t> expected = upTo(160);
  for (std::int64_t& position : expected) position %= 10;
  EXPECT_EQ(failingOnce(positions).collect(), expected);
  EXPECT_EQ(sc.metrics().tasksFailed, 16U);
}

TEST(RecoveryTest, OnlyTheDamagedShuffleOutputIsComputedAgain) {
  const Context sc{spillingConf("local")};
  std::atomic<int> calls = 0;
  const Numbers shuffled = counting(sc.range(0, 400, 1, 4), calls).repartition(4);
  const std::vector<std::int64_t> expected = shuffled.collect();
  calls = 0;
  std::atomic<int> reduced = 0;
  damageOneRead(sc, 9);  // in the third reducing task
  EXPECT_EQ(counting(shuffled, reduced).collect(), expected);
  EXPECT_EQ(calls, 100);
  EXPECT_LT(reduced, 500) << "the tasks that had finished must not run again";
}

TEST(RecoveryTest, OnlyTheDamagedBlockIsComputedAgain) {
  const Context sc{roomyConf()};
  std::atomic<int> calls = 0;
  const Numbers stored = counting(sc.range(0, 400, 1, 4), calls).persist(StorageLevel::DISK_ONLY);
  ASSERT_EQ(stored.count(), 400U);
  damageOneRead(sc, 2);
  EXPECT_EQ(stored.collect(), upTo(400));
  EXPECT_EQ(calls, 500);
  EXPECT_EQ(sc.getPersistentRDDs().at(stored.id()).numCachedPartitions, 4U);
}

TEST(RecoveryTest, AShuffleBehindALostBlockRunsAgain) {
  const Context sc{roomyConf()};
  const Numbers shuffled = sc.range(0, 400, 1, 4).repartition(3);
  const Numbers stored = visiting(shuffled, [](std::int64_t) {}).persist(StorageLevel::DISK_ONLY);
  const std::vector<std::int64_t> expected = stored.collect();
  shuffled.cleanShuffleDependencies();
  damageOneRead(sc);
  EXPECT_EQ(stored.collect(), expected);
  EXPECT_EQ(sc.metrics().shufflesRun, 2U);
}

TEST(RecoveryTest, ADiskThatDamagesEverythingEndsTheJob) {
  const Context sc{spillingConf()};
  const Numbers shuffled = sc.range(0, 100, 1, 3).repartition(3).repartition(2);
  sc.engine()->memory->disk()->setFaults({nullptr, [](std::span<char> bytes) { bytes.front() ^= 1; }});
  EXPECT_THAT([&] { return shuffled.count(); }, throwsWith<JobFailed>("spark.local.dir", "damaged"));
  mendDisk(sc);
  EXPECT_EQ(sortedElements(shuffled), upTo(100));
}

/// Expects the same result of `action` whichever of the first `reads` reads of a shuffle is damaged.
void expectSameAfterAnyLoss(const Context& sc, int reads,
                            const std::function<std::vector<std::int64_t>()>& action) {
  const std::vector<std::int64_t> expected = action();
  for (int read = 0; read < reads; ++read) {
    const std::uint64_t failures = sc.metrics().tasksFailed;
    const std::uint64_t shuffles = sc.metrics().shufflesRun;
    damageOneRead(sc, read);
    EXPECT_EQ(action(), expected) << "read " << read;
    EXPECT_GT(sc.metrics().tasksFailed, failures);
    EXPECT_GT(sc.metrics().shufflesRun, shuffles);
  }
  mendDisk(sc);
}

TEST(RecoveryTest, R1LosingAnyOutputAroundARepartitionChangesNothing) {
  const Context sc{spillingConf("local[4]")};
  const auto pipeline = [&] { return sc.range(0, 300, 1, 3).repartition(4).repartition(3).repartition(2); };
  EXPECT_EQ(sortedElements(pipeline()), upTo(300));
  expectSameAfterAnyLoss(sc, 12 + 12 + 6, [&] { return pipeline().collect(); });
}

TEST(RecoveryTest, R2ZipsAndSamplesAreTheSameWhenComputedAgain) {
  const Context sc{spillingConf("local[4]")};
  const Numbers shuffled = sc.range(0, 300, 1, 3).repartition(3);
  const auto merge = [](const NumberPair& pair) { return pair.first * 1000 + pair.second; };
  const std::vector<Numbers> splits = shuffled.randomSplit({1, 2}, 5);
  for (const Numbers& numbers : {shuffled.zip(shuffled).map(merge), shuffled.zipWithIndex().map(merge),
                                 shuffled.sample(true, 0.5, 5), splits[0]})
    expectSameAfterAnyLoss(sc, 9, [&] { return numbers.collect(); });
  damageOneRead(sc, 12);
  EXPECT_EQ(sortedElements(splits[0].unionWith(splits[1])), upTo(300));
}

/// Gives other numbers each time that it is computed.
Numbers unrepeatable(const Context& sc, std::atomic<std::int64_t>& next) {
  return sc.range(0, 100, 1, 2).map([&next](std::int64_t) -> std::int64_t { return next++; });
}

TEST(RecoveryTest, R3TwoAttemptsOfARandomFunctionAreNeverMixed) {
  const Context sc{spillingConf("local")};
  std::atomic<std::int64_t> next = 0;
  const Numbers shuffled = unrepeatable(sc, next).repartition(4);
  damageOneRead(sc, 5);
  EXPECT_THAT([&] { return shuffled.collect(); }, throwsWith<JobFailed>("other records", "deterministic"));
  shuffled.cleanShuffleDependencies();
  EXPECT_THAT([&] { return shuffled.count(); }, throwsWith<JobFailed>("other records"));
}

TEST(RecoveryTest, R3ACleanedShuffleIsNotMixedWithWhatWasCachedFromIt) {
  const Context sc{roomyConf("local")};
  std::atomic<std::int64_t> next = 0;
  const Numbers stored = unrepeatable(sc, next).repartition(4).cache();
  EXPECT_FALSE(stored.isEmpty());
  stored.cleanShuffleDependencies();
  EXPECT_THAT([&] { return stored.collect(); }, throwsWith<JobFailed>("other records"));
}

TEST(RecoveryTest, ToLocalIteratorComputesADamagedPartitionAgain) {
  const Context sc{spillingConf("local")};
  damageOneRead(sc, 12);
  std::int64_t expected = 0;
  for (const std::int64_t number : sc.range(0, 100'000, 1, 1).toLocalIterator())
    ASSERT_EQ(number, expected++);
  EXPECT_EQ(expected, 100'000);
  EXPECT_EQ(sc.metrics().jobsRun, 2U);
}

TEST(RecoveryTest, R3ARetryDoesNotReplaceOutputThatAnotherJobMayHaveRead) {
  const Context sc{roomyConf("local[1,2]")};
  std::atomic<std::int64_t> next = 0;
  EXPECT_EQ(sortedElements(failingAtTheEnd(unrepeatable(sc, next).coalesce(1)).repartition(2)), upTo(100));
  EXPECT_EQ(next, 200);
}

TEST(RecoveryTest, R4AnAccumulatorCountsEachRecordOnce) {
  const Context sc{spillingConf("local[2,3]")};
  const LongAccumulator beforeCache = sc.longAccumulator();
  const LongAccumulator beforeShuffle = sc.longAccumulator();
  const LongAccumulator inAction = sc.longAccumulator();
  const auto adding = [](const Numbers& numbers, const LongAccumulator& counter) {
    return failingOnce(visiting(numbers, [counter](std::int64_t) { counter.add(1); }));
  };
  const Numbers stored = adding(sc.range(0, 1000, 1, 4), beforeCache).persist(StorageLevel::DISK_ONLY);
  const Numbers result = adding(adding(stored, beforeShuffle).repartition(3), inAction);
  damageOneRead(sc, 6);
  ASSERT_EQ(result.count(), 1000U);
  EXPECT_EQ(beforeCache.value(), 1000);
  EXPECT_EQ(beforeShuffle.value(), 1000);
  EXPECT_EQ(inAction.value(), 1000);

  sc.engine()->blocks->clear();
  result.cleanShuffleDependencies();
  ASSERT_EQ(result.count(), 1000U);
  EXPECT_EQ(beforeCache.value(), 1000);
  EXPECT_EQ(beforeShuffle.value(), 1000);
  EXPECT_EQ(inAction.value(), 2000) << "what is neither cached nor shuffled adds in each action";
}

/// Starts a second job on `shared` while the first is stuck in the middle of computing it.
void expectSecondJobFinishes(const std::function<Numbers(const Numbers&)>& share, bool cancels) {
  const Context sc{roomyConf()};
  std::atomic<bool> isStuck = false;
  std::atomic<bool> mayThrow = false;
  const Numbers shared = share(visiting(sc.range(0, 100, 1, 1), [&](std::int64_t number) {
    if (number != 50 || isStuck.exchange(true)) return;
    if (cancels) return waitForInterruption();
    waitUntil([&] { return mayThrow.load(); });
    throw std::runtime_error("the first job fails");
  }));
  auto first = shared.collectAsync();
  waitUntil([&] { return isStuck.load(); });
  auto second = shared.collectAsync();
  waitUntil([&] { return sc.metrics().jobsRun == 2; });
  mayThrow = true;
  if (cancels) first.cancel();
  EXPECT_THAT([&] { first.get(); }, throwsWith<Error>(cancels ? "cancelled" : "the first job fails"));
  EXPECT_EQ(second.get(), upTo(100));
  EXPECT_EQ(shared.collect(), upTo(100));
}

TEST(CancellationTest, D4ASecondJobFinishesWhatTheFirstGaveUp) {
  for (const bool cancels : {false, true}) {
    expectSecondJobFinishes([](const Numbers& numbers) { return numbers.cache(); }, cancels);
    expectSecondJobFinishes([](const Numbers& numbers) { return numbers.repartition(1); }, cancels);
  }
}

/// Tasks that would run for years, and never ask whether they are interrupted.
class Endless {
 public:
  Numbers numbers(const Context& sc, int partitions) {
    return visiting(sc.range(0, INT64_MAX, 1, partitions), [this, isFirst = true](std::int64_t) mutable {
      if (!std::exchange(isFirst, false)) return;
      ++running_;
      TaskContext::get()->addTaskCompletionListener([this] { --running_; });
    });
  }
  [[nodiscard]] int running() const { return running_; }
  void waitFor(int tasks) const {
    waitUntil([&] { return running_ == tasks; });
  }

 private:
  std::atomic<int> running_ = 0;
};

TEST(CancellationTest, D6NoTaskRunsOnceACancelledActionReturns) {
  const Context sc{roomyConf()};
  std::stop_source stop;
  const std::vector<std::function<void()>> ways{[&] { sc.cancelJob(0); }, [&] { sc.cancelAllJobs(); },
                                                [&] { stop.request_stop(); }};
  for (const auto& cancel : ways) {
    Endless endless;
    auto pending = endless.numbers(sc, 50).withStopToken(stop.get_token()).countAsync();
    endless.waitFor(2);
    cancel();
    EXPECT_THROW(pending.get(), JobCancelled);
    EXPECT_EQ(endless.running(), 0);
  }
  EXPECT_EQ(sc.metrics().tasksRun, 6U);
  EXPECT_THROW(static_cast<void>(sc.range(0, 9).withStopToken(stop.get_token()).count()), JobCancelled);
  EXPECT_EQ(sc.range(0, 9).count(), 9U);
}

TEST(CancellationTest, D6AFailedTaskStopsTheTasksBeforeAndAfterIt) {
  const Context sc{roomyConf("local[3]")};
  Endless endless;
  const Numbers failing = visiting(sc.range(0, 1, 1, 1), [&](std::int64_t) {
    endless.waitFor(2);
    throw std::runtime_error("for good");
  });
  const Numbers all = sc.unionWith({endless.numbers(sc, 1), failing, endless.numbers(sc, 9)});
  EXPECT_THAT([&] { return all.count(); }, throwsWith<JobFailed>("partition 1", "for good"));
  EXPECT_EQ(endless.running(), 0);
}

TEST(CancellationTest, CancellingAGroupSparesOtherJobs) {
  const Context sc{roomyConf("local[3]")};
  Endless doomed;
  Endless spared;
  sc.setJobGroup("reports");
  auto first = doomed.numbers(sc, 1).countAsync();
  auto second = doomed.numbers(sc, 1).countAsync();
  sc.setJobGroup("other");
  auto third = spared.numbers(sc, 1).countAsync();
  doomed.waitFor(2);
  spared.waitFor(1);

  sc.cancelJobGroup("reports");
  EXPECT_THAT([&] { first.get(); }, throwsWith<JobCancelled>("job group 'reports'"));
  EXPECT_THROW(second.get(), JobCancelled);
  EXPECT_EQ(spared.running(), 1);
  EXPECT_FALSE(third.isCompleted());
  third.cancel();
}

TEST(FairnessTest, JobsOfTwoHostThreadsTakeTurns) {
  const Context sc{roomyConf("local")};
  std::atomic<int> longTasks = 0;
  // The long job would take minutes if the short one had to wait for it.
  const Numbers slow = visiting(sc.range(0, 100000, 1, 100000), [&](std::int64_t) {
    ++longTasks;
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  });
  auto pending = slow.countAsync();
  waitUntil([&] { return longTasks > 0; });
  std::vector<int> longTasksBefore;
  const Numbers quick =
      visiting(sc.range(0, 5, 1, 5), [&](std::int64_t) { longTasksBefore.push_back(longTasks); });
  EXPECT_EQ(quick.count(), 5U);
  pending.cancel();
  const int start = longTasksBefore.front();
  EXPECT_THAT(longTasksBefore, ElementsAre(start, start + 1, start + 2, start + 3, start + 4));
}

}  // namespace
}  // namespace tindra::test
