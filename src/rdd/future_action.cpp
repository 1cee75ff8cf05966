#include "tindra/rdd/future_action.hpp"

#include <future>

namespace tindra::detail {

struct BackgroundAction::State {
  std::stop_source stop;
  std::shared_future<void> done;  // its destructor waits
};

BackgroundAction::BackgroundAction(const Handle& input, std::function<void(const Handle&)> action)
    : state_(std::make_unique<State>()) {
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
  state_->done.get();
}

}  // namespace tindra::detail
