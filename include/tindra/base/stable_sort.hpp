#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace tindra::detail {

/// Pointers to `items`, in the order of `less`, with equal ones in their own order. Unlike `std::stable_sort`
/// it moves no item, and it compiles without a warning under Clang 19 with GCC 12's library.
template <typename T, typename Less>
std::vector<T*> sortedPointers(std::span<T> items, Less less) {
  const auto before = [&less](const T* left, const T* right) { return less(*left, *right); };
  std::vector<T*> sorted(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) sorted[i] = &items[i];
  if (std::is_sorted(sorted.begin(), sorted.end(), before)) return sorted;

  std::vector<T*> merged(items.size());
  for (std::size_t width = 1; width < items.size(); width *= 2, sorted.swap(merged)) {
    for (std::size_t first = 0; first < items.size(); first += 2 * width) {
      T** const middle = sorted.data() + std::min(first + width, items.size());
      T** const end = sorted.data() + std::min(first + 2 * width, items.size());
      T** const begin = sorted.data() + first;
      if (middle == end || !before(*middle, middle[-1]))
        std::copy(begin, end, merged.data() + first);
      else
        std::merge(begin, middle, middle, end, merged.data() + first, before);
    }
  }
  return sorted;
}

}  // namespace tindra::detail
