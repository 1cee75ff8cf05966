#pragma once

#include <cstddef>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "scheduler/wakeup.hpp"

namespace tindra::detail {

/// Some tasks for a `TaskPool`. It must live until it is told that they are over.
class TaskSet {
 public:
  /// Called once for each index, unless the set is withdrawn first. Threads are numbered from 0.
  virtual void runTask(std::size_t index, std::size_t thread) noexcept = 0;

  /// Called once, when no task runs and no more will. The pool does not touch the set afterwards.
  virtual void onTasksOver() noexcept = 0;

 protected:
  ~TaskSet() = default;

 private:
  friend class TaskPool;
  // Guarded by the pool's mutex.
  std::size_t size_ = 0;
  std::size_t started_ = 0;
  std::size_t running_ = 0;
};

/// The threads that run tasks. Sets take turns, a task at a time, so that stages and jobs advance together.
class TaskPool {
 public:
  explicit TaskPool(std::size_t threads);
  TaskPool(const TaskPool&) = delete;
  TaskPool& operator=(const TaskPool&) = delete;
  ~TaskPool();

  /// Starts tasks [0, size), in that order. `size` must not be 0.
  void submit(TaskSet& tasks, std::size_t size);

  /// Drops the tasks of a set that have not started.
  void withdraw(TaskSet& tasks);

  /// Ends the threads. No set may be left.
  void stop();

 private:
  void work(std::size_t thread);

  std::mutex mutex_;  // guards queue_, stopping_ and the counters of the sets
  Wakeup wakeup_;
  std::deque<TaskSet*> queue_;  // the sets that have tasks to start
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace tindra::detail
