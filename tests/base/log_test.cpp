#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <sstream>

#include "base/raw_file.hpp"
#include "events/progress_bar.hpp"
#include "support/actions.hpp"
#include "support/temp_dir.hpp"

namespace tindra::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;
using testing::StartsWith;

/// Runs a job that calls `body` in each of its tasks.
void runTasks(const Context& sc, std::int64_t count, const std::function<void(std::int64_t)>& body) {
  sc.range(0, count, 1, count).foreach (body);
}

void runSmallJob(const Context& sc) {
  static_cast<void>(sc.range(0, 1, 1, 1).count());
}

class LogTest : public testing::Test {
 protected:
  /// One thread, so that the order of the messages is fixed.
  Conf logging(const char* level) {
    return withThreads(1).set("spark.log.level", level).setLogHandler([this](const LogRecord& record) {
      lines_.push_back(fmt::format("{} {}: {}", "TDIWEF"[static_cast<int>(record.level)], record.component,
                                   record.message));
    });
  }

  std::vector<std::string> takeLines() { return std::exchange(lines_, {}); }

 private:
  std::vector<std::string> lines_;
};

/// `pattern` is a regular expression in which `#` stands for an amount with its unit, and `@` for a call
/// site.
testing::Matcher<const std::string&> reads(std::string_view pattern) {
  std::string expression;
  for (const char letter : pattern) {
    if (letter == '#')
      expression += "[0-9.]+ [a-zA-Z]+";
    else if (letter == '@')
      expression += "[(][a-zA-Z]+ at log_test.cpp:[0-9]+[)]";
    else
      expression += letter;
  }
  return MatchesRegex(expression);
}

TEST_F(LogTest, UsersTextCannotForgeALineOrCommandATerminal) {
  const Context sc{logging("INFO").setAppName("a\nb\x1b[2J\u009b\u00e9")};
  EXPECT_THAT(takeLines(), testing::Contains(HasSubstr("a\\x0ab\\x1b[2J\\u009b\u00e9")));
}

TEST_F(LogTest, InfoTellsTheStoryOfAJob) {
  const TempDir folder;
  const Context sc{logging("INFO").setAppName("story").set("spark.executor.memory", "1g")};
  const std::string file = folder.write("in", "a\nb\n");
  const auto lines = sc.textFile(file).repartition(1);
  EXPECT_EQ(lines.count(), 2U);
  EXPECT_THAT(
      takeLines(),
      ElementsAre(
          "I context: 'story' starts on local[1] with 1 thread and a budget of 1.0 GiB",
          reads("I scheduler: job 0 @ starts with 2 stages"),
          reads("I scheduler: stage 0 @ starts with 1 task"), "I io: input split " + file + ":0+4",
          reads("I task: task 0.0 of stage 0 finished in #, read 4.0 B of input, wrote # of shuffle data"),
          reads("I scheduler: stage 0 @ finished in #, read 4.0 B of input, wrote # of shuffle data"),
          reads("I scheduler: stage 1 @ starts with 1 task"),
          reads("I task: task 0.0 of stage 1 finished in #, read # of shuffle data"),
          reads("I scheduler: stage 1 @ finished in #, read # of shuffle data"),
          reads("I scheduler: job 0 @ finished in #")));
  EXPECT_EQ(lines.count(), 2U);
  EXPECT_THAT(takeLines(), Contains(reads("I scheduler: stage 2 @ was skipped")));
}

TEST_F(LogTest, FailedAttemptsArePartOfTheStory) {
  const Context sc{logging("INFO").setMaster("local[1,2]")};
  EXPECT_THROW(runTasks(sc, 1, [](std::int64_t) { throw std::runtime_error("no {comma}"); }), JobFailed);
  EXPECT_THAT(takeLines(),
              testing::IsSupersetOf({reads("I task: task 0.0 of stage 0 failed after #: no .comma."),
                                     reads("I task: task 0.1 of stage 0 failed after #: no .comma."),
                                     reads("I scheduler: job 0 @ failed after #: .*no .comma.")}));
}

TEST_F(LogTest, SpillsAndCachesThatDoNotFitAreReported) {
  const Context sc{
      logging("OFF").set("tindra.log.level.memory", "INFO").set("spark.storage.memoryFraction", "0")};
  EXPECT_EQ(sc.range(0, 1000).persist(StorageLevel::DISK_ONLY).count(), 1000U);
  EXPECT_THAT(takeLines(), ElementsAre(reads("I memory: task 0.0 of stage 0 spilled # to disk")));
  EXPECT_EQ(sc.range(0, 1000).cache().count(), 1000U);
  EXPECT_THAT(takeLines(), ElementsAre(reads("W memory: .* does not fit in memory.*")));
}

TEST_F(LogTest, AComponentsOwnLevelGoesBeforeTheCommonOne) {
  const Context sc{logging("WARN").set("tindra.log.level.scheduler", "off")};
  runSmallJob(sc);
  EXPECT_THAT(takeLines(), IsEmpty());
  sc.setLogLevel("debug");
  runSmallJob(sc);
  EXPECT_THAT(takeLines(), ElementsAre("D task: task 0.0 of stage 1 starts", StartsWith("I task: ")));
  sc.setLogLevel("task", "ERROR");
  runSmallJob(sc);
  EXPECT_THAT(takeLines(), IsEmpty());
  EXPECT_THAT([&] { sc.setLogLevel("LOUD"); }, throwsWith<InvalidArgument>("DEBUG, INFO", "'LOUD'"));
  EXPECT_THAT([&] { sc.setLogLevel("tasks", "INFO"); },
              throwsWith<InvalidArgument>("scheduler, task", "'tasks'"));
}

TEST_F(LogTest, TheLevelMayChangeDuringAJob) {
  const Context sc{logging("WARN")};
  runTasks(sc, 1, [&](std::int64_t) { sc.setLogLevel("INFO"); });
  EXPECT_THAT(takeLines(), ElementsAre(reads("I task: task 0.0 of stage 0 finished in #")));
  runTasks(sc, 1, [&](std::int64_t) { sc.setLogLevel("OFF"); });
  EXPECT_THAT(takeLines(), ElementsAre(HasSubstr("job 1"), HasSubstr("stage 1")));
}

// conf-05
TEST_F(LogTest, AMisspeltKeyWarnsAndEachContextHasItsOwnLog) {
  const Context sc{logging("WARN").set("spark.mater", "local[9]")};
  const Context quiet{logging("ERROR").set("spark.mater", "local[9]")};
  EXPECT_THAT(takeLines(),
              ElementsAre("W conf: spark.mater (from code) is ignored: did you mean spark.master?"));
}

TEST_F(LogTest, AHandlerThatThrowsFailsNoJob) {
  const Context sc{logging("ALL").setLogHandler([](const LogRecord&) { throw std::runtime_error("full"); })};
  EXPECT_EQ(sc.range(0, 5).count(), 5U);
}

TEST_F(LogTest, WarningsGoToStandardErrorByDefault) {
  testing::internal::CaptureStderr();
  runSmallJob(Context{withThreads(1).set("spark.serializer", "kryo")});
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              MatchesRegex("[-0-9]{10} [:.0-9]{12} warning tindra.conf: spark.serializer [^\n]*\n"));
}

TEST_F(LogTest, AFileIsAppendedToInThePatternGiven) {
  const TempDir folder;
  const std::string file = folder / "logs/job.log";
  Conf conf =
      withThreads(1).set("tindra.log.file", file).set("tindra.log.pattern", "%l|%n").set("spark.mater", "");
  const Context first{conf};
  const Context second{conf};
  std::ostringstream content;
  content << std::ifstream{file}.rdbuf();
  EXPECT_EQ(content.str(), "warning|conf\nwarning|conf\n");
  EXPECT_THAT([&] { return Context{conf.set("tindra.log.file", folder.path())}; },
              throwsWith<InvalidArgument>("tindra.log.file is", "(from code)", "Is a directory"));
}

TEST(ProgressBarTest, StagesShareTheWidth) {
  const std::array<detail::StageProgress, 3> stages{{{3, 5, 2, 10}, {4, 0, 0, 8}, {5, 0, 0, 1}}};
  EXPECT_EQ(detail::drawProgress(stages, 40), "[Stage 3:=========>        (5 + 2) / 10]");
  EXPECT_EQ(detail::drawProgress(stages, 72),
            "[Stage 3:=======>      (5 + 2) / 10][Stage 4:>              (0 + 0) / 8]");
  EXPECT_EQ(detail::drawProgress(stages, 12), "[Stage 3:(5 ");
}

/// Puts a new pseudo-terminal of 41 columns in the place of standard error.
class TerminalTest : public testing::Test {
 protected:
  void SetUp() override {
    std::array<char, 128> name{};
    ASSERT_EQ(::unlockpt(screen_.descriptor()), 0);
    ASSERT_EQ(::ptsname_r(screen_.descriptor(), name.data(), name.size()), 0);
    const detail::RawFile terminal{name.data(), O_WRONLY | O_NOCTTY, "the terminal"};
    const winsize size{24, 41, 0, 0};
    ASSERT_EQ(::ioctl(terminal.descriptor(), TIOCSWINSZ, &size), 0);
    ASSERT_EQ(::dup2(terminal.descriptor(), STDERR_FILENO), STDERR_FILENO);
    setTerminalType("xterm");
  }

  void TearDown() override {
    ::dup2(original_, STDERR_FILENO);
    ::close(original_);
  }

  static void setTerminalType(const char* type) {
    ::setenv("TERM", type, 1);  // NOLINT(concurrency-mt-unsafe): no other thread runs
  }

  static Conf withBar() {
    return withThreads(1)
        .set("spark.ui.showConsoleProgress", "true")
        .set("spark.ui.consoleProgress.update.interval", "20ms");
  }

  /// Reads on until the output holds `text`, and returns all of it so far.
  const std::string& readUntil(std::string_view text) {
    std::array<char, 256> buffer{};
    pollfd request{screen_.descriptor(), POLLIN, 0};
    while (output_.find(text) == std::string::npos && ::poll(&request, 1, 60'000) == 1) {
      const ssize_t count = ::read(request.fd, buffer.data(), buffer.size());
      if (count <= 0) break;
      output_.append(buffer.data(), static_cast<std::size_t>(count));
    }
    return output_;
  }

  /// The output, with `<result>` for what a program would print now.
  const std::string& outputWithResult() {
    fmt::print(stderr, "<result>");
    return readUntil("<result>");
  }

 private:
  detail::RawFile screen_{"/dev/ptmx", O_RDWR | O_NOCTTY, "a pseudo-terminal"};
  int original_ = ::dup(STDERR_FILENO);
  std::string output_;
};

constexpr std::string_view kBar = "\r[Stage 0:=========>         (1 + 1) / 2]\x1B[K\r";

TEST_F(TerminalTest, ALongStageHasABarThatIsGoneWhenTheActionReturns) {
  const Context sc{withBar()};
  runTasks(sc, 2, [&](std::int64_t task) {
    if (task == 1) readUntil(kBar);
  });
  EXPECT_THAT(outputWithResult(), testing::AllOf(HasSubstr(std::string{kBar}), EndsWith("\r\x1B[K<result>")));
}

TEST_F(TerminalTest, AMessageErasesTheBarFirst) {
  const Context sc{withBar().set("tindra.log.level.task", "INFO").set("tindra.log.pattern", "%v")};
  runTasks(sc, 2, [&](std::int64_t task) {
    if (task == 1) readUntil(kBar);
  });
  EXPECT_THAT(outputWithResult(), HasSubstr("\r\x1B[Ktask 1.0 of stage 0 finished"));
}

TEST_F(TerminalTest, ThereIsNoBarUnlessItIsAskedFor) {
  const Context sc{withBar().remove("spark.ui.showConsoleProgress")};
  runTasks(sc, 1, [](std::int64_t) { std::this_thread::sleep_for(std::chrono::milliseconds{700}); });
  EXPECT_EQ(outputWithResult(), "<result>");
}

TEST_F(TerminalTest, AFileOrADumbTerminalCannotShowABar) {
  EXPECT_TRUE(detail::ProgressBar::isPossible());
  testing::internal::CaptureStderr();
  EXPECT_FALSE(detail::ProgressBar::isPossible());
  testing::internal::GetCapturedStderr();
  setTerminalType("dumb");
  EXPECT_FALSE(detail::ProgressBar::isPossible());
}

}  // namespace
}  // namespace tindra::test
