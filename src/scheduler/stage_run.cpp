#include "scheduler/stage_run.hpp"

#include <algorithm>
#include <ctime>

#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

bool isLostData(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const LostData&) {
    return true;
  } catch (...) {
    return false;
  }
}

std::chrono::nanoseconds cpuTimeOfThisThread() {
  std::timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

}  // namespace

StageRun::StageRun(Order order, TaskServices& services)
    : order_(std::move(order)), services_(&services), succeeded_(size()) {
  scope_.properties = order_.properties;
  scope_.numPartitions = order_.numPartitions;
}

void StageRun::interruptFrom(std::size_t partition) {
  const std::lock_guard lock{mutex_};
  scope_.firstInterrupted = std::min(scope_.firstInterrupted.load(), partition);
}

std::optional<TaskFailure> StageRun::failure() const {
  const std::lock_guard lock{mutex_};
  return failure_;
}

std::map<std::size_t, Updates> StageRun::takeUpdates() {
  const std::lock_guard lock{mutex_};
  return std::move(updates_);
}

void StageRun::runTask(std::size_t index, std::size_t thread) noexcept {
  for (std::size_t attempt = 0; order_.partitions[index] < scope_.firstInterrupted; ++attempt) {
    try {
      if (runAttempt(index, attempt, thread)) return;
    } catch (...) {
      // Even the bookkeeping may find no memory.
      recordFailure({order_.partitions[index], attempt + 1, std::current_exception(), false});
    }
  }
}

bool StageRun::runAttempt(std::size_t index, std::size_t attempt, std::size_t thread) {
  TaskInfo info{order_.stageId, order_.partitions[index], attempt, services_->nextAttemptId++, index, thread};
  const bool isDetailed = services_->events->wantsDetails();
  if (isDetailed) info.launchTime = std::chrono::system_clock::now();
  services_->events->post([&](Listener& listener) { listener.onTaskStart(info); });
  Task task{info, scope_, services_->resources};
  const auto cpuTimeBefore = isDetailed ? cpuTimeOfThisThread() : std::chrono::nanoseconds{};
  std::exception_ptr error = task.run(order_.depth, [&] { order_.body(index, task); });
  if (isDetailed) task.metrics().cpuTime = cpuTimeOfThisThread() - cpuTimeBefore;
  if (Updates updates = task.takeUpdates(!error); !updates.empty()) {
    const std::lock_guard lock{mutex_};
    updates_[info.partitionId].append(std::move(updates));
  }

  Outcome outcome;
  bool isOver = true;
  if (!error) {
    succeeded_[index] = 1;
    ++successes_;
  } else if (task.isInterrupted()) {
    outcome.state = Outcome::State::cancelled;
  } else {
    outcome = {Outcome::State::failed, messageOf(error)};
    const bool lostData = isLostData(error);
    isOver = lostData || attempt + 1 >= services_->mostAttempts;
    if (isOver) recordFailure({info.partitionId, attempt + 1, std::move(error), lostData});
  }
  services_->events->post([&](Listener& listener) { listener.onTaskEnd(info, task.metrics(), outcome); });
  return isOver;
}

void StageRun::onTasksOver() noexcept {
  // The receiver may destroy this object, and with it order_.report, before the call returns.
  const auto report = order_.report;
  report(Report::tasksOver);
}

void StageRun::recordFailure(TaskFailure failure) {
  interruptFrom(failure.partition);
  std::unique_lock lock{mutex_};
  const bool isFirst = !failure_;
  if (isFirst || failure.partition < failure_->partition) failure_ = std::move(failure);
  lock.unlock();
  if (isFirst) order_.report(Report::taskFailed);
}

}  // namespace tindra::detail
