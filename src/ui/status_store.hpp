#pragma once

#include <mutex>

#include "ui/advisor.hpp"
#include "ui/records.hpp"

namespace tindra::ui {

/// How much a store keeps. Running jobs and their stages are never dropped.
struct Retention {
  std::size_t jobs = 1000;
  std::size_t stages = 1000;
  std::size_t tasks = 100'000;  ///< For each stage. All stages together keep `kFullStages` times as many.
  static constexpr std::size_t kFullStages = 3;
};

/// Who an application is, and how far it has come.
struct Summary {
  ApplicationStart start;
  std::string tindraVersion;
  std::optional<Micros> end;
  Micros lastUpdate = 0;
  bool isAlive = true;  ///< Whether more events may come.
  bool hasCrashed = false;
  std::string damage;  ///< Where and why reading its log stopped early.
};

/// All that the pages show of one application, in bounded memory. It accepts events in any order.
class StatusStore {
 public:
  explicit StatusStore(Retention retention = {}) : retention_(retention) {}

  void apply(Event event);

  Summary summary;
  EnvironmentUpdate environment;
  std::int64_t threads = 0;
  std::int64_t memoryBudget = 0;
  std::map<Id, JobRecord> jobs;
  std::map<StageKey, StageRecord> stages;
  std::map<Id, CachedRdd> cachedRdds;  ///< With some whose blocks have gone.
  std::map<std::string, AccumulatorRecord> accumulators;
  std::deque<ErrorRecord> errors;
  std::vector<MemorySample> memory;  ///< Over the whole run, thinned as it grows.
  Advisor advisor;
  // These count what has been dropped too.
  Tally allJobs;
  Tally allTasks;
  Counters allCounters;

 private:
  void on(LogStart& event);
  void on(ApplicationStart& event);
  void on(ExecutorAdded& event);
  void on(BlockManagerAdded& event);
  void on(EnvironmentUpdate& event);
  void on(JobStart& event);
  void on(StageUpdate& event);
  void on(TaskUpdate& event);
  void on(JobEnd& event);
  void on(BlockUpdate& event);
  void on(MemorySample& event);
  void on(ApplicationEnd& event);

  void noteTime(Micros time) { summary.lastUpdate = std::max(summary.lastUpdate, time); }
  JobRecord* jobOf(const StageRecord& stage);
  void setStatus(StageRecord& stage, Status status);
  void skipPending(std::vector<Id> stageIds);
  void noteCachedRdds(const StagePlan& plan);
  void noteError(const StageRecord& stage, const TaskRun& task);
  void keep(StageRecord& stage, TaskRun task);
  void trim();

  Retention retention_;
  std::size_t keptTasks_ = 0;
  Micros memoryInterval_ = 0;
};

/// A store that the server reads while it is being fed.
struct Application {
  explicit Application(Retention retention = {}) : store(retention) {}

  std::mutex mutex;  // guards the members below
  StatusStore store;
};

}  // namespace tindra::ui
