#include "scheduler/task_pool.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <system_error>

#include "tindra/base/error.hpp"

namespace tindra::detail {

TaskPool::TaskPool(std::size_t threads) {
  threads_.reserve(threads);
  try {
    while (threads_.size() < threads) {
      threads_.emplace_back([this, thread = threads_.size()] { work(thread); });
      ::pthread_setname_np(threads_.back().native_handle(), "tindra-task");
    }
  } catch (const std::system_error& error) {
    stop();
    throw Error(
        fmt::format("cannot start {} threads ({}); ask for fewer in spark.master", threads, error.what()));
  }
}

TaskPool::~TaskPool() {
  stop();
}

void TaskPool::submit(TaskSet& tasks, std::size_t size) {
  const std::lock_guard lock{mutex_};
  tasks.size_ = size;
  queue_.push_back(&tasks);
  wakeup_.notify(std::min(size, threads_.size()));
}

void TaskPool::withdraw(TaskSet& tasks) {
  std::unique_lock lock{mutex_};
  if (std::erase(queue_, &tasks) == 0) return;
  tasks.size_ = tasks.started_;
  if (tasks.running_ > 0) return;
  lock.unlock();
  tasks.onTasksOver();
}

void TaskPool::stop() {
  {
    const std::lock_guard lock{mutex_};
    stopping_ = true;
    wakeup_.notifyAll();
  }
  for (std::thread& thread : threads_) {
    if (thread.joinable()) thread.join();
  }
}

void TaskPool::work(std::size_t thread) {
  std::unique_lock lock{mutex_};
  while (!stopping_) {
    if (queue_.empty()) {
      wakeup_.wait(lock);
      continue;
    }
    TaskSet& tasks = *queue_.front();
    queue_.pop_front();
    const std::size_t index = tasks.started_++;
    if (tasks.started_ < tasks.size_) queue_.push_back(&tasks);
    ++tasks.running_;

    lock.unlock();
    tasks.runTask(index, thread);
    lock.lock();

    if (--tasks.running_ == 0 && tasks.started_ == tasks.size_) {
      lock.unlock();
      tasks.onTasksOver();
      lock.lock();
    }
  }
}

}  // namespace tindra::detail
