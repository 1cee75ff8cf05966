#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "tindra/events/listener.hpp"

namespace tindra {

/// Tells a function which task is running it.
///
///     rdd.foreach([](int x) { fmt::print("{} is in partition {}\n", x, TaskContext::get()->partitionId());
///     });
class TaskContext {
 public:
  TaskContext(const TaskContext&) = delete;
  TaskContext& operator=(const TaskContext&) = delete;

  /// The task that the calling thread runs, or null outside a task. Valid until that task ends.
  [[nodiscard]] static TaskContext* get() noexcept;

  /// The current task's `partitionId`, or 0 outside a task.
  [[nodiscard]] static std::size_t getPartitionId() noexcept;

  /// The partition that this task computes, of the last RDD in its stage.
  [[nodiscard]] std::size_t partitionId() const noexcept { return info_.partitionId; }
  [[nodiscard]] std::size_t numPartitions() const noexcept { return numPartitions_; }
  [[nodiscard]] std::size_t stageId() const noexcept { return info_.stageId; }

  /// How many attempts at this partition came before this one.
  [[nodiscard]] std::size_t attemptNumber() const noexcept { return info_.attemptNumber; }

  /// A number that no other attempt in this context has.
  [[nodiscard]] std::size_t taskAttemptId() const noexcept { return info_.taskAttemptId; }

  /// What `Context::setLocalProperty` had set on the thread of the action.
  [[nodiscard]] std::optional<std::string> getLocalProperty(std::string_view key) const;

  /// Whether the task's result is no longer wanted. The engine checks between batches; a function that
  /// spends long on one element can check too, and return early.
  [[nodiscard]] bool isInterrupted() const noexcept {
    return info_.partitionId >= firstInterrupted_->load(std::memory_order_relaxed);
  }

  /// Runs `listener` when the task ends, however it ends. The last one added runs first.
  void addTaskCompletionListener(std::function<void()> listener) {
    onCompletion_.push_back(std::move(listener));
  }

 protected:
  TaskContext(const TaskInfo& info, std::size_t numPartitions,
              const std::atomic<std::size_t>& firstInterrupted, const Properties* properties)
      : info_(info),
        numPartitions_(numPartitions),
        firstInterrupted_(&firstInterrupted),
        properties_(properties) {}
  ~TaskContext() = default;

  /// Runs all completion listeners, and returns what the first failing one threw.
  std::exception_ptr complete() noexcept;

 private:
  TaskInfo info_;
  std::size_t numPartitions_;
  const std::atomic<std::size_t>* firstInterrupted_;
  const Properties* properties_;
  std::vector<std::function<void()>> onCompletion_;
};

}  // namespace tindra
