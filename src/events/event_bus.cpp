#include "events/event_bus.hpp"

#include "tindra/base/error.hpp"

namespace tindra::detail {

void EventBus::add(std::shared_ptr<Listener> listener) {
  if (isDelivering()) throw IllegalState("a listener cannot add listeners");
  if (listener->wantsDetails()) wantsDetails_ = true;
  const std::lock_guard lock{mutex_};
  listeners_.push_back(std::move(listener));
}

void EventBus::post(FunctionRef<void(Listener&)> event) noexcept {
  const std::lock_guard lock{mutex_};
  deliverer_.store(std::this_thread::get_id(), std::memory_order_relaxed);
  for (const auto& listener : listeners_) {
    try {
      event(*listener);
    } catch (...) {
      log_->warn(LogComponent::events, "a listener threw: {}", messageOf(std::current_exception()));
    }
  }
  deliverer_.store({}, std::memory_order_relaxed);
}

}  // namespace tindra::detail
