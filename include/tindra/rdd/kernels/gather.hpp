#pragma once

#include <vector>

#include "tindra/lineage/dependency.hpp"
#include "tindra/memory/reservation.hpp"
#include "tindra/serial/heap_size.hpp"
#include "tindra/serial/ownership.hpp"

namespace tindra::detail {

/// Grows `share` to at least `bytes` of results.
/// @throws OutOfMemory that suggests streaming.
void coverResults(Reservation& share, std::size_t bytes);

/// Elements of one partition on their way to the user, in their owning type and charged to the budget.
template <typename T>
class Gathered {
 public:
  using Result = Owned<T>;

  /// Takes up to `most` elements of the computation's parent.
  explicit Gathered(const Computation& computation, std::size_t most = SIZE_MAX)
      : share_(computation.task.memory()) {
    computation.pushParent([&](Batch batch) {
      batch.size = std::min(batch.size, most - size_);
      add(batch);
      return size_ < most;
    });
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Calls `use` with each vector of elements, and then frees it.
  template <typename Use>
  void drain(Use use) {
    for (std::vector<Result>& chunk : chunks_) {
      use(chunk);
      std::vector<Result>{}.swap(chunk);
    }
  }

  /// Appends up to `most` elements to `target`, and frees them here.
  void moveTo(std::vector<Result>& target, std::size_t most = SIZE_MAX) {
    drain([&](std::vector<Result>& chunk) {
      const std::size_t count = std::min(most, chunk.size());
      append(target, std::move_iterator{chunk.begin()}, count);
      most -= count;
    });
  }

 private:
  /// Below the size at which the allocator maps fresh memory for each request.
  static constexpr std::size_t kChunkSize =
      std::max<std::size_t>(1, (std::size_t{64} << 10U) / sizeof(Result));

  template <typename Iterator>
  static void append(std::vector<Result>& target, Iterator next, std::size_t count) {
    if constexpr (std::same_as<std::iter_value_t<Iterator>, Result> && kIsLight<Result> &&
                  std::is_copy_assignable_v<Result>) {
      target.insert(target.end(), next, next + static_cast<std::ptrdiff_t>(count));
    } else {
      for (; count > 0; --count, ++next) target.push_back(convertTo<Result>(*next));
    }
  }

  void add(Batch batch) {
    if constexpr (kHoldsGroup<T>) {
      // A group may be far larger than memory, so it is charged before it is expanded.
      std::size_t expanded = 0;
      for (const T& element : batch.view<T>()) expanded += encodedSize(element);
      coverResults(share_, bytes_ + expanded);
    }
    if (chunks_.empty() || chunks_.back().size() + batch.size > chunks_.back().capacity()) {
      chunks_.emplace_back().reserve(std::max(batch.size, std::min(size_ + 16, kChunkSize)));
      // Twice, for the chunk and for the vector that the user gets.
      bytes_ += 2 * chunks_.back().capacity() * sizeof(Result);
    }
    std::vector<Result>& chunk = chunks_.back();
    batch.consume<T>([&](auto next) { append(chunk, next, batch.size); });
    size_ += batch.size;
    if constexpr (!std::is_trivially_destructible_v<Result>) {
      for (const Result& result : std::span{chunk}.last(batch.size)) bytes_ += heapSizeOf(result);
    }
    if (bytes_ > share_.bytes()) coverResults(share_, bytes_);
  }

  Reservation share_;
  std::vector<std::vector<Result>> chunks_;
  std::size_t size_ = 0;
  std::size_t bytes_ = 0;
};

template <typename T>
std::size_t sizeOf(const std::vector<std::optional<Gathered<T>>>& parts) {
  std::size_t size = 0;
  for (const auto& part : parts) size += part->size();
  return size;
}

template <typename T>
std::vector<Owned<T>> concatenate(std::vector<std::optional<Gathered<T>>>& parts) {
  std::vector<Owned<T>> all;
  all.reserve(sizeOf(parts));
  for (auto& part : parts) part->moveTo(all);
  return all;
}

}  // namespace tindra::detail
