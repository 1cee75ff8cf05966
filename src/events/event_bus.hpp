#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "base/log.hpp"
#include "tindra/base/function_ref.hpp"
#include "tindra/events/listener.hpp"

namespace tindra::detail {

/// Delivers each event to every listener, one at a time, on the thread that posts it.
class EventBus {
 public:
  explicit EventBus(Log& log) : log_(&log) {}

  void add(std::shared_ptr<Listener> listener);

  /// For example `post([&](Listener& listener) { listener.onJobStart(job); })`.
  void post(FunctionRef<void(Listener&)> event) noexcept;

  /// Whether the calling thread is inside a listener.
  [[nodiscard]] bool isDelivering() const { return deliverer_.load() == std::this_thread::get_id(); }

  /// Whether any listener has asked for details.
  [[nodiscard]] bool wantsDetails() const { return wantsDetails_.load(std::memory_order_relaxed); }

 private:
  Log* log_;
  std::mutex mutex_;  // guards listeners_, and is held while they run
  std::vector<std::shared_ptr<Listener>> listeners_;
  std::atomic<std::thread::id> deliverer_;
  std::atomic<bool> wantsDetails_ = false;
};

}  // namespace tindra::detail
