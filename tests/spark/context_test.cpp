// Caching, checkpoints, shared values, failures and configuration.

#include <array>
#include <atomic>
#include <chrono>
#include <thread>

#include "spark/cases.hpp"

namespace tindra::test {
namespace {

using CacheCases = Cases;
using SharedCases = Cases;
using FailCases = Cases;
using ConfCases = Cases;

/// One function type, so that `map` is compiled once for all that follow.
Rdd<int> mapped(const Rdd<int>& rdd, std::function<int(int)> function) {
  return rdd.map(std::move(function));
}

Rdd<int> plusOne(const Rdd<int>& rdd) {
  return mapped(rdd, [](int x) { return x + 1; });
}

/// Adds 1 to `calls` for each element that is computed.
Rdd<int> counted(const Rdd<int>& rdd, const LongAccumulator& calls) {
  return mapped(rdd, [calls](int x) {
    calls.add(1);
    return x;
  });
}

int divide(int dividend, int divisor) {
  if (divisor == 0) throw std::domain_error("/ by zero");
  return dividend / divisor;
}

int attemptNumber() {
  return static_cast<int>(TaskContext::get()->attemptNumber());
}

/// Starts a job that runs until it is cancelled, and returns once its task runs.
FutureAction<std::size_t> startEndless(const Rdd<int>& rdd) {
  const auto isRunning = std::make_shared<std::atomic<bool>>(false);
  auto pending = mapped(rdd, [isRunning](int x) {
                   *isRunning = true;
                   while (!TaskContext::get()->isInterrupted())
                     std::this_thread::sleep_for(std::chrono::milliseconds{1});
                   return x;
                 }).countAsync();
  while (!*isRunning) std::this_thread::sleep_for(std::chrono::milliseconds{1});
  return pending;
}

TEST_F(CacheCases, ACachedPartitionIsComputedOnce) {
  const auto calls = sc.longAccumulator();
  const auto callsAfterCounting = [&](const Rdd<int>& rdd, int times) {
    for (; times > 0; --times) rdd.count();
    return calls.value();
  };
  const auto r = counted(ints(6, 3), calls);
  asInSpark(
      "cache-01",
      {callsAfterCounting(r, 2), callsAfterCounting(r.cache(), 2), callsAfterCounting(r.unpersist(), 1)},
      "(12, 18, 24)");

  calls.reset();
  const auto cached = counted(ints(9, 3), calls).cache();
  EXPECT_EQ(cached.first(), 1);
  asInSpark("cache-02", {calls.value(), callsAfterCounting(cached, 1)}, "(3, 9)");
}

TEST_F(CacheCases, StorageLevels) {
  std::vector<std::string_view> levels;
  for (const auto& rdd :
       {ints(1, 1), ints(1, 1).cache(), ints(1, 1).persist(), ints(1, 1).persist(StorageLevel::DISK_ONLY),
        ints(1, 1).persist(StorageLevel::MEMORY_AND_DISK_SER), ints(1, 1).cache().unpersist()}) {
    levels.push_back(description(rdd.getStorageLevel()));
  }
  asInSpark("cache-03", levels,
            R"(["Serialized 1x Replicated", "Memory Deserialized 1x Replicated", )"
            R"("Memory Deserialized 1x Replicated", "Disk Serialized 1x Replicated", )"
            R"("Disk Memory Serialized 1x Replicated", "Serialized 1x Replicated"])");
  asInSpark("cache-04", failure([&] { return ints(1, 1).cache().cache().persist(StorageLevel::DISK_ONLY); }),
            "IllegalState: persist at FILE:N: the RDD has the storage level 'Memory Deserialized 1x "
            "Replicated' already; unpersist it first");

  const auto isListed = [&](const RddBase& rdd) { return sc.getPersistentRDDs().contains(rdd.id()); };
  const auto r = ints(2, 1).cache();
  asInSpark("cache-05", {isListed(r), isListed(r.unpersist())}, "(true, false)");
}

TEST_F(CacheCases, ShuffleOutputIsKeptUntilItIsCleaned) {
  const auto r = keyed(6, 3).reduceByKey(std::plus{});
  const auto count = [&] { return r.count(); };
  const auto cleanAndCount = [&] {
    r.cleanShuffleDependencies();
    return r.count();
  };
  asInSpark("cache-06", {tasks(count), tasks(count), tasks(cleanAndCount)}, "([6], [3], [6])");
}

TEST_F(CacheCases, TasksCannotChangeCachedElements) {
  const auto r = ints(1, 1).map([](int x) { return std::vector{x}; }).cache();
  const auto changed = r.map([](std::vector<int> element) {
    ++element.at(0);
    return element;
  });
  unlikeSpark("cache-07", {changed.collect(), changed.collect(), r.collect()}, "([[2]], [[2]], [[1]])");
}

TEST_F(CacheCases, ACheckpointIsWrittenBeforeTheAction) {
  asInSpark(
      "cache-08", failure([&] { return ints(2, 1).checkpoint(); }),
      "IllegalState: checkpoint at FILE:N: there is no checkpoint directory; call setCheckpointDir first");

  sc.setCheckpointDir(root / "checkpoints");
  const auto calls = sc.longAccumulator();
  const auto r = counted(ints(6, 3), calls).checkpoint();
  const bool before = r.isCheckpointed();
  const auto jobs = tasks([&] { return r.count(); });
  r.count();
  unlikeSpark("cache-09",
              {before, r.isCheckpointed(), r.getCheckpointFile().has_value(), jobs, calls.value()},
              "(false, true, true, [3, 3], 6)");

  const auto late = plusOne(ints(6, 3));
  late.count();
  late.checkpoint().count();
  unlikeSpark("cache-10", late.isCheckpointed(), "true");
}

TEST_F(CacheCases, ALocalCheckpointIsNoStorageLevel) {
  const auto r = plusOne(ints(6, 3)).localCheckpoint();
  r.count();
  unlikeSpark(
      "cache-11",
      {r.isCheckpointed(), r.getCheckpointFile(), description(r.getStorageLevel()), r.unpersist().collect()},
      R"((true, None, "Serialized 1x Replicated", [2, 3, 4, 5, 6, 7]))");
}

TEST_F(CacheCases, NamesAndIds) {
  const auto a = ints(2, 2);
  const auto b = plusOne(a);
  unlikeSpark("cache-12",
              {a.name(), b.setName("mine").name(), b.id() - a.id(), b.getNumPartitions(),
               b.context().master(), withoutLines(b.toString())},
              R"(("", "mine", 1, 2, "local[4]", "mine MapPartitionsRDD[1] at map at FILE:N"))");
}

TEST_F(SharedCases, EachTaskChangesACopyOfTheFunction) {
  const int total = 0;
  auto running = [sum = total](int x) mutable { return sum += x; };
  ints(10, 2).foreach (running);
  asInSpark("shared-01", running(0), "0");
  const auto r = ints(10, 2).map(running);
  asInSpark("shared-02", {parts(r), parts(r)},
            "([[1, 3, 6, 10, 15], [6, 13, 21, 30, 40]], [[1, 3, 6, 10, 15], [6, 13, 21, 30, 40]])");
}

TEST_F(SharedCases, AFunctionIsCopiedWhenItIsPassed) {
  auto times = [factor = 2](int x) mutable { return x == 0 ? factor = 10 : x * factor; };
  const auto r = ints(3, 1).map(times);
  const auto before = r.collect();
  EXPECT_EQ(times(0), 10);
  unlikeSpark("shared-03", {before, r.collect()}, "([2, 4, 6], [2, 4, 6])");

  const int n = 0;
  const auto numbered = mapped(ints(3, 1), [own = n](int) mutable { return ++own; });
  const auto addTen = [own = n](int x) mutable { return (own += 10) > 0 ? x : 0; };
  unlikeSpark("shared-04", mapped(numbered, addTen).collect(), "[1, 2, 3]");
}

TEST_F(SharedCases, FunctionsMayCaptureAnythingButCannotRunActions) {
  const auto lock = std::make_shared<std::mutex>();
  const auto guarded = [lock](int x) {
    const std::lock_guard held{*lock};
    return x;
  };
  unlikeSpark("shared-05", mapped(ints(2, 1), guarded).collect(), "[1, 2]");

  const auto nested =
      mapped(ints(2, 1), [inner = ints(2, 1)](int) { return static_cast<int>(inner.count()); });
  asInSpark(
      "shared-06", failure([&] { return nested.collect(); }),
      "JobFailed <- IllegalState: count at FILE:N: an action cannot run inside a task or a listener, where "
      "it could wait for its own thread. Run it beforehand and capture its result, or use a join.");
}

TEST_F(SharedCases, Accumulators) {
  const auto a = sc.longAccumulator("n");
  const Shown before{a.isZero(), a.avg()};
  ints(4, 3).foreach ([a](int x) { a.add(x); });
  const Shown after{a.value(), a.count(), a.sum(), a.avg(), std::optional{a.name()}};
  a.reset();
  asInSpark("shared-07", {before, after, a.value()}, R"(((true, NaN), (10, 4, 10, 2.5, Some("n")), 0))");

  const auto d = sc.doubleAccumulator();
  const auto c = sc.collectionAccumulator<int>();
  const auto m = sc.accumulator(0, [](int x, int y) { return std::max(x, y); });
  ints(4, 2).foreach ([d, c, m](int x) {
    d.add(x / 2.0);
    c.add(x);
    m.add(x);
  });
  asInSpark("shared-08", {d.value(), c.value(), m.value()}, "(5.0, [1, 2, 3, 4], 4)");

  const Accumulator<int> unregistered{0, [](int& most, int x) { most = std::max(most, x); }};
  ints(4, 2).foreach ([unregistered](int x) { unregistered.add(x); });
  unlikeSpark("shared-09", unregistered.value(), "4");
}

TEST_F(SharedCases, ATaskSeesOnlyItsOwnAdditions) {
  const auto a = sc.longAccumulator();
  a.add(100);
  const auto addAndRead = [a](int) {
    a.add(1);
    return static_cast<int>(a.value());
  };
  asInSpark("shared-10", {mapped(ints(4, 2), addAndRead).collect(), a.value()}, "([1, 2, 1, 2], 104)");
}

TEST_F(SharedCases, AShuffledPartitionAddsOnce) {
  const auto calls = sc.longAccumulator();
  const auto pairs = counted(ints(4, 2), calls).keyBy([](int x) { return x % 2; });
  const auto sums = pairs.reduceByKey(std::plus{});
  const auto lazily = calls.value();
  sums.count();
  sums.count();
  asInSpark("shared-11", {lazily, calls.value()}, "(0, 4)");

  calls.reset();
  counted(ints(10, 2), calls).sortBy(std::identity{}).count();
  unlikeSpark("shared-12", calls.value(), "10");
}

TEST_F(SharedCases, Broadcasts) {
  const auto b = sc.broadcast(std::map<int, std::string>{{1, "one"}});
  const auto r =
      ints(2, 2).map([b](int x) { return b->contains(x) ? std::optional{b->at(x)} : std::nullopt; });
  const auto first = r.collect();
  b.unpersist();
  asInSpark("shared-13", {first, r.collect(), b.value()},
            R"(([Some("one"), None], [Some("one"), None], {1: "one"}))");

  b.destroy();
  asInSpark("shared-14", failure([&] { return b.value(); }),
            "IllegalState: broadcast at FILE:N: the value has been destroyed");
}

TEST_F(SharedCases, TaskContextDescribesTheTask) {
  const auto describeTask = [](int) {
    const TaskContext& task = *TaskContext::get();
    return std::tuple{task.partitionId(), task.numPartitions(), task.attemptNumber()};
  };
  unlikeSpark(
      "shared-15",
      {TaskContext::get() == nullptr, TaskContext::getPartitionId(), ints(3, 3).map(describeTask).collect()},
      "(true, 0, [(0, 3, 0), (1, 3, 0), (2, 3, 0)])");

  restart("local[1]");
  const auto ids = ints(2, 2).map(
      [](int) { return std::pair{TaskContext::get()->stageId(), TaskContext::get()->taskAttemptId()}; });
  asInSpark("shared-16", {ids.collect(), ids.collect()}, "([(0, 0), (0, 1)], [(1, 2), (1, 3)])");

  const auto bothIndexes = [](std::size_t index, auto) {
    return std::array{std::pair{index, TaskContext::getPartitionId()}};
  };
  asInSpark("shared-17", ints(4, 4).mapPartitionsWithIndex(bothIndexes).coalesce(2).collect(),
            "[(0, 0), (1, 0), (2, 1), (3, 1)]");
}

TEST_F(SharedCases, CompletionListenersRunLastAddedFirst) {
  const auto log = sc.collectionAccumulator<std::string>();
  ints(1, 1).foreach ([log](int) {
    TaskContext::get()->addTaskCompletionListener([log] { log.add("first added"); });
    TaskContext::get()->addTaskCompletionListener([log] { log.add("second added"); });
    log.add("body");
  });
  asInSpark("shared-18", log.value(), R"(["body", "second added", "first added"])");
}

TEST_F(SharedCases, TasksSeeTheLocalPropertiesOfTheAction) {
  sc.setLocalProperty("k", "v");
  const auto r = ints(1, 1).map([](int) { return TaskContext::get()->getLocalProperty("k"); });
  const auto whileSet = r.collect();
  sc.setLocalProperty("k", std::nullopt);
  asInSpark("shared-19", {whileSet, r.collect()}, R"(([Some("v")], [None]))");
}

TEST_F(FailCases, AFailedJobNamesTheTaskAndNestsTheCause) {
  const auto r = mapped(ints(4, 2), [](int x) { return divide(10, x - 3); });
  asInSpark("fail-01", failure([&] { return r.collect(); }), "JobFailed <- exception: / by zero");
  std::string message;
  try {
    r.count();
  } catch (const JobFailed& error) {
    message = error.what();
  }
  unlikeSpark("fail-02", Shown::verbatim(withoutLines(message)),
              "count at FILE:N: partition 1 of stage 1 failed after 1 attempt: / by zero");
}

TEST_F(FailCases, TheMasterSetsTheAttempts) {
  std::vector<Shown> attempts;
  for (const std::string master : {"local", "local[2]", "local[2,1]", "local[2,3]", "local[*,4]"}) {
    restart(master);
    std::atomic<int> tries = 0;
    EXPECT_THROW(mapped(ints(1, 1), [&tries](int) { return divide(++tries, 0); }).count(), JobFailed);
    attempts.push_back({master, tries.load()});
  }
  asInSpark("fail-03", attempts,
            R"([("local", 1), ("local[2]", 1), ("local[2,1]", 1), ("local[2,3]", 3), ("local[*,4]", 4)])");

  restart("local[2]", Conf{}.set("spark.task.maxFailures", "4"));
  unlikeSpark("fail-04", mapped(ints(1, 1), [](int x) { return divide(x, attemptNumber()); }).collect(),
              "[1]");
}

TEST_F(FailCases, FailedAttemptsAddNothing) {
  restart("local[2,3]");
  const auto calls = sc.longAccumulator();
  const auto r = mapped(counted(ints(4, 2), calls),
                        [](int x) { return x == 4 && attemptNumber() < 2 ? divide(x, 0) : x; });
  asInSpark("fail-05", {tasks([&] { return r.collect(); }), calls.value()}, "([4], 4)");
}

TEST_F(FailCases, AJobGroupCanBeCancelled) {
  sc.setJobGroup("g", "slow");
  const auto pending = startEndless(ints(1, 1));
  sc.clearJobGroup();
  sc.cancelJobGroup("g");
  asInSpark("fail-07", failure([&] { return pending.get(); }),
            "JobCancelled: count at FILE:N: job 0 was cancelled with its job group 'g'");
}

TEST_F(FailCases, AFutureCanBeCancelled) {
  auto pending = startEndless(ints(1, 1));
  pending.cancel();
  asInSpark("fail-06", {pending.isCancelled(), attempt([&] { return pending.get(); }), ints(3, 2).count()},
            "(true, throws JobCancelled, 3)");
}

TEST_F(FailCases, TheBudgetBoundsResults) {
  const auto collectBlocks = [&](std::size_t count) {
    return ints(count, 4).map([](int) { return std::string(500'000, 'x'); }).collect().size();
  };
  restart("local[2]", Conf{}.set("spark.driver.maxResultSize", "1m").set("spark.driver.memory", "64m"));
  unlikeSpark("fail-08", {collectBlocks(4), attempt([&] { return collectBlocks(200); })},
              "(4, throws JobFailed)");
}

TEST_F(FailCases, ALongLineageRuns) {
  Rdd<int> r = ints(2, 1);
  for (int i = 0; i < 3000; ++i) r = plusOne(r);
  unlikeSpark("fail-09", r.collect(), "[3001, 3002]");
}

TEST_F(FailCases, ContextsStopAndRunIndependently) {
  const Context second{sc.getConf()};
  unlikeSpark("fail-11", {second.range(0, 3).count(), ints(2, 1).count()}, "(3, 2)");

  const auto r = ints(2, 1);
  r.context().stop();
  r.context().stop();
  asInSpark("fail-10", failure([&] { return r.count(); }),
            "IllegalState: count at FILE:N: the context has been stopped");
  EXPECT_EQ(second.range(0, 3).count(), 3U);
}

TEST_F(ConfCases, Sizes) {
  std::vector<Shown> sizes;
  for (const std::string text : {"1", "1b", "1k", "1kb", "1K", "2m", "3g", "1t", "1p", " 1g ", "1kib", "1.5g",
                                 "1 g", "-1", "1x", ""}) {
    sizes.push_back({text, attempt([&] { return Conf{}.set("k", text).getSizeAsBytes("k", 0); })});
  }
  asInSpark("conf-01", sizes,
            R"([("1", 1), ("1b", 1), ("1k", 1024), ("1kb", 1024), ("1K", 1024), ("2m", 2097152), )"
            R"(("3g", 3221225472), ("1t", 1099511627776), ("1p", 1125899906842624), )"
            R"((" 1g ", 1073741824), ("1kib", throws InvalidArgument), )"
            R"(("1.5g", throws InvalidArgument), ("1 g", throws InvalidArgument), )"
            R"(("-1", throws InvalidArgument), ("1x", throws InvalidArgument), )"
            R"(("", throws InvalidArgument)])");

  const Conf c = Conf{}.set("bare", "5").set("size", "1536k").set("time", "1999ms");
  asInSpark(
      "conf-03",
      {c.getSizeAsMb("bare"), c.getSizeAsMb("size"), c.getTimeAsSeconds("bare"), c.getTimeAsSeconds("time")},
      "(5, 1, 5, 1)");
}

TEST_F(ConfCases, Times) {
  std::vector<Shown> times;
  for (const std::string text :
       {"5", "1500us", "5ms", "5s", "5m", "5min", "2h", "1d", "5S", "-5s", "1.5s", "5sec", "5 s"}) {
    times.push_back({text, attempt([&] { return Conf{}.set("k", text).getTimeAsMs("k"); })});
  }
  asInSpark("conf-02", times,
            R"([("5", 5), ("1500us", 1), ("5ms", 5), ("5s", 5000), ("5m", 300000), ("5min", 300000), )"
            R"(("2h", 7200000), ("1d", 86400000), ("5S", 5000), ("-5s", -5000), )"
            R"(("1.5s", throws InvalidArgument), ("5sec", throws InvalidArgument), )"
            R"(("5 s", throws InvalidArgument)])");
}

TEST_F(ConfCases, TypedGetters) {
  const Conf c = Conf{}.set("t", "TRUE").set("y", "yes").set("n", " 7 ");
  unlikeSpark("conf-04",
              {c.getBoolean("t", false), attempt([&] { return c.getBoolean("y", false); }), c.getInt("n", 0),
               c.get("x", "default"), c.getOption("x"), attempt([&] { return c.get("x"); })},
              R"((true, throws InvalidArgument, 7, "default", None, throws InvalidArgument))");
}

TEST_F(ConfCases, Masters) {
  restart("local[3]", Conf{}.set("spark.mater", "local[9]"));
  Conf copy = sc.getConf();
  copy.setAppName("changed");
  asInSpark(
      "conf-05",
      {sc.master(), sc.defaultParallelism(), sc.getConf().get("spark.mater"), sc.appName() == "changed"},
      R"(("local[3]", 3, "local[9]", false))");

  std::vector<Shown> defaults;
  for (const char* master : {"local", "local[3]", "local[0]", "local[x]"}) {
    defaults.push_back(attempt([&] {
      restart(master);
      return std::pair{sc.defaultParallelism(), sc.defaultMinPartitions()};
    }));
  }
  asInSpark("conf-06", defaults, "[(1, 1), (3, 2), throws InvalidArgument, throws InvalidArgument]");
}

}  // namespace
}  // namespace tindra::test
