#include <gmock/gmock.h>

#include <csignal>
#include <sstream>
#include <thread>
#include <tindra/tindra.hpp>

#include "support/errors.hpp"
#include "support/temp_dir.hpp"
#include "ui/client.hpp"
#include "ui/history.hpp"

namespace tindra::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using ui::kMillisecond;
using ui::Status;

Conf withUi() {
  return Conf{false}.setMaster("local[2]").set("spark.ui.enabled", "true").set("spark.ui.port", "0");
}

Conf withLog(const TempDir& logs) {
  return withUi().set("spark.eventLog.enabled", "true").set("spark.eventLog.dir", "file://" + logs.path());
}

Api apiOf(const Context& sc) {
  return {sc.uiWebUrl().value()};
}

std::string contentOf(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream{path}.rdbuf();
  return text.str();
}

void runTasks(const Rdd<std::int64_t>& rdd, const std::function<void(std::int64_t)>& use) {
  rdd.foreach (use);
}

/// Three jobs: one that shuffles and caches, one that skips a stage, and one that fails.
Rdd<std::int64_t> runSomeJobs(const Context& sc) {
  auto shuffled = sc.range(0, 100, 1, 4).repartition(2);
  shuffled.setName("numbers");
  shuffled.cache();
  sc.setJobGroup("group", "a \"quote\", a\nbreak, \xc3\xa9 and \xff");
  shuffled.count();
  sc.clearJobGroup();
  runTasks(shuffled, [sum = sc.longAccumulator("sum")](std::int64_t number) { sum.add(number); });
  EXPECT_THROW(runTasks(sc.range(0, 1, 1, 1), [](std::int64_t) { throw std::runtime_error("boom"); }),
               JobFailed);
  return shuffled;
}

struct HistoryServer {
  explicit HistoryServer(const std::string& folder) : history(folder) {}
  [[nodiscard]] Api of(const std::string& id) const { return {server.url(), id}; }

  ui::History history;
  ui::HttpServer server{{}, [this](const ui::Request& request) { return ui::respond(history, request); }};
};

TEST(LiveUiTest, IsOffByDefault) {
  EXPECT_EQ(Context{Conf{false}}.uiWebUrl(), std::nullopt);
}

TEST(LiveUiTest, ServesSparksRoutes) {
  const Context sc{withUi()};
  const auto cached = runSomeJobs(sc);
  const Api api = apiOf(sc);
  EXPECT_THAT(api.url, testing::StartsWith("http://127.0.0.1:"));
  EXPECT_EQ(api("")["attempts"][0]["endTimeEpoch"], -1);
  EXPECT_EQ(api.column("jobs", "status"), R"(["FAILED","SUCCEEDED","SUCCEEDED"])");
  EXPECT_EQ(api.column("jobs", "numSkippedTasks"), "[0,4,0]");
  EXPECT_EQ(api.column("jobs?status=failed", "jobId"), "[2]");
  EXPECT_EQ(api.column("jobs?offset=1&length=1", "jobId"), "[1]");
  EXPECT_EQ(api("jobs/0")["description"], "a \"quote\", a\nbreak, \xc3\xa9 and \xef\xbf\xbd");
  EXPECT_EQ(api.column("stages", "status"), R"(["FAILED","COMPLETE","SKIPPED","COMPLETE","COMPLETE"])");
  EXPECT_EQ(api("stages/0/0")["shuffleWriteBytes"], sc.metrics().shuffleBytesWritten);
  EXPECT_EQ(api("stages/1")[0]["shuffleReadBytes"], sc.metrics().shuffleBytesRead);
  EXPECT_EQ(api("stages/0/0")["tasks"].size(), 4U);
  EXPECT_EQ(api.column("stages/0/0/taskList?sortBy=-partition&offset=1&length=2", "partitionId"), "[2,1]");
  EXPECT_EQ(api("stages/0/0/taskSummary?quantiles=0.5,1.0")["duration"].size(), 2U);
  EXPECT_EQ(api.column("stages/4/0/taskList", "errorMessage"), R"(["boom"])");
  EXPECT_EQ(api.column("errors", "message"), R"(["boom"])");
  EXPECT_EQ(api.column("accumulators", "value"), R"(["4950"])");
  EXPECT_EQ(api.column("executors", "completedTasks"), "[8]");
  EXPECT_EQ(api.column("storage/rdd", "name"), R"(["numbers"])");
  EXPECT_EQ(api("storage/rdd")[0]["memoryUsed"], sc.getPersistentRDDs().begin()->second.memoryBytes);
  EXPECT_GT(api("memory")["samples"].back()["storage"], 0);

  cached.unpersist();
  cached.count();
  EXPECT_EQ(api.column("storage/rdd", "name"), "[]");
}

TEST(LiveUiTest, ShowsARunningJobAndThenThatItWasCancelled) {
  const Context sc{withUi()};
  const Api api = apiOf(sc);
  const auto look = [&](std::int64_t) {
    EXPECT_EQ(api.column("jobs?status=running", "numActiveTasks"), "[1]");
    EXPECT_EQ(api.column("stages/0/0/taskList", "status"), R"(["RUNNING"])");
    sc.cancelAllJobs();
    while (!TaskContext::get()->isInterrupted()) std::this_thread::yield();
  };
  EXPECT_THROW(runTasks(sc.range(0, 1, 1, 1), look), JobCancelled);
  EXPECT_EQ(api.column("jobs", "cancelled"), "[true]");
  EXPECT_EQ(api.column("stages/0/0/taskList", "status"), R"(["KILLED"])");
}

TEST(LiveUiTest, AdvisesToCacheWhatIsComputedTwiceUnlessItIsASource) {
  const Context sc{withUi().setMaster("local[1]")};
  const auto slowly = [](std::int64_t) { std::this_thread::sleep_for(std::chrono::milliseconds{260}); };
  const auto source = sc.range(0, 1, 1, 1);
  source.count();
  runTasks(source, slowly);
  const auto negated = source.map(std::negate{});
  negated.count();
  EXPECT_EQ(apiOf(sc)("overview")["advice"].dump(), "[]");
  runTasks(negated, slowly);
  EXPECT_THAT(apiOf(sc)("overview")["advice"].at(0)["finding"].dump(), HasSubstr("(map at ui_test.cpp:"));
}

TEST(LiveUiTest, SaysWhatIsWrongWithARequest) {
  const Context sc{withUi()};
  sc.range(0, 1).count();
  const Api api = apiOf(sc);
  EXPECT_EQ(api.raw("jobs/99").body, "unknown job: 99");
  for (const char* route :
       {"jobs/-1", "jobs/0/x", "stages/x", "stages/0/1", "storage", "storage/rdd/0", "logs"})
    EXPECT_EQ(api.raw(route).status, 404) << route;
  for (const char* route :
       {"taskList?length=-1", "taskList?sortBy=x", "taskSummary?quantiles=2", "taskSummary?quantiles=nan"})
    EXPECT_EQ(api.raw(std::string{"stages/0/0/"} + route).status, 400) << route;
  EXPECT_EQ(api.raw("stages/0/0/taskList?offset=9223372036854775807&length=9223372036854775807").body, "[]");
  EXPECT_EQ(ask(api.url, "GET /../app.js").status, 404);
}

TEST(LiveUiTest, KeepsABoundedHistoryAndCountsAll) {
  const Context sc{withUi()
                       .set("spark.ui.retainedJobs", "2")
                       .set("spark.ui.retainedStages", "4")
                       .set("spark.ui.retainedTasks", "3")};
  for (int job = 0; job < 6; ++job) sc.range(0, 10, 1, 10).count();
  const Api api = apiOf(sc);
  EXPECT_EQ(api.column("jobs", "jobId"), "[5,4]");
  EXPECT_EQ(api.column("stages", "numCompleteTasks"), "[10,10,10,10]");
  EXPECT_EQ(api.column("stages", "numRetainedTasks"), "[3,3,3,0]");
  EXPECT_EQ(api("overview")["numCompletedTasks"], 60);
}

TEST(GuardTest, RefusesOtherHostsAndMethods) {
  const Context sc{withUi()};
  const std::string url = apiOf(sc).url;
  EXPECT_THAT(ask(url, "GET /", "Host: 127.0.0.1:9\r\n").head, HasSubstr("default-src 'self'"));
  EXPECT_EQ(ask(url, "GET /", "Host: other.example\r\n").status, 403);
  EXPECT_EQ(ask(url, "GET /api/v1/version", "").status, 403);
  for (const char* method : {"POST", "PUT", "DELETE"})
    EXPECT_EQ(ask(url, std::string{method} + " /api/v1/applications").status, 405);
}

TEST(GuardTest, KnowsTheNamesOfThisMachine) {
  for (const char* host : {"localhost", "LOCALHOST:4040", "127.0.0.1:80", "[::1]", "[::1]:4040"})
    EXPECT_TRUE(ui::isOwnHost(host, "127.0.0.1")) << host;
  for (const char* host : {"", ":80", "localhost.example", "127.0.0.1.example:4040", "192.0.2.1"})
    EXPECT_FALSE(ui::isOwnHost(host, "127.0.0.1")) << host;
  EXPECT_TRUE(ui::isOwnHost("192.0.2.1:4040", "0.0.0.0"));
  EXPECT_TRUE(ui::isOwnHost("node.example:4040", "node.example"));
  EXPECT_FALSE(ui::isOwnHost("other.example:4040", "0.0.0.0"));
}

TEST(GuardTest, RedactsSecretsInThePagesAndTheLog) {
  const TempDir logs;
  const Context sc{withLog(logs)
                       .set("db.PassWord", "hunter2")
                       .set("db.url", "db?token=hunter2")
                       .set("db.user", "ann")
                       .set("db.dsn", "pg://bob:hunter2@db/x")
                       .set("my.api_key", "hunter2")};
  const Api api = apiOf(sc);
  const std::string page = api.raw("environment").body;
  for (const std::string& text : {page, contentOf(logs / (api.id + ".inprogress"))})
    EXPECT_THAT(text,
                testing::AllOf(Not(HasSubstr("hunter2")), HasSubstr("(redacted)"), HasSubstr("\"ann\"")));
  EXPECT_EQ(api("environment")["origins"]["db.user"], "code");
  EXPECT_EQ(api("environment")["origins"]["spark.ui.retainedJobs"], "default");
  EXPECT_THAT([] { Context{withUi().set("spark.redaction.regex", "(")}; },
              throwsWith<InvalidArgument>("spark.redaction.regex"));
}

TEST(GuestTest, LeavesSigpipeAloneAndSurvivesClientsThatHangUp) {
  ASSERT_NE(std::signal(SIGPIPE, SIG_DFL), SIG_ERR);
  const Context sc{withUi()};
  sc.range(0, 200, 1, 200).count();
  const Api api = apiOf(sc);
  for (int client = 0; client < 10; ++client)
    Connection{api.url}.send("GET /api/v1/applications/" + api.id +
                             "/stages/0 HTTP/1.1\r\nHost: localhost\r\n\r\n");
  EXPECT_EQ(api.raw("jobs").status, 200);
  sc.stop();
  EXPECT_EQ(std::signal(SIGPIPE, SIG_DFL), SIG_DFL);
}

TEST(GuestTest, TakesTheNextFreePortAndGivesItBack) {
  const Context first{withUi()};
  const int port = portOf(apiOf(first).url);
  Conf same = withUi().set("spark.ui.port", std::to_string(port));
  EXPECT_GT(portOf(apiOf(Context{same}).url), port);

  same.set("spark.port.maxRetries", "0");
  EXPECT_THAT([&] { Context{same}; }, throwsWith<IoError>("cannot listen", "spark.ui.port"));
  const Conf submitted =
      Conf{same}.set("spark.ui.enabled", "true", "tindra submit").set("spark.log.level", "OFF");
  EXPECT_EQ(Context{submitted}.uiWebUrl(), std::nullopt);
  first.stop();
  EXPECT_EQ(Context{same}.uiWebUrl(), first.uiWebUrl());
}

TEST(EventLogTest, ReplaysToWhatTheLiveUiShows) {
  const TempDir logs;
  const Context sc{withLog(logs)};
  const auto cached = runSomeJobs(sc);
  const Api live = apiOf(sc);
  const HistoryServer server{logs.path()};
  const Api past = server.of(live.id);
  for (const char* route : {"jobs", "stages?details=true&rdds=true", "jobs/0/timeline", "storage/rdd",
                            "executors", "environment", "accumulators", "errors"}) {
    const std::string expected = live.raw(route).body;
    EXPECT_EQ(past.raw(route).body, expected) << route;
  }
  EXPECT_EQ(past("")["state"], "running");
  EXPECT_TRUE(std::filesystem::exists(logs / (live.id + ".inprogress")));

  cached.count();
  sc.stop();
  EXPECT_EQ(past("")["state"], "finished");
  EXPECT_EQ(past.column("jobs", "jobId"), "[3,2,1,0]");
  EXPECT_EQ(past.raw("logs").status, 404) << "the file may hold more than the pages show";
  std::filesystem::create_symlink(logs / live.id, logs / "linked");
  EXPECT_EQ(server.of("linked").raw("jobs").status, 404);
}

TEST(EventLogTest, NeedsNoUiButAFolderThatCanBeMade) {
  const TempDir logs;
  Conf conf = withLog(logs).set("spark.ui.enabled", "false").set("spark.eventLog.dir", logs / "new");
  for (int run = 0; run < 3; ++run) EXPECT_EQ(Context{conf}.uiWebUrl(), std::nullopt);
  EXPECT_EQ(ui::History{logs / "new"}.list().size(), 3U);

  conf.set("spark.eventLog.dir", logs.write("file", ""));
  EXPECT_THAT([&] { Context{conf}; }, throwsWith<IoError>("event log", logs / "file"));
  conf.set("spark.eventLog.dir", "hdfs:///logs");
  EXPECT_THAT([&] { Context{conf}; }, throwsWith<InvalidArgument>("spark.eventLog.dir", "local folder"));
  EXPECT_THAT([&] { ui::History{logs / "missing"}; }, throwsWith<IoError>("missing"));
}

class ReplayTest : public testing::Test {
 protected:
  Api serve(const std::string& name, const std::string& content) {
    logs_.write(name, content);
    return server_.of(name.substr(0, name.find('.')));
  }

  const std::string fixture_ = contentOf(TINDRA_FIXTURES "/event_log_v1");
  const std::string firstJob_ =
      fixture_.substr(0, fixture_.find(R"({"Event":"SparkListenerJobStart","Job ID":1)"));
  const std::string nextLine_ = std::to_string(std::ranges::count(firstJob_, '\n') + 1);
  TempDir logs_;
  HistoryServer server_{logs_.path()};
};

TEST_F(ReplayTest, ReadsTheFirstVersionOfTheFormat) {
  const Api api = serve("log", fixture_);
  EXPECT_EQ(api("")["state"], "finished");
  EXPECT_EQ(api("")["damage"], "");
  EXPECT_EQ(api.column("jobs", "status"), R"(["SUCCEEDED","FAILED","SUCCEEDED","SUCCEEDED"])");
  EXPECT_EQ(api("stages/0/0")["inputRecords"], 60'000);
  EXPECT_EQ(api.column("accumulators", "value"), R"(["60000"])");
  EXPECT_EQ(api.column("storage/rdd?released=true", "name"), R"(["word counts"])");
}

TEST_F(ReplayTest, ADamagedLogShowsWhatCameBeforeAndSaysWhereItStopped) {
  const std::pair<std::string, const char*> damages[] = {
      {"not JSON", "it is not a JSON object"},
      {std::string(100'000, '['), "it is not a JSON object"},
      {R"({"Event":"SparkListenerJobEnd"})", "its field 'Job ID' is missing"},
      {R"({"Event":"SparkListenerJobEnd","Job ID":"x"})", "its field 'Job ID' is not valid"},
      {R"({"Event":"SparkListenerApplicationEnd","Timestamp":9223372036854775807})",
       "its field 'Timestamp' is not valid"},
      {R"({"Event":"SparkListenerLogStart","Tindra Log Format":2})",
       "it has format 2, and this Tindra reads up to 1"}};
  for (int number = 0; const auto& [line, reason] : damages) {
    const Api api =
        serve(std::to_string(number++), firstJob_ + line + "\n" + fixture_.substr(firstJob_.size()));
    EXPECT_EQ(api("")["damage"], "Reading stopped at line " + nextLine_ + ": " + reason + ".");
    EXPECT_EQ(api.column("jobs", "status"), R"(["SUCCEEDED"])");
  }
}

TEST_F(ReplayTest, TellsACrashFromAFileThatIsNoLog) {
  const Api crashed = serve("crashed.inprogress", firstJob_ + R"({"Event":"Spark)");
  EXPECT_EQ(crashed("")["damage"], "Reading stopped at line " + nextLine_ + ": it is cut off.");
  EXPECT_EQ(crashed.column("jobs", "jobId"), "[0]");
  EXPECT_EQ(serve("empty", "").column("jobs", "jobId"), "[]");
  EXPECT_EQ(server_.of("").column("", "state"), R"(["crashed","damaged"])");
  EXPECT_EQ(server_.of("..").raw("jobs").status, 404);
}

TEST_F(ReplayTest, PassesOverUnknownEventsAndAcceptsAnyOrder) {
  std::string reversed = "{\"Event\":\"com.example.Mine\"}\n\n";
  std::istringstream lines{fixture_};
  for (std::string line; std::getline(lines, line);) reversed.insert(0, line + "\n");
  const Api api = serve("log", reversed);
  EXPECT_EQ(api("")["damage"], "");
  EXPECT_EQ(api.column("jobs", "jobId"), "[3,2,1,0]");
  EXPECT_EQ(api.raw("stages?details=true").status, 200);
}

/// Feeds a store with stages whose times are made up.
class StoreTest : public testing::Test {
 protected:
  StoreTest() { store_.apply(ui::ExecutorAdded{4, 0}); }

  /// Runs a map of a source, with one task for each of `millis`. Tasks read in proportion to their time.
  void runStage(ui::Id rdd, const std::vector<std::int64_t>& millis, ui::Level level = {},
                std::int64_t spilled = 0) {
    const std::int64_t tasks = std::ssize(millis);
    const auto plan = std::make_shared<const ui::StagePlan>(
        ui::StagePlan{nextStage_++,
                      "count at a.cpp:9",
                      tasks,
                      {},
                      {{rdd - 1, "source", "", "", {}, {}, tasks},
                       {rdd, "", "map", "map at a.cpp:7", {rdd - 1}, level, tasks}}});
    store_.apply(ui::StageUpdate{plan, 0, tasks});
    for (std::int64_t task = 0; const std::int64_t time : millis) {
      const ui::Counters counters{
          .runTime = time * kMillisecond, .shuffleReadBytes = time * 1024, .spilledBytes = spilled};
      store_.apply(ui::TaskUpdate{
          {plan->id, 0}, false, {task, task, 0, task, 0, 0, counters.runTime, Status::succeeded, counters}});
      ++task;
    }
    store_.apply(
        ui::StageUpdate{plan, 0, tasks, 0, std::ranges::max(millis) * kMillisecond, Status::succeeded});
  }

  [[nodiscard]] std::string findings() const {
    std::string text;
    for (const ui::Advice& advice : store_.advisor.advice()) text += advice.finding;
    return text;
  }

  ui::StatusStore store_;
  ui::Id nextStage_ = 0;
};

TEST_F(StoreTest, HasNoAdviceOnEvenShortOrCachedWork) {
  runStage(1, {900, 1000, 1100, 1200});
  runStage(3, {1, 90});
  runStage(3, {1, 90});
  for (int use = 0; use < 2; ++use) runStage(5, {500, 500, 500, 500}, {.usesMemory = true});
  EXPECT_EQ(findings(), "");
}

TEST_F(StoreTest, FindsASkewedPartition) {
  runStage(1, {100, 100, 2048, 100});
  EXPECT_EQ(
      findings(),
      "Partition 2 of stage 0 (count at a.cpp:9) took 2.0 s, and the median task 100 ms. It read 2.0 MiB, "
      "against 100.0 KiB.");
}

TEST_F(StoreTest, FindsSpillingAndTooFewPartitions) {
  runStage(1, {1000}, {}, 4096);
  EXPECT_EQ(
      findings(),
      "Stage 0 (count at a.cpp:9) wrote 4.0 KiB to disk, which did not fit in memory or is persisted there."
      "Stage 0 (count at a.cpp:9) ran for 1.0 s on 1 of 4 threads.");
}

TEST_F(StoreTest, FindsAnRddThatIsComputedAgainAndSaysSoOnce) {
  for (int use = 0; use < 3; ++use) runStage(1, {100, 100, 100, 100});
  EXPECT_EQ(findings(),
            "Stage 2 computed RDD 1 (map at a.cpp:7), as stage 0 had done before. Its tasks ran for 400 ms.");
  EXPECT_EQ(store_.advisor.advice().front().count, 2);
}

TEST_F(StoreTest, ThinsMemorySamplesButKeepsThePeakAndTheLast) {
  for (std::int64_t time = 0; time < 20'000; ++time)
    store_.apply(ui::MemorySample{time, time == 777 ? 99'999 : time % 100});
  EXPECT_LE(store_.memory.size(), 1000U);
  EXPECT_EQ(std::ranges::max(store_.memory, {}, &ui::MemorySample::working).working, 99'999);
  EXPECT_EQ(store_.memory.back().time, 19'999);
}

}  // namespace
}  // namespace tindra::test
