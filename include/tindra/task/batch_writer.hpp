#pragma once

#include <algorithm>
#include <memory>
#include <new>

#include "tindra/memory/arena.hpp"
#include "tindra/serial/heap_size.hpp"
#include "tindra/serial/ownership.hpp"
#include "tindra/task/batch.hpp"

namespace tindra::detail {

/// The part of `BatchWriter` that needs no element type.
class BatchBuffer {
 public:
  BatchBuffer(const BatchBuffer&) = delete;
  BatchBuffer& operator=(const BatchBuffer&) = delete;

  /// Pushes what has been written. Returns false if the sink wants no more.
  bool flush();

  /// Runs `write`, which returns false if the sink wants no more, and flushes. If `write` throws, the
  /// elements before the failure go downstream first, and if that satisfies the sink there is no error.
  bool writeAndFlush(FunctionRef<bool()> write);

  /// A copy of `text` that lasts until the next flush.
  std::string_view keep(std::string_view text) {
    heapBytes_ += text.size();
    return copies_.keep(text);
  }

 protected:
  using Destroy = void (*)(void* elements, std::size_t count);

  BatchBuffer(const Task& task, Sink sink, std::size_t elementSize, std::size_t alignment, Destroy destroy);
  ~BatchBuffer();

  /// Flushes a full batch and sizes the next one.
  bool flushFull();

  // Invariant between calls: size_ < limit_ <= capacity_.
  void* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t limit_ = 0;
  std::size_t heapBytes_ = 0;

 private:
  void applyLimit();
  void clear() noexcept;

  Sink sink_;
  BatchPacer pacer_;
  Arena copies_;
  std::size_t capacity_ = 0;
  std::size_t elementSize_;
  std::align_val_t alignment_;
  Destroy destroy_;
};

/// Gathers an operator's output into batches, bounded in elements and in bytes.
///
/// The `emit` functions return false once the sink wants no more. Elements may be views into the
/// operator's input, so it must flush before that input goes away.
template <typename T>
class BatchWriter : public BatchBuffer {
 public:
  BatchWriter(const Task& task, Sink sink) : BatchBuffer(task, sink, sizeof(T), alignof(T), destroyer()) {}

  /// Emits what `make()` returns, constructing it in place.
  template <typename Make>
  bool emitResultOf(Make&& make) {
    const T* element = ::new (static_cast<void*>(static_cast<T*>(data_) + size_)) T(make());
    ++size_;
    if constexpr (!std::is_trivially_destructible_v<T>) {
      heapBytes_ += heapSizeOf<Reflection::off>(*element);
      if (heapBytes_ >= kMostHeapBytes) return flushFull();
    }
    return size_ < limit_ || flushFull();
  }

  template <typename Value>
  bool emit(Value&& value) {
    return emitResultOf([&]() -> decltype(auto) { return std::forward<Value>(value); });
  }

  /// Emits an element whose views may not outlast this call.
  bool emitFleeting(const T& value) {
    if constexpr (kBorrows<OwningType<T, Groups::keep>>)
      return emit(value) && flush();
    else
      return emit(rehome(value, *this)) && (heapBytes_ < kMostHeapBytes || flushFull());
  }

  /// Emits `make(0)` to `make(count - 1)`, in a loop that the compiler can vectorise.
  template <typename Make>
  bool emitEach(std::size_t count, Make make) {
    for (std::size_t done = 0; done < count;) {
      if constexpr (std::is_trivially_destructible_v<T>) {
        const std::size_t run = std::min(count - done, limit_ - size_);
        T* const target = static_cast<T*>(data_) + size_;
        std::size_t made = 0;
        try {
          for (; made < run; ++made) ::new (static_cast<void*>(target + made)) T(make(done + made));
        } catch (...) {
          size_ += made;
          throw;
        }
        done += run;
        size_ += run;
        if (size_ == limit_ && !flushFull()) return false;
      } else {
        if (!emitResultOf([&]() -> decltype(auto) { return make(done++); })) return false;
      }
    }
    return true;
  }

  /// Emits those of `count` light elements that satisfy `keep`, with no branch on its answer.
  template <typename Keep>
  bool emitIf(const T* elements, std::size_t count, Keep& keep) {
    for (const T* const end = elements + count; elements != end;) {
      const T* const stop = elements + std::min(static_cast<std::size_t>(end - elements), limit_ - size_);
      T* const first = static_cast<T*>(data_);
      T* target = first + size_;
      try {
        for (; elements != stop; ++elements) {
          const bool kept = static_cast<bool>(keep(*elements));
          ::new (static_cast<void*>(target)) T(*elements);
          target += kept;
        }
      } catch (...) {
        size_ = static_cast<std::size_t>(target - first);
        throw;
      }
      size_ = static_cast<std::size_t>(target - first);
      // A nearly full batch would take the rest of the input in ever shorter runs.
      if (elements != end || size_ == limit_) {
        if (!flushFull()) return false;
      }
    }
    return true;
  }

 private:
  static constexpr std::size_t kMostHeapBytes = std::size_t{512} << 10U;

  static constexpr Destroy destroyer() {
    if constexpr (std::is_trivially_destructible_v<T>)
      return nullptr;
    else
      return [](void* elements, std::size_t count) { std::destroy_n(static_cast<T*>(elements), count); };
  }
};

}  // namespace tindra::detail
