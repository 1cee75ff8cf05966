#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>

#include "tindra/rdd/handle.hpp"

namespace tindra {
namespace detail {

/// An action that runs on a thread of its own.
class BackgroundAction {
 public:
  /// Calls `action` with a handle to `input` that `cancel` stops.
  BackgroundAction(const Handle& input, std::function<void(const Handle&)> action);
  BackgroundAction(BackgroundAction&&) noexcept;
  BackgroundAction& operator=(BackgroundAction&&) noexcept;
  ~BackgroundAction();

  /// Asks the action to stop, and returns at once. Unless it has ended already, `get` then throws
  /// `JobCancelled`.
  void cancel();
  [[nodiscard]] bool isCancelled() const;
  [[nodiscard]] bool isCompleted() const { return waitFor({}); }

  /// Returns whether the action has ended within `time`.
  [[nodiscard]] bool waitFor(std::chrono::nanoseconds time) const;

 protected:
  /// Waits, and throws what the action threw.
  void join() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace detail

/// The result of an asynchronous action. Destroying it waits for the action, as a future of `std::async`
/// does.
template <typename Result>
class [[nodiscard]] FutureAction : public detail::BackgroundAction {
  using Slot = std::optional<std::conditional_t<std::is_void_v<Result>, bool, Result>>;

 public:
  /// For the engine: runs `action(const Handle&)`.
  template <typename Action>
  FutureAction(const detail::Handle& input, Action action)
      : FutureAction(input, std::move(action), std::make_shared<Slot>()) {}

  /// Waits for the result, which stays in this object, or throws what the action threw.
  decltype(auto) get() const& {
    join();
    if constexpr (!std::is_void_v<Result>) return static_cast<const Result&>(**result_);
  }
  Result get() && {
    join();
    if constexpr (!std::is_void_v<Result>) return std::move(**result_);
  }

 private:
  template <typename Action>
  FutureAction(const detail::Handle& input, Action action, std::shared_ptr<Slot> result)
      : BackgroundAction(input,
                         [action = std::move(action), result](const detail::Handle& handle) {
                           if constexpr (std::is_void_v<Result>)
                             action(handle);
                           else
                             result->emplace(action(handle));
                         }),
        result_(std::move(result)) {}

  std::shared_ptr<Slot> result_;
};

}  // namespace tindra
