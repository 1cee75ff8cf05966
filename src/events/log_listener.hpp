#pragma once

#include <chrono>
#include <map>

#include "base/log.hpp"
#include "tindra/events/listener.hpp"

namespace tindra::detail {

/// Tells the story of each job to the log. A failure is part of that story and no warning, since the action
/// throws it.
class LogListener final : public Listener {
 public:
  explicit LogListener(Log& log) : log_(&log) {}

  void onJobStart(const JobInfo& job) override;
  void onStageStart(const StageInfo& stage) override;
  void onTaskStart(const TaskInfo& task) override;
  void onTaskEnd(const TaskInfo& task, const TaskMetrics& metrics, const Outcome& outcome) override;
  void onStageEnd(const StageInfo& stage, const Outcome& outcome) override;
  void onStageSkipped(const StageInfo& stage) override;
  void onJobEnd(const JobInfo& job, const Outcome& outcome) override;

 private:
  using Clock = std::chrono::steady_clock;

  struct RunningStage {
    Clock::time_point start;
    TaskMetrics total;
  };

  [[nodiscard]] bool isOn(LogComponent component) const { return log_->isOn(component, LogLevel::info); }

  Log* log_;
  // By id. They hold only what started while the scheduler's messages were on.
  std::map<std::size_t, Clock::time_point> jobStarts_;
  std::map<std::size_t, RunningStage> stages_;
};

}  // namespace tindra::detail
