#pragma once

#include <algorithm>
#include <vector>

#include "tindra/base/stable_sort.hpp"
#include "tindra/serial/ownership.hpp"

namespace tindra::detail {

/// Keeps the first `count` of the elements that it is offered, in the order of `less`. The earlier wins a
/// tie.
template <typename T, typename Less>
class Best {
 public:
  /// `count` must be positive.
  Best(std::size_t count, Less less) : count_(count), less_(std::move(less)) {}

  void offer(std::span<const T> elements) {
    // In input of the opposite order each element beats all before it, but not the last few of its batch.
    const T* const lateRival = count_ <= elements.size() / 8
                                   ? &*std::max_element(elements.end() - static_cast<std::ptrdiff_t>(count_),
                                                        elements.end(), std::ref(less_))
                                   : nullptr;
    const T* rival = worstKept();
    for (const T& element : elements) {
      if ((rival != nullptr && !less_(element, *rival)) ||
          (lateRival != nullptr && less_(*lateRival, element)))
        continue;
      kept_.emplace_back(element);
      if (kept_.size() >= kLeastBeforeTrimming && kept_.size() / 2 >= count_) trim();
      rival = worstKept();
    }
  }

  std::vector<Kept<T>>& sorted() {
    trim();
    return kept_;
  }

 private:
  static constexpr std::size_t kLeastBeforeTrimming = 64;

  [[nodiscard]] const T* worstKept() const { return isFull_ ? &kept_[count_ - 1].get() : nullptr; }

  void trim() {
    const auto order = sortedPointers(std::span{kept_}, [this](const Kept<T>& left, const Kept<T>& right) {
      return less_(left.get(), right.get());
    });
    std::vector<Kept<T>> best;
    best.reserve(kept_.size());
    for (Kept<T>* element : std::span{order}.first(std::min(count_, order.size())))
      best.push_back(std::move(*element));
    kept_ = std::move(best);
    isFull_ = kept_.size() == count_;
  }

  std::size_t count_;
  Less less_;
  std::vector<Kept<T>> kept_;  // if full, the first count_ are sorted
  bool isFull_ = false;
};

}  // namespace tindra::detail
