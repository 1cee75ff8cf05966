#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>

namespace tindra::detail {

/// A condition variable whose waiters poll for a moment before they sleep. Waking a sleeping thread takes
/// longer than a small job does. Like any other, it may wake for no reason.
///
/// All members must be called with the same mutex held.
class Wakeup {
 public:
  using Deadline = std::optional<std::chrono::steady_clock::time_point>;

  void wait(std::unique_lock<std::mutex>& lock, Deadline deadline = std::nullopt);

  /// Wakes all polling threads and up to `sleepers` sleeping ones.
  void notify(std::size_t sleepers);
  void notifyAll();

 private:
  void poll(std::unique_lock<std::mutex>& lock, std::uint64_t before);

  unsigned waitsWithoutPolling_ = 0;
  std::atomic<std::uint64_t> notifications_ = 0;
  std::condition_variable condition_;
};

}  // namespace tindra::detail
