#include "scheduler/wakeup.hpp"

#include <thread>

namespace tindra::detail {

void Wakeup::wait(std::unique_lock<std::mutex>& lock, Deadline deadline) {
  constexpr std::chrono::microseconds kPollingTime{100};
  const std::uint64_t before = notifications_.load(std::memory_order_relaxed);
  const auto notified = [&] { return notifications_.load(std::memory_order_relaxed) != before; };

  lock.unlock();
  const auto pollUntil = std::chrono::steady_clock::now() + kPollingTime;
  // Yielding leaves the core to a thread with work, of which there may be more than cores.
  while (!(notified() && lock.try_lock())) {
    if (std::chrono::steady_clock::now() >= pollUntil) {
      lock.lock();
      break;
    }
    std::this_thread::yield();
  }

  if (notified()) return;
  if (deadline)
    condition_.wait_until(lock, *deadline, notified);
  else
    condition_.wait(lock, notified);
}

void Wakeup::notify(std::size_t sleepers) {
  notifications_.fetch_add(1, std::memory_order_relaxed);
  for (; sleepers > 0; --sleepers) condition_.notify_one();
}

void Wakeup::notifyAll() {
  notifications_.fetch_add(1, std::memory_order_relaxed);
  condition_.notify_all();
}

}  // namespace tindra::detail
