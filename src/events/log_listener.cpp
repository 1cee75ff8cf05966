#include "events/log_listener.hpp"

#include <string>

#include "base/text.hpp"

namespace tindra::detail {
namespace {

std::string formatTime(std::chrono::nanoseconds time) {
  const double seconds = std::chrono::duration<double>{time}.count();
  return seconds < 1 ? fmt::format("{:.1f} ms", seconds * 1000) : fmt::format("{:.2f} s", seconds);
}

std::string nameOf(const TaskInfo& task) {
  return fmt::format("task {}.{} of stage {}", task.partitionId, task.attemptNumber, task.stageId);
}

/// For example `finished in 1.20 s, read 2.0 MiB of input` or `failed after 3.0 ms: no comma`.
std::string describeEnd(const Outcome& outcome, std::chrono::nanoseconds time, const TaskMetrics& metrics) {
  if (outcome.state == Outcome::State::failed)
    return fmt::format("failed after {}: {}", formatTime(time), outcome.error);
  if (outcome.state == Outcome::State::cancelled) return "was cancelled after " + formatTime(time);
  std::string text = "finished in " + formatTime(time);
  if (metrics.inputBytes > 0) text += ", read " + formatBytes(metrics.inputBytes) + " of input";
  if (metrics.shuffleBytesRead > 0)
    text += ", read " + formatBytes(metrics.shuffleBytesRead) + " of shuffle data";
  if (metrics.shuffleBytesWritten > 0)
    text += ", wrote " + formatBytes(metrics.shuffleBytesWritten) + " of shuffle data";
  if (metrics.spilledBytes > 0) text += ", spilled " + formatBytes(metrics.spilledBytes);
  return text;
}

}  // namespace

void LogListener::onJobStart(const JobInfo& job) {
  if (!isOn(LogComponent::scheduler)) return;
  jobStarts_[job.id] = Clock::now();
  log_->info(LogComponent::scheduler, "job {} ({}) starts with {}", job.id, job.callSite.toString(),
             formatCount(job.stages.size(), "stage"));
}

void LogListener::onStageStart(const StageInfo& stage) {
  if (!isOn(LogComponent::scheduler)) return;
  stages_[stage.id] = {Clock::now(), {}};
  log_->info(LogComponent::scheduler, "stage {} ({}) starts with {}", stage.id, stage.callSite.toString(),
             formatCount(stage.numTasks, "task"));
}

void LogListener::onTaskStart(const TaskInfo& task) {
  if (log_->isOn(LogComponent::task, LogLevel::debug))
    log_->debug(LogComponent::task, "{} starts", nameOf(task));
}

void LogListener::onTaskEnd(const TaskInfo& task, const TaskMetrics& metrics, const Outcome& outcome) {
  if (const auto stage = stages_.find(task.stageId); stage != stages_.end()) {
    TaskMetrics& total = stage->second.total;
    total.inputBytes += metrics.inputBytes;
    total.shuffleBytesRead += metrics.shuffleBytesRead;
    total.shuffleBytesWritten += metrics.shuffleBytesWritten;
    total.spilledBytes += metrics.spilledBytes;
  }
  if (metrics.spilledBytes > 0 && isOn(LogComponent::memory))
    log_->info(LogComponent::memory, "{} spilled {} to disk", nameOf(task),
               formatBytes(metrics.spilledBytes));
  if (isOn(LogComponent::task))
    log_->info(LogComponent::task, "{} {}", nameOf(task), describeEnd(outcome, metrics.runTime, metrics));
}

void LogListener::onStageEnd(const StageInfo& stage, const Outcome& outcome) {
  const auto running = stages_.extract(stage.id);
  if (running.empty()) return;
  log_->info(LogComponent::scheduler, "stage {} ({}) {}", stage.id, stage.callSite.toString(),
             describeEnd(outcome, Clock::now() - running.mapped().start, running.mapped().total));
}

void LogListener::onStageSkipped(const StageInfo& stage) {
  if (!isOn(LogComponent::scheduler)) return;
  log_->info(LogComponent::scheduler, "stage {} ({}) was skipped", stage.id, stage.callSite.toString());
}

void LogListener::onJobEnd(const JobInfo& job, const Outcome& outcome) {
  const auto start = jobStarts_.extract(job.id);
  if (start.empty()) return;
  log_->info(LogComponent::scheduler, "job {} ({}) {}", job.id, job.callSite.toString(),
             describeEnd(outcome, Clock::now() - start.mapped(), {}));
}

}  // namespace tindra::detail
