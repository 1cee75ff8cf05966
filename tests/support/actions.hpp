#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "support/errors.hpp"
#include "tindra/tindra.hpp"

namespace tindra::test {

using Longs = std::vector<std::int64_t>;
using LongPair = std::pair<std::int64_t, std::int64_t>;
using LongPairs = std::vector<LongPair>;

inline Conf withThreads(int threads) {
  return Conf{}.setMaster("local[" + std::to_string(threads) + "]");
}

/// The numbers from `first` up to, but not including, `end`.
inline Longs longsFrom(std::int64_t first, std::int64_t end) {
  Longs numbers(static_cast<std::size_t>(end - first));
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

template <typename T>
std::vector<T> inOrder(std::vector<T> elements) {
  std::sort(elements.begin(), elements.end());
  return elements;
}

/// `action`, throwing what its task threw in place of `JobFailed`.
inline std::function<void()> causeOf(std::function<void()> action) {
  return [action = std::move(action)] {
    try {
      action();
    } catch (const JobFailed& failure) {
      failure.rethrow_nested();
    }
  };
}

}  // namespace tindra::test
