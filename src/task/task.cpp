#include "tindra/task/task.hpp"

#include <chrono>

#include "memory/spill_space.hpp"
#include "task/fiber.hpp"
#include "tindra/base/error.hpp"

namespace tindra {
namespace {

thread_local detail::Task* currentTask = nullptr;

/// A chain of up to this many operators fits any thread's own stack.
constexpr std::size_t kShallowDepth = 64;

}  // namespace

TaskContext* TaskContext::get() noexcept {
  return currentTask;
}

std::size_t TaskContext::getPartitionId() noexcept {
  return currentTask == nullptr ? 0 : currentTask->partitionId();
}

std::optional<std::string> TaskContext::getLocalProperty(std::string_view key) const {
  if (properties_ == nullptr) return std::nullopt;
  const auto found = properties_->find(key);
  return found == properties_->end() ? std::nullopt : std::optional{found->second};
}

std::exception_ptr TaskContext::complete() noexcept {
  std::exception_ptr firstError;
  while (!onCompletion_.empty()) {
    const auto listener = std::move(onCompletion_.back());
    onCompletion_.pop_back();
    try {
      listener();
    } catch (...) {
      if (!firstError) firstError = std::current_exception();
    }
  }
  return firstError;
}

namespace detail {

void* Attachments::find(const void* key, FunctionRef<std::shared_ptr<void>()> make) {
  const std::lock_guard lock{mutex_};
  for (const auto& [maker, value] : entries_) {
    if (maker == key) return value.get();
  }
  return entries_.emplace_back(key, make()).second.get();
}

Task* Task::current() noexcept {
  return currentTask;
}

std::exception_ptr Task::run(std::size_t depth, FunctionRef<void()> body) noexcept {
  const auto start = std::chrono::steady_clock::now();
  const std::uint64_t spilledBefore = SpillSpace::writtenByThisThread();
  currentTask = this;
  std::exception_ptr error;
  try {
    if (depth <= kShallowDepth) {
      body();
    } else {
      Fiber{*resources_->stacks, depth, [body] { body(); }}.resume();
    }
    // A function that saw the interruption may have returned early, with a partial result.
    checkInterrupted();
  } catch (...) {
    error = std::current_exception();
  }
  const std::exception_ptr listenerError = complete();
  currentTask = nullptr;
  metrics_.spilledBytes = SpillSpace::writtenByThisThread() - spilledBefore;
  metrics_.runTime = std::chrono::steady_clock::now() - start;
  return error ? error : listenerError;
}

Updates Task::takeUpdates(bool succeeded) {
  if (ownUpdatesCount_.value_or(succeeded)) commit(std::move(ownUpdates_));
  return std::move(committed_);
}

void Task::throwInterrupted() {
  throw JobCancelled("the task was interrupted");
}

}  // namespace detail
}  // namespace tindra
