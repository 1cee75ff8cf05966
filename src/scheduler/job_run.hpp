#pragma once

#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "lineage/stage_plan.hpp"
#include "scheduler/dag_scheduler.hpp"

namespace tindra::detail {

/// Drives one job on the thread of its action. It decides which stages start or stop, and sleeps until the
/// pool reports on one. Stages are named by their position in the plan.
class JobRun {
 public:
  JobRun(DagScheduler& scheduler, const Job& job);
  JobRun(const JobRun&) = delete;
  JobRun& operator=(const JobRun&) = delete;
  ~JobRun();

  void run();

  /// Its id, call site and properties never change, and may be read from any thread.
  [[nodiscard]] const JobInfo& info() const { return info_; }

  // For these, the scheduler's mutex must be held.
  void cancel(const std::string& reason);
  void hold(std::shared_ptr<const void> object) { held_.push_back(std::move(object)); }

 private:
  struct Stage {
    bool needed = false;
    bool started = false;
    std::map<std::size_t, Updates> updates;  // by partition
    std::size_t unfinishedParents = 0;
    std::vector<std::size_t> waitingChildren;
    std::unique_ptr<StageRun> run;  // set while its tasks run
  };
  using Report = std::pair<std::size_t, StageRun::Report>;

  void findNeededStages();
  void drive();

  /// Prepares to go on after tasks found data missing. Returns false if the job has ended for another reason.
  bool recover();
  void applyUpdates();
  void describeAccumulators();
  void startReadyStages();
  void start(std::size_t stage);
  std::optional<Report> awaitReport();
  void onTasksOver(std::size_t stage);
  void markDone(std::size_t stage);
  void releaseClaim(std::size_t stage);

  /// Stops all running stages. `failedStage` may first let its earlier partitions finish.
  void abort(std::optional<std::size_t> failedStage);

  [[nodiscard]] bool isCancelled() const;
  [[nodiscard]] std::exception_ptr errorOf(std::size_t stage, const TaskFailure& failure) const;

  DagScheduler* scheduler_;
  const Job* job_;
  std::vector<PlannedStage> plan_;
  JobInfo info_;
  std::vector<Stage> stages_;
  std::vector<std::size_t> ready_;           // their parents are done; another job may be computing them
  std::vector<std::size_t> pendingResults_;  // indexes into the job's partitions
  std::size_t running_ = 0;
  bool finished_ = false;
  bool aborting_ = false;
  Wakeup::Deadline graceEnd_;
  std::exception_ptr error_;
  bool errorIsLostData_ = false;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> losses_;  // by stage and partition
  std::atomic<bool> cancelled_ = false;
  std::string cancelReason_;                       // written once, before cancelled_
  std::vector<std::shared_ptr<const void>> held_;  // guarded by the scheduler's mutex
  std::vector<Report> reports_;                    // guarded by the scheduler's mutex
};

}  // namespace tindra::detail
