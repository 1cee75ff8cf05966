#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "tindra/base/function_ref.hpp"
#include "tindra/task/task_context.hpp"
#include "tindra/task/updates.hpp"

namespace tindra::detail {

class MemoryBudget;
class StackPool;

/// What a context gives to all its tasks.
struct TaskResources {
  std::shared_ptr<MemoryBudget> memory;
  std::shared_ptr<StackPool> stacks;
  std::size_t batchSize = 1024;  ///< The most elements in a batch.
  /// A larger bucket of a shuffle is divided. The order of results depends on it.
  std::size_t mostBucketBytes = std::size_t{6} << 20U;
};

/// Objects that are made on first use, found by an address that identifies their maker.
class Attachments {
 public:
  template <typename Make>
  auto& get(const void* key, Make make) {
    using Value = decltype(make());
    return *static_cast<Value*>(
        find(key, [&]() -> std::shared_ptr<void> { return std::make_shared<Value>(make()); }));
  }

 private:
  void* find(const void* key, FunctionRef<std::shared_ptr<void>()> make);

  std::mutex mutex_;  // guards entries_
  std::vector<std::pair<const void*, std::shared_ptr<void>>> entries_;
};

/// What the tasks of one run of a stage share.
struct StageScope {
  static constexpr std::size_t kNone = static_cast<std::size_t>(-1);

  std::size_t numPartitions = 0;
  const Properties* properties = nullptr;
  /// Tasks for this partition and later ones should stop.
  std::atomic<std::size_t> firstInterrupted = kNone;
  Attachments attachments;
};

/// The engine's side of a `TaskContext`: one attempt at one partition.
class Task final : public TaskContext {
 public:
  Task(const TaskInfo& info, StageScope& stage, const TaskResources& resources)
      : TaskContext(info, stage.numPartitions, stage.firstInterrupted, stage.properties),
        stage_(&stage),
        resources_(&resources) {}

  [[nodiscard]] static Task* current() noexcept;

  /// Runs `body` as the calling thread's task, on a stack that holds a chain of `depth` operators, and
  /// then the completion listeners. Returns what was thrown, if anything.
  std::exception_ptr run(std::size_t depth, FunctionRef<void()> body) noexcept;

  /// @throws JobCancelled if the task is interrupted.
  void checkInterrupted() const {
    if (isInterrupted()) [[unlikely]]
      throwInterrupted();
  }

  [[nodiscard]] const TaskResources& resources() const noexcept { return *resources_; }
  [[nodiscard]] const std::shared_ptr<MemoryBudget>& memory() const noexcept { return resources_->memory; }
  [[nodiscard]] TaskMetrics& metrics() noexcept { return metrics_; }
  [[nodiscard]] Attachments& attachments() noexcept { return attachments_; }
  [[nodiscard]] Attachments& stageAttachments() noexcept { return stage_->attachments; }

  /// Where additions to accumulators go at present.
  [[nodiscard]] Updates& updates() noexcept { return *updates_; }

  /// Sends additions to `updates` from now on, and returns where they went before.
  Updates& redirectUpdates(Updates& updates) noexcept { return *std::exchange(updates_, &updates); }

  /// Makes `updates` count whatever becomes of this task, as the output that they belong to is stored.
  void commit(Updates updates) { committed_.append(std::move(updates)); }

  /// Decides whether the task's own additions count. Otherwise they do if it succeeds.
  void settleUpdates(bool count) noexcept { ownUpdatesCount_ = count; }

  /// All that counts, once the task has ended.
  [[nodiscard]] Updates takeUpdates(bool succeeded);

 private:
  [[noreturn]] static void throwInterrupted();

  StageScope* stage_;
  const TaskResources* resources_;
  TaskMetrics metrics_;
  Attachments attachments_;
  Updates ownUpdates_;
  Updates* updates_ = &ownUpdates_;
  Updates committed_;
  std::optional<bool> ownUpdatesCount_;
};

}  // namespace tindra::detail
