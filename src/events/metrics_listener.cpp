#include "events/metrics_listener.hpp"

namespace tindra::detail {

Metrics MetricsListener::snapshot() const {
  const std::lock_guard lock{mutex_};
  return totals_;
}

void MetricsListener::onJobStart(const JobInfo& /*job*/) {
  const std::lock_guard lock{mutex_};
  ++totals_.jobsRun;
}

void MetricsListener::onStageStart(const StageInfo& stage) {
  const std::lock_guard lock{mutex_};
  ++totals_.stagesRun;
  if (stage.writesShuffle) ++totals_.shufflesRun;
}

void MetricsListener::onStageSkipped(const StageInfo& /*stage*/) {
  const std::lock_guard lock{mutex_};
  ++totals_.stagesSkipped;
}

void MetricsListener::onTaskEnd(const TaskInfo& /*task*/, const TaskMetrics& metrics,
                                const Outcome& outcome) {
  const std::lock_guard lock{mutex_};
  ++totals_.tasksRun;
  if (outcome.state == Outcome::State::failed) ++totals_.tasksFailed;
  totals_.spilledBytes += metrics.spilledBytes;
  totals_.inputBytes += metrics.inputBytes;
  totals_.shuffleBytesRead += metrics.shuffleBytesRead;
  totals_.shuffleBytesWritten += metrics.shuffleBytesWritten;
}

}  // namespace tindra::detail
