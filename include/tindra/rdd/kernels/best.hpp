#pragma once

#include <algorithm>
#include <vector>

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
    for (const T& element : elements) {
      if (isTrimmed_ && !less_(element, kept_[count_ - 1].get())) continue;
      kept_.emplace_back(element);
      if (kept_.size() >= kLeastBeforeTrimming && kept_.size() / 2 >= count_) trim();
    }
  }

  std::vector<Kept<T>>& sorted() {
    trim();
    return kept_;
  }

 private:
  static constexpr std::size_t kLeastBeforeTrimming = 64;

  void trim() {
    const auto before = [this](const Kept<T>& left, const Kept<T>& right) {
      return less_(left.get(), right.get());
    };
    // Input in the opposite order makes every element a candidate, and then each is before the last.
    const auto fresh = kept_.begin() + static_cast<std::ptrdiff_t>(isTrimmed_ ? count_ : 0);
    if (std::adjacent_find(fresh, kept_.end(), [&](const auto& earlier, const auto& later) {
          return !before(later, earlier);
        }) == kept_.end())
      std::reverse(fresh, kept_.end());
    else
      std::stable_sort(fresh, kept_.end(), before);
    std::inplace_merge(kept_.begin(), fresh, kept_.end(), before);
    isTrimmed_ = kept_.size() >= count_;
    if (isTrimmed_) kept_.erase(kept_.begin() + static_cast<std::ptrdiff_t>(count_), kept_.end());
  }

  std::size_t count_;
  Less less_;
  std::vector<Kept<T>> kept_;  // once trimmed, the first count_ are sorted
  bool isTrimmed_ = false;
};

}  // namespace tindra::detail
