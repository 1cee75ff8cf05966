#include <atomic>
#include <condition_variable>
#include <future>
#include <map>
#include <set>

#include "support/actions.hpp"

namespace tindra::test {
namespace {

using Strings = std::vector<std::string>;
using Counts = std::array<std::uint64_t, 4>;

/// Jobs, stages, tasks and shuffles.
Counts countsOf(const Context& sc) {
  const Metrics metrics = sc.metrics();
  return {metrics.jobsRun, metrics.stagesRun, metrics.tasksRun, metrics.shufflesRun};
}

LongPair byParity(std::int64_t number) {
  return {number % 2, number};
}

/// Calls `action` with each number as it passes.
Rdd<std::int64_t> tapped(const Rdd<std::int64_t>& numbers, std::function<void(std::int64_t)> action) {
  return numbers.map([action = std::move(action)](std::int64_t number) {
    action(number);
    return number;
  });
}

/// Holds its callers until a number of them are there at once.
class Meeting {
 public:
  explicit Meeting(int expected) : missing_(expected) {}

  void attend() {
    std::unique_lock lock{mutex_};
    --missing_;
    arrived_.notify_all();
    if (!arrived_.wait_for(lock, std::chrono::minutes{1}, [this] { return missing_ <= 0; }))
      throw std::runtime_error("the others never came");
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  int missing_;
};

class SchedulerTest : public testing::Test {
 protected:
  Context sc_{withThreads(4)};
  const Rdd<std::int64_t> oneToTen_ = sc_.parallelize(longsFrom(1, 11), 2);
};

TEST_F(SchedulerTest, MapAndCollectIsOneJobOneStageTwoTasksAndNoShuffle) {
  const auto pairs = oneToTen_.map(byParity);
  EXPECT_EQ(countsOf(sc_), (Counts{0, 0, 0, 0}));
  EXPECT_EQ(pairs.collect().size(), 10U);
  EXPECT_EQ(countsOf(sc_), (Counts{1, 1, 2, 0}));
  EXPECT_EQ(sc_.metrics().shuffleBytesWritten, 0U);
}

TEST_F(SchedulerTest, WithGroupByKeyItIsTwoStagesAndFourTasks) {
  EXPECT_EQ(inOrder(oneToTen_.map(byParity).groupByKey().collect()),
            (std::vector<std::pair<std::int64_t, Longs>>{{0, {2, 4, 6, 8, 10}}, {1, {1, 3, 5, 7, 9}}}));
  EXPECT_EQ(countsOf(sc_), (Counts{1, 2, 4, 1}));
  EXPECT_GT(sc_.metrics().shuffleBytesWritten, 0U);
  EXPECT_EQ(sc_.metrics().shuffleBytesRead, sc_.metrics().shuffleBytesWritten);
}

TEST_F(SchedulerTest, ACapturedCounterReaches15And40AndLeavesTheCallersAt0) {
  std::int64_t counter = 0;
  Longs reached(2);
  oneToTen_.foreach ([counter, &reached](std::int64_t number) mutable {
    counter += number;
    reached[TaskContext::get()->partitionId()] = counter;
  });
  EXPECT_EQ(reached, (Longs{15, 40}));
  EXPECT_EQ(counter, 0);
}

TEST_F(SchedulerTest, IndependentStagesRunTogether) {
  Meeting meeting{3};
  const auto branch = [&] {
    return tapped(sc_.range(0, 1, 1, 1), [&](std::int64_t) { meeting.attend(); }).repartition(1);
  };
  EXPECT_EQ(sc_.unionWith({branch(), branch(), branch()}).count(), 3U);
}

TEST_F(SchedulerTest, StagesWhoseOutputExistsAreSkipped) {
  const auto twice = oneToTen_.repartition(3).repartition(5);
  twice.count();
  EXPECT_EQ(countsOf(sc_), (Counts{1, 3, 10, 2}));
  EXPECT_EQ(sc_.metrics().stagesSkipped, 0U);

  EXPECT_EQ(twice.map(byParity).count(), 10U);
  EXPECT_EQ(countsOf(sc_), (Counts{2, 4, 15, 2}));
  EXPECT_EQ(sc_.metrics().stagesSkipped, 2U);

  twice.cleanShuffleDependencies();
  EXPECT_EQ(twice.count(), 10U);
  EXPECT_EQ(countsOf(sc_), (Counts{3, 7, 25, 4}));
}

TEST_F(SchedulerTest, StagesBehindAFullCacheAreSkipped) {
  const auto shuffled = oneToTen_.repartition(3);
  const auto cached = shuffled.map(byParity).cache();
  cached.count();
  shuffled.cleanShuffleDependencies();
  EXPECT_EQ(cached.count(), 10U);
  EXPECT_EQ(countsOf(sc_), (Counts{2, 3, 8, 1}));
  EXPECT_EQ(sc_.metrics().stagesSkipped, 1U);
}

TEST_F(SchedulerTest, JobsThatShareAShuffleOrACacheComputeItOnce) {
  for (const bool shuffles : {true, false}) {
    std::atomic<int> computed = 0;
    const auto counted = tapped(sc_.range(0, 2000, 1, 8), [&](std::int64_t) { ++computed; });
    const auto shared = shuffles ? counted.repartition(3) : counted.cache();
    Meeting start{6};
    std::vector<std::future<std::size_t>> counts(6);
    for (auto& count : counts) {
      count = std::async(std::launch::async, [&] {
        start.attend();
        return shared.count();
      });
    }
    for (auto& count : counts) EXPECT_EQ(count.get(), 2000U);
    EXPECT_EQ(computed, 2000) << "shuffles: " << shuffles;
  }
}

TEST_F(SchedulerTest, AFailureNamesItsPlaceAndNestsTheCause) {
  const auto failing = tapped(oneToTen_, [](std::int64_t number) {
    if (number == 8) throw std::out_of_range("eight");
  });
  try {
    failing.repartition(2).count();
    FAIL() << "no error";
  } catch (const JobFailed& failure) {
    EXPECT_THAT(failure.what(),
                testing::MatchesRegex("count at scheduler_test.cpp:[0-9]+: partition 1 of stage 0 "
                                      ".* failed after 1 attempt: eight"));
    EXPECT_EQ(failure.partition(), 1U);
    EXPECT_EQ(failure.cause(), "eight");
    EXPECT_THROW(failure.rethrow_nested(), std::out_of_range);
  }
  EXPECT_EQ(sc_.metrics().stagesRun, 1U);
  EXPECT_EQ(oneToTen_.count(), 10U);
}

TEST_F(SchedulerTest, ATaskMayThrowWhatIsNoException) {
  EXPECT_THROW(causeOf([&] { tapped(oneToTen_, [](std::int64_t) { throw 42; }).count(); })(), int);
}

TEST_F(SchedulerTest, EachTaskKnowsItsPlaceAlsoOnAFiber) {
  std::mutex mutex;
  std::map<std::size_t, std::pair<std::size_t, std::size_t>> places;
  const auto note = [&](std::int64_t) {
    const TaskContext& task = *TaskContext::get();
    EXPECT_EQ(task.attemptNumber(), 0U);
    const std::lock_guard lock{mutex};
    places[task.taskAttemptId()] = {task.stageId(), task.partitionId()};
  };
  tapped(tapped(oneToTen_, note).repartition(2), note).mapPartitions(std::identity{}).count();

  std::multiset<std::pair<std::size_t, std::size_t>> seen;
  for (const auto& [id, place] : places) seen.insert(place);
  EXPECT_EQ(seen, (decltype(seen){{0, 0}, {0, 1}, {1, 0}, {1, 1}}));
  EXPECT_EQ(TaskContext::get(), nullptr);
}

TEST(NestedActionTest, D3AnActionInsideATaskFailsAtOnceSayingWhy) {
  const Context sc{withThreads(1)};
  const auto inner = sc.range(0, 3);
  const std::vector<std::function<void()>> actions{[&] { inner.count(); }, [&] { return inner.first(); },
                                                   [&] { return *inner.toLocalIterator().begin(); },
                                                   [&] { return inner.countAsync().get(); }};
  for (const auto& action : actions) {
    EXPECT_THAT(causeOf([&] { tapped(sc.range(0, 1), [&](std::int64_t) { action(); }).count(); }),
                throwsWith<IllegalState>("inside a task"));
  }
  EXPECT_THAT(causeOf([&] { tapped(inner, [&](std::int64_t) { sc.stop(); }).count(); }),
              throwsWith<IllegalState>("its own tasks"));
  EXPECT_EQ(inner.count(), 3U);
}

TEST(NestedActionTest, D3ATaskCannotWaitForAnActionThatNeedsItsThread) {
  const Context sc{withThreads(1)};
  std::promise<const FutureAction<std::size_t>*> started;
  const auto inner = started.get_future().share();
  Meeting threadIsTaken{2};
  const auto waitForInner = [&](std::int64_t) {
    threadIsTaken.attend();
    inner.get()->get();
  };
  const auto outer = tapped(sc.range(0, 1), waitForInner).countAsync();
  threadIsTaken.attend();
  const auto queued = sc.range(0, 3).countAsync();
  started.set_value(&queued);

  EXPECT_THAT(causeOf([&] { outer.get(); }), throwsWith<IllegalState>("inside a task"));
  EXPECT_EQ(queued.get(), 3U);
}

/// Has no lock, as calls come one at a time.
class Diary final : public Listener {
 public:
  void onJobStart(const JobInfo& job) override { note("job", job.id, job.callSite.operation); }
  void onStageStart(const StageInfo& stage) override {
    note("stage", stage.id, stage.writesShuffle ? "map" : "result");
  }
  void onTaskStart(const TaskInfo& task) override { note("task", task.partitionId, "starts"); }
  void onTaskEnd(const TaskInfo& task, const TaskMetrics&, const Outcome& outcome) override {
    note("task", task.partitionId, textOf(outcome));
  }
  void onStageEnd(const StageInfo& stage, const Outcome& outcome) override {
    note("stage", stage.id, textOf(outcome));
  }
  void onStageSkipped(const StageInfo& stage) override { note("stage", stage.id, "skipped"); }
  void onJobEnd(const JobInfo& job, const Outcome& outcome) override { note("job", job.id, textOf(outcome)); }

  Strings entries;

 private:
  static const char* textOf(const Outcome& outcome) {
    if (outcome.state == Outcome::State::succeeded) return "ends";
    return outcome.error.ends_with("on purpose") ? "fails" : "is cancelled";
  }
  void note(const std::string& subject, std::size_t id, const char* event) {
    entries.push_back(subject + ' ' + std::to_string(id) + ' ' + event);
  }
};

TEST(ListenerTest, HearsEveryEventOfAJobInOrderBeforeTheActionReturns) {
  const Context sc{withThreads(1)};
  const auto diary = std::make_shared<Diary>();
  sc.addListener(diary);
  const auto shuffled = sc.range(0, 4, 1, 2).repartition(1);

  shuffled.count();
  EXPECT_EQ(std::exchange(diary->entries, {}),
            (Strings{"job 0 count", "stage 0 map", "task 0 starts", "task 0 ends", "task 1 starts",
                     "task 1 ends", "stage 0 ends", "stage 1 result", "task 0 starts", "task 0 ends",
                     "stage 1 ends", "job 0 ends"}));

  shuffled.count();
  EXPECT_EQ(std::exchange(diary->entries, {}),
            (Strings{"job 1 count", "stage 3 result", "task 0 starts", "task 0 ends", "stage 3 ends",
                     "stage 2 skipped", "job 1 ends"}));

  EXPECT_THROW(tapped(shuffled, [](std::int64_t) { throw std::runtime_error("on purpose"); }).count(),
               JobFailed);
  EXPECT_EQ(diary->entries, (Strings{"job 2 count", "stage 5 result", "task 0 starts", "task 0 fails",
                                     "stage 5 fails", "job 2 fails"}));
}

struct Inspector final : Listener {
  explicit Inspector(bool wants) : isCurious(wants) {}
  [[nodiscard]] bool wantsDetails() const override { return isCurious; }
  void onTaskStart(const TaskInfo& info) override { task = info; }
  void onJobEnd(const JobInfo& info, const Outcome&) override { job = info; }
  void onBlockUpdate(const BlockInfo& block) override { blocks.push_back(block); }
  void onMemoryUpdate(const MemoryInfo& info) override { memory = info; }

  bool isCurious;
  JobInfo job;
  TaskInfo task;
  std::vector<BlockInfo> blocks;
  MemoryInfo memory;
};

TEST(ListenerTest, GetsDetailsOnlyOnceOneAsksForThem) {
  const Context sc{withThreads(1)};
  const auto plain = std::make_shared<Inspector>(false);
  sc.addListener(plain);
  const auto sum = sc.longAccumulator("sum");
  const auto numbers =
      tapped(sc.range(0, 4, 1, 2), [sum, unnamed = sc.longAccumulator()](std::int64_t number) {
        sum.add(number);
        unnamed.add(1);
      });
  numbers.count();
  EXPECT_TRUE(plain->job.stages.at(0).rdds.empty());

  const auto curious = std::make_shared<Inspector>(true);
  sc.addListener(curious);
  numbers.setName("numbers");
  numbers.cache();
  const auto before = std::chrono::system_clock::now();
  numbers.count();
  const std::vector<RddInfo> rdds = curious->job.stages.at(0).rdds;
  EXPECT_EQ(rdds.back().name, "numbers");
  EXPECT_EQ(rdds.back().storageLevel, StorageLevel::MEMORY_ONLY);
  EXPECT_EQ(rdds.back().parentIds, std::vector{rdds.at(rdds.size() - 2).id});
  EXPECT_GE(curious->task.launchTime, before);
  ASSERT_EQ(curious->job.accumulators.size(), 1U);
  EXPECT_EQ(curious->job.accumulators[0].value, "12");
  ASSERT_EQ(curious->blocks.size(), 2U);
  EXPECT_TRUE(curious->blocks[1].isStored);
  EXPECT_GT(curious->memory.storage, 0U);

  numbers.unpersist();
  numbers.count();
  EXPECT_EQ(curious->blocks.back(), (BlockInfo{rdds.back().id, 1, false}));
  EXPECT_EQ(curious->memory.storage, 0U);
}

TEST(ListenerTest, TheUiAndTheEventLogNeedTheirTargetLinked) {
  for (const char* key : {"spark.ui.enabled", "spark.eventLog.enabled"})
    EXPECT_THAT([&] { Context{withThreads(1).set(key, "true")}; },
                throwsWith<InvalidArgument>(key, "tindra::ui"));
  EXPECT_EQ(Context{withThreads(1).set("spark.ui.enabled", "true", "tindra submit")}.uiWebUrl(),
            std::nullopt);
}

TEST_F(SchedulerTest, ListenersAreCalledOneAtATime) {
  const auto diary = std::make_shared<Diary>();
  sc_.addListener(diary);
  sc_.range(0, 500, 1, 500).count();
  EXPECT_EQ(diary->entries.size(), 2 * 500U + 4);
}

TEST_F(SchedulerTest, D3AListenerThatRunsAnActionIsRefusedAndTheJobGoesOn) {
  struct Meddler final : Listener {
    void onTaskStart(const TaskInfo&) override {
      EXPECT_THAT(action, throwsWith<IllegalState>("listener"));
      ++calls;
    }
    void onJobEnd(const JobInfo&, const Outcome&) override {
      throw std::runtime_error("a listener's own mistake");
    }

    std::function<void()> action;
    int calls = 0;
  };
  const auto meddler = std::make_shared<Meddler>();
  sc_.addListener(meddler);
  meddler->action = [this] { oneToTen_.count(); };
  EXPECT_EQ(oneToTen_.count(), 10U);
  meddler->action = [this] { return oneToTen_.countAsync().get(); };
  EXPECT_EQ(oneToTen_.count(), 10U);
  EXPECT_EQ(meddler->calls, 4);
}

}  // namespace
}  // namespace tindra::test
