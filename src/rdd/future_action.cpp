#include "tindra/rdd/future_action.hpp"

#include <future>

#include "rdd/engine.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {

struct BackgroundAction::State {
  std::stop_source stop;
  std::shared_future<void> done;  // its destructor waits
};

BackgroundAction::BackgroundAction(const Handle& input, std::function<void(const Handle&)> action)
    : state_(std::make_unique<State>()) {
  if (Task::current() != nullptr || input.engine()->events.isDelivering()) {
    throw IllegalState(
        "an asynchronous action cannot start inside a task or a listener, where it could wait for its own "
        "thread. Run it beforehand and capture its result, or use a join.");
  }
  state_->done = std::async(std::launch::async, [rdd = input.withCallersProperties(), stop = state_->stop,
                                                 action = std::move(action)] {
    const std::stop_callback passOn{rdd.stopToken(), [&stop] { std::stop_source{stop}.request_stop(); }};
    action(rdd.withStopToken(stop.get_token()));
  });
}

BackgroundAction::BackgroundAction(BackgroundAction&&) noexcept = default;
BackgroundAction& BackgroundAction::operator=(BackgroundAction&&) noexcept = default;
BackgroundAction::~BackgroundAction() = default;

void BackgroundAction::cancel() {
  state_->stop.request_stop();
}

bool BackgroundAction::isCancelled() const {
  return state_->stop.stop_requested();
}

bool BackgroundAction::waitFor(std::chrono::nanoseconds time) const {
  return state_->done.wait_for(time) == std::future_status::ready;
}

void BackgroundAction::join() const {
  if (Task::current() != nullptr && !isCompleted()) {
    throw IllegalState(
        "an action cannot be awaited inside a task, whose thread it may need. Get its result beforehand and "
        "capture that.");
  }
  state_->done.get();
}

}  // namespace tindra::detail
