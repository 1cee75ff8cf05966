#include "scheduler/wakeup.hpp"

#include <thread>

namespace tindra::detail {

void Wakeup::poll(std::unique_lock<std::mutex>& lock, std::uint64_t before) {
  constexpr std::chrono::microseconds kPollingTime{100};
  constexpr std::chrono::milliseconds kLostTurn{1};
  constexpr unsigned kWaitsWithoutPolling = 32;

  lock.unlock();
  const auto start = std::chrono::steady_clock::now();
  // Yielding leaves the core to a thread with work, of which there may be more than cores.
  while (notifications_.load(std::memory_order_relaxed) == before || !lock.try_lock()) {
    if (std::chrono::steady_clock::now() >= start + kPollingTime) {
      lock.lock();
      break;
    }
    std::this_thread::yield();
  }
  // On a busy machine a yield gives away a whole time slice, while a sleeper is woken at once.
  const bool missedNotice = notifications_.load(std::memory_order_relaxed) != before;
  if (missedNotice && std::chrono::steady_clock::now() >= start + kLostTurn)
    waitsWithoutPolling_ = kWaitsWithoutPolling;
}

void Wakeup::wait(std::unique_lock<std::mutex>& lock, Deadline deadline) {
  const std::uint64_t before = notifications_.load(std::memory_order_relaxed);
  const auto notified = [&] { return notifications_.load(std::memory_order_relaxed) != before; };
  if (waitsWithoutPolling_ == 0)
    poll(lock, before);
  else
    --waitsWithoutPolling_;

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
