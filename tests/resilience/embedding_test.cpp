// Living in someone else's process.

#include <dlfcn.h>
#include <pthread.h>
#include <sys/time.h>

#include <clocale>
#include <csignal>
#include <fstream>
#include <locale>

#include "resilience/process.hpp"
#include "support/errors.hpp"
#include "support/faults.hpp"
#include "support/temp_dir.hpp"

namespace tindra::test {
namespace {

namespace fs = std::filesystem;

std::size_t countTaskThreads() {
  std::size_t count = 0;
  for (const auto& thread : fs::directory_iterator{"/proc/self/task"}) {
    std::string name;
    std::ifstream{thread.path() / "comm"} >> name;
    if (name.starts_with("tindra")) ++count;
  }
  return count;
}

/// The kernel lists a thread for a moment after it is joined.
void expectThreadsEnd() {
  waitUntil([] { return countTaskThreads() == 0; });
}

/// Shuffles, caches, writes and reads numbers with a decimal point.
std::vector<std::string> roundTrip(const Context& sc) {
  const TempDir folder;
  const Numbers numbers = sc.range(0, 5000, 1, 4).repartition(3).persist(StorageLevel::MEMORY_AND_DISK);
  numbers.map([](std::int64_t number) { return static_cast<double>(number) + 1000.5; })
      .saveAsTextFile(folder / "out", {.compression = Compression::gzip});
  return sc.textFile(folder / "out").collect();
}

/// What belongs to the host.
std::vector<std::string> processState() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): it only reads
  std::vector<std::string> state{std::setlocale(LC_ALL, nullptr), std::locale{}.name(), fs::current_path()};
  sigset_t blocked;
  ::pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  for (int signal = 1; signal <= SIGSYS; ++signal) {
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    state.push_back(testing::PrintToString(std::tuple{reinterpret_cast<void*>(action.sa_handler),
                                                      action.sa_flags, ::sigismember(&blocked, signal)}));
  }
  state.push_back(testing::PrintToString(std::tuple{reinterpret_cast<void*>(std::get_new_handler()),
                                                    reinterpret_cast<void*>(std::get_terminate())}));
  return state;
}

TEST(EmbeddingTest, E1TheProcessIsLeftAsItWasAndNothingIsPrinted) {
  expectThreadsEnd();
  const std::vector<std::string> before = processState();
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  {
    const Context sc{spillingConf()};
    EXPECT_EQ(countTaskThreads(), 2U);
    EXPECT_EQ(roundTrip(sc).size(), 5000U);
    const Numbers doomed = visiting(sc.range(0, 9), [](std::int64_t) { throw std::runtime_error("no"); });
    EXPECT_THROW(static_cast<void>(doomed.count()), JobFailed);
    EXPECT_EQ(processState(), before);
  }
  const std::string printed = testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr();
  EXPECT_EQ(printed, "");
  EXPECT_EQ(processState(), before);
  expectThreadsEnd();
}

TEST(EmbeddingTest, E2AForkedChildGetsAnErrorAndLeavesTheParentsSpillsAlone) {
  std::optional<Context> sc{spillingConf()};
  std::atomic<int> calls = 0;
  std::optional<Numbers> stored =
      counting(sc->range(0, 1000, 1, 4), calls).repartition(2).persist(StorageLevel::DISK_ONLY);
  const std::vector<std::int64_t> expected = stored->collect();
  expectInChild([&] {
    EXPECT_THAT([&] { return stored->count(); }, throwsWith<IllegalState>("forked", "make a new one"));
    sc->cancelAllJobs();
    sc->stop();
    stored.reset();
    sc.reset();
  });
  EXPECT_EQ(stored->collect(), expected);
  EXPECT_EQ(stored->unpersist().collect(), expected);
  EXPECT_EQ(calls, 1000);
  EXPECT_EQ(sc->metrics().tasksFailed, 0U);
}

// ThreadSanitizer cannot start threads in the child of a process that has some.
#ifndef BOOST_USE_TSAN
TEST(EmbeddingTest, E2AForkedChildCanMakeItsOwnContext) {
  const Context sc{spillingConf()};
  const std::vector<std::string> expected = roundTrip(sc);
  expectInChild([&] { EXPECT_EQ(roundTrip(Context{spillingConf()}), expected); });
}
#endif

TEST(EmbeddingTest, E3AGlobalContextEndsCleanly) {
  expectInChild([] {
    // The RDD is made first, and so is destroyed after its context.
    static std::optional<Numbers> stored;
    static const Context sc{spillingConf()};
    sc.setJobGroup("global");
    stored = sc.range(0, 100, 1, 2).repartition(2).persist(StorageLevel::DISK_ONLY);
    std::exit(stored->count() == 100 ? 0 : 1);  // NOLINT(concurrency-mt-unsafe): that is the test
  });
}

TEST(EmbeddingTest, E3DestroyingAContextCancelsItsJob) {
  std::optional<Context> sc{spillingConf()};
  std::atomic<int> calls = 0;
  const Numbers endless = counting(sc->range(0, INT64_MAX, 1, 4), calls).repartition(2);
  auto pending = endless.countAsync();
  waitUntil([&] { return calls > 0; });
  const std::shared_ptr<detail::MemoryBudget> memory = sc->engine()->memory;
  sc.reset();
  EXPECT_THAT([&] { pending.get(); }, throwsWith<JobCancelled>("context was stopped"));
  EXPECT_EQ(memory->used(), 0U);
  EXPECT_EQ(memory->disk()->used(), 0U);
  expectThreadsEnd();
}

TEST(EmbeddingTest, E3UnloadingALibraryEndsItsContext) {
  // On a thread of its own: a library stays loaded while a thread has thread-local objects of it.
  void* library = nullptr;
  std::thread{[&] {
    library = ::dlopen(TINDRA_PLUGIN, RTLD_NOW);
    ASSERT_NE(library, nullptr);
    const auto count = reinterpret_cast<std::size_t (*)()>(::dlsym(library, "countInPlugin"));
    ASSERT_NE(count, nullptr);
    EXPECT_EQ(count(), 100U);
  }}.join();
  ASSERT_EQ(countTaskThreads(), 2U);
  ASSERT_EQ(::dlclose(library), 0);
  EXPECT_EQ(::dlopen(TINDRA_PLUGIN, RTLD_NOW | RTLD_NOLOAD), nullptr);
  expectThreadsEnd();
}

TEST(EmbeddingTest, E4ManyHostThreadsShareTwoContextsAndTheirRdds) {
  const TempDir folder;
  const std::array contexts{Context{roomyConf("local[3]")},
                            Context{roomyConf("local[3]").set("spark.memory.fraction", "0.00002")}};
  std::vector<Numbers> shared;
  for (const Context& sc : contexts) {
    sc.setCheckpointDir(folder.path());
    const Numbers checkpointed = sc.range(0, 500, 1, 4).repartition(3).checkpoint();
    shared.push_back(checkpointed.repartition(5).persist(StorageLevel::MEMORY_AND_DISK).repartition(3));
  }
  const auto work = [&](std::size_t host) {
    for (std::size_t round = 0; round < 12; ++round) {
      const Numbers& numbers = shared[(host + round) % 2];
      const auto level = static_cast<StorageLevel>(3 + round % 3);
      EXPECT_EQ(sortedElements(numbers.repartition(2).persist(level)), upTo(500));
      if (host == 0 && round < 4) numbers.cleanShuffleDependencies();
      if (host == 1) numbers.unpersist().persist(StorageLevel::MEMORY_AND_DISK_SER);
    }
  };
  std::vector<std::thread> hosts;
  hosts.reserve(8);
  for (std::size_t host = 0; host < 8; ++host) hosts.emplace_back(work, host);
  for (std::thread& host : hosts) host.join();
  shared.clear();
  for (const Context& sc : contexts) {
    EXPECT_EQ(memoryUsed(sc), 0U);
    EXPECT_EQ(diskUsed(sc), 0U);
  }
}

TEST(EmbeddingTest, E4TheHostsMemoryIsNotChargedToAContext) {
  const std::string hosts(std::size_t{70} << 20U, 'h');
  const Context sc{Conf{}.set("spark.executor.memory", "64m")};
  EXPECT_EQ(sc.range(0, 1000, 1, 2).repartition(2).cache().count(), 1000U);
  EXPECT_EQ(sc.metrics().spilledBytes, 0U);
  EXPECT_EQ(hosts.back(), 'h');
}

class DecimalComma final : public std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\3"; }
};

TEST(EmbeddingTest, E5ALocaleAndTimerSignalsChangeNothing) {
  const Conf conf = roomyConf().set("spark.memory.fraction", "0.00001");
  const std::vector<std::string> expected = roundTrip(Context{conf});
  ASSERT_THAT(expected, testing::Contains("1000.5"));
  expectInChild([&] {
    std::locale::global(std::locale{std::locale::classic(), new DecimalComma});
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no thread runs yet. Few machines have it.
    static_cast<void>(std::setlocale(LC_ALL, "de_DE.UTF-8"));
    static std::atomic<int> signals = 0;
    struct sigaction action{};  // without SA_RESTART
    action.sa_handler = [](int) { ++signals; };
    ASSERT_EQ(::sigaction(SIGALRM, &action, nullptr), 0);

    const Context sc{conf};
    // With this thread deaf, the signals go to the threads that read and write.
    sigset_t alarm;
    ::sigemptyset(&alarm);
    ::sigaddset(&alarm, SIGALRM);
    ::pthread_sigmask(SIG_BLOCK, &alarm, nullptr);
    const itimerval often{{0, 200}, {0, 200}};
    ASSERT_EQ(::setitimer(ITIMER_REAL, &often, nullptr), 0);
    waitUntil([&] {
      EXPECT_EQ(roundTrip(sc), expected);
      return signals > 20;
    });
  });
}

}  // namespace
}  // namespace tindra::test
