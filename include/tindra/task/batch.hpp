#pragma once

// How elements travel inside a task: each operator pushes batches into the next one's sink.

#include <chrono>
#include <cstddef>
#include <iterator>
#include <span>

#include "tindra/base/function_ref.hpp"
#include "tindra/serial/shape.hpp"
#include "tindra/task/task.hpp"

namespace tindra::detail {

/// A non-empty run of elements, valid during the call that receives it. Only operators know their type.
struct Batch {
  const void* data = nullptr;
  std::size_t size = 0;
  bool movable = false;  ///< Whether the receiver may move from the elements. Stored data is not.

  template <typename T>
  [[nodiscard]] const T* elements() const {
    return static_cast<const T*>(data);
  }

  template <typename T>
  [[nodiscard]] std::span<const T> view() const {
    return {elements<T>(), size};
  }

  /// Only if `movable`.
  template <typename T>
  [[nodiscard]] T* movableElements() const {
    return const_cast<T*>(elements<T>());
  }

  /// Calls `use` with an iterator to the first element: one that moves where that is allowed and pays.
  template <typename T, typename Use>
  decltype(auto) consume(Use&& use) const {
    if constexpr (!kIsLight<T> && std::is_move_constructible_v<T>) {
      if (movable) return use(std::move_iterator{movableElements<T>()});
    }
    return use(elements<T>());
  }
};

/// Takes a batch, and returns false if it wants no more. Whatever pushes into a sink then stops and returns
/// false too; it returns true if it reached its end.
using Sink = FunctionRef<bool(Batch)>;

/// Chooses the size of an operator's batches, and checks between them whether the task is interrupted.
///
/// They start with one element, so that `take` computes little more than it needs, and grow only while a
/// batch is quick, so that slow functions are interrupted soon. No result may depend on these sizes.
class BatchPacer {
 public:
  BatchPacer(const Task& task, std::size_t elementSize);

  [[nodiscard]] std::size_t limit() const noexcept { return limit_; }

  /// To be called after each full batch.
  void advance() {
    task_->checkInterrupted();
    if (--batchesUntilClock_ == 0) adapt();
  }

 private:
  void adapt();

  const Task* task_;
  std::size_t most_;
  std::size_t limit_ = 1;
  unsigned batchesUntilClock_ = 1;
  std::chrono::steady_clock::time_point lastClock_ = std::chrono::steady_clock::now();
};

/// Pushes stored elements, without copying them, in batches that `pacer` chooses.
bool pushStored(const void* elements, std::size_t count, std::size_t elementSize, BatchPacer& pacer,
                Sink sink);

}  // namespace tindra::detail
