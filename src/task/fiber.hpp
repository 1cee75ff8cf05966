#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace tindra::detail {

/// Stacks with a guard area below them. Those of the usual size are reused. Thread-safe.
class StackPool {
 public:
  using Stack = std::span<std::byte>;

  StackPool();
  StackPool(const StackPool&) = delete;
  StackPool& operator=(const StackPool&) = delete;
  ~StackPool();

  /// A stack for users' functions on top of a chain of `depth` operators.
  /// @throws OutOfMemory if the system has none.
  Stack take(std::size_t depth);
  void give(Stack stack) noexcept;

 private:
  std::mutex mutex_;  // guards free_
  std::vector<Stack> free_;
};

/// A function that runs on a stack of its own and can pause. It stays on the thread that made it.
///
/// It must have finished, or never started, before it is destroyed: it is never unwound by force.
class Fiber {
 public:
  Fiber(StackPool& stacks, std::size_t depth, std::function<void()> body);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  /// Runs the body until it suspends or ends, and rethrows what it threw.
  void resume();

  /// Called by the body, outside any exception handler: returns to `resume`.
  void suspend();

  [[nodiscard]] bool isSuspended() const noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tindra::detail
