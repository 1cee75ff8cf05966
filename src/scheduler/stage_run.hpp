#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "events/event_bus.hpp"
#include "scheduler/task_pool.hpp"
#include "tindra/task/task.hpp"

namespace tindra::detail {

/// What tasks need from their context.
struct TaskServices {
  TaskResources resources;
  EventBus* events;
  std::size_t mostAttempts;
  std::atomic<std::size_t> nextAttemptId = 0;
};

struct TaskFailure {
  std::size_t partition;
  std::size_t attempts;
  std::exception_ptr error;
  bool lostData;  ///< Whether it failed for want of data that can be computed again.
};

/// A decision to run some tasks of a stage, and the report on how that went.
class StageRun final : public TaskSet {
 public:
  enum class Report { taskFailed, tasksOver };

  struct Order {
    std::size_t stageId;
    std::size_t numPartitions;  ///< Of the stage's last RDD.
    std::size_t depth;
    const Properties* properties;
    std::vector<std::size_t> partitions;
    /// Computes `partitions[index]`.
    std::function<void(std::size_t index, Task& task)> body;
    /// Called from any thread. `taskFailed` comes at most once, and `tasksOver` last. Must not throw.
    std::function<void(Report)> report;
  };

  StageRun(Order order, TaskServices& services);

  [[nodiscard]] std::size_t size() const { return order_.partitions.size(); }

  /// Interrupts the tasks for `partition` and all later ones.
  void interruptFrom(std::size_t partition);

  /// Whether every task ran to its end.
  [[nodiscard]] bool succeeded() const { return successes_ == size(); }

  // Only once the tasks are over.
  [[nodiscard]] bool succeeded(std::size_t index) const { return succeeded_[index] != 0; }
  /// The additions to accumulators that count, by partition.
  [[nodiscard]] std::map<std::size_t, Updates> takeUpdates();

  /// Of the tasks that have failed, the one with the lowest partition.
  [[nodiscard]] std::optional<TaskFailure> failure() const;

  void runTask(std::size_t index, std::size_t thread) noexcept override;
  void onTasksOver() noexcept override;

 private:
  /// Returns false if the task should be tried again.
  bool runAttempt(std::size_t index, std::size_t attempt, std::size_t thread);
  void recordFailure(TaskFailure failure);

  Order order_;
  TaskServices* services_;
  StageScope scope_;
  std::atomic<std::size_t> successes_ = 0;
  std::vector<char> succeeded_;  // by index
  mutable std::mutex mutex_;     // guards the members below, and writes to scope_.firstInterrupted
  std::optional<TaskFailure> failure_;
  std::map<std::size_t, Updates> updates_;
};

}  // namespace tindra::detail
