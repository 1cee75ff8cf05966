#pragma once

#include <mutex>

#include "tindra/events/listener.hpp"
#include "tindra/events/metrics.hpp"

namespace tindra::detail {

/// Adds events up into `Metrics`.
class MetricsListener final : public Listener {
 public:
  [[nodiscard]] Metrics snapshot() const;

  void onJobStart(const JobInfo& job) override;
  void onStageStart(const StageInfo& stage) override;
  void onStageSkipped(const StageInfo& stage) override;
  void onTaskEnd(const TaskInfo& task, const TaskMetrics& metrics, const Outcome& outcome) override;

 private:
  mutable std::mutex mutex_;  // guards totals_
  Metrics totals_;
};

}  // namespace tindra::detail
