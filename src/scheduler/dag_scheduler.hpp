#pragma once

#include <atomic>
#include <mutex>
#include <set>
#include <stop_token>
#include <vector>

#include "scheduler/stage_run.hpp"
#include "scheduler/usage_reporter.hpp"
#include "tindra/base/call_site.hpp"
#include "tindra/lineage/dependency.hpp"

namespace tindra::detail {

/// What an action asks for.
struct Job {
  NodePtr target;
  std::vector<std::size_t> partitions;
  CallSite site;
  /// Computes `partitions[index]` of the target and keeps the result.
  FunctionRef<void(std::size_t index, Task& task)> body;
  std::stop_token stopToken = {};
  Properties properties = {};
  /// False for a preliminary pass over data that the action's main job computes again.
  bool addsToAccumulators = true;
};

class JobRun;

/// Runs jobs: cuts them into stages, skips those whose output exists, and starts each of the others as soon
/// as its parents are done. It knows no element type. Thread-safe.
///
/// It has no thread of its own. The thread that calls `run` makes its job's decisions; see `JobRun`.
class DagScheduler {
 public:
  DagScheduler(std::size_t threads, std::size_t mostAttempts, TaskResources resources, EventBus& events,
               UsageReporter& usage);

  /// @throws IllegalState inside a task or a listener.
  void checkMayRun(const CallSite& site) const;

  /// Returns when all the job's tasks have ended, however they did.
  /// @throws JobFailed, JobCancelled, or IllegalState inside a task or after `stop`.
  void run(const Job& job);

  /// Cancels the running jobs that `select` picks, without waiting. `reason` ends their error messages.
  void cancel(FunctionRef<bool(const JobInfo&)> select, const std::string& reason);

  /// Holds `object`, which running tasks may be using, until their jobs have ended.
  void holdForRunningJobs(const std::shared_ptr<const void>& object);

  /// Cancels all jobs, waits for them, and ends the threads.
  /// @throws IllegalState inside a task or listener, where it would wait for itself.
  void stop();

  [[nodiscard]] bool isStopped() const { return stopped_; }

 private:
  friend class JobRun;

  TaskServices services_;
  UsageReporter* usage_;
  TaskPool pool_;
  std::once_flag poolStopped_;

  std::mutex mutex_;  // guards the members below, and the reports to each JobRun
  Wakeup wakeup_;
  std::atomic<bool> stopped_ = false;
  std::set<JobRun*> activeJobs_;
  std::size_t nextJobId_ = 0;
  std::size_t nextStageId_ = 0;
  /// The outputs that some job is computing. Another job that needs one waits for that.
  std::set<const StageOutput*> claimed_;
};

}  // namespace tindra::detail
