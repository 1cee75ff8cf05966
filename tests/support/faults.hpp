#pragma once

// For tests of spilling, losing and cancelling.

#include <gmock/gmock.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "rdd/engine.hpp"
#include "tindra/tindra.hpp"

namespace tindra::test {

using Numbers = Rdd<std::int64_t>;
using NumberPair = std::pair<std::int64_t, std::int64_t>;

/// A budget that does not depend on the machine, with room for all the threads of `master`.
inline Conf roomyConf(std::string master = "local[2]") {
  return Conf{}.setMaster(std::move(master)).set("spark.executor.memory", "1g");
}

/// Every shuffle and every block that may go to disk does.
inline Conf spillingConf(std::string master = "local[2]") {
  return roomyConf(std::move(master)).set("spark.memory.fraction", "0");
}

inline std::size_t memoryUsed(const Context& sc) {
  return sc.engine()->memory->used();
}
inline std::size_t diskUsed(const Context& sc) {
  return sc.engine()->memory->disk()->used();
}

/// Flips a bit in read number `skipped`, counted from 0, of spilled data.
inline void damageOneRead(const Context& sc, int skipped = 0) {
  const auto damage = [left = std::make_shared<std::atomic<int>>(skipped)](std::span<char> bytes) {
    if ((*left)-- == 0) bytes.back() ^= 1;
  };
  sc.engine()->memory->disk()->setFaults({nullptr, damage});
}

/// Fails all writes of spilled data after the first `allowed`.
inline void fillDisk(const Context& sc, int allowed = 0) {
  const auto fail = [left = std::make_shared<std::atomic<int>>(allowed)] {
    if ((*left)-- <= 0) throw IoError("No space left on device");
  };
  sc.engine()->memory->disk()->setFaults({fail, nullptr});
}

inline void mendDisk(const Context& sc) {
  sc.engine()->memory->disk()->setFaults({});
}

/// The same numbers, each shown to `visit` as it is computed.
inline Numbers visiting(const Numbers& numbers, std::function<void(std::int64_t)> visit) {
  return numbers.map([visit = std::move(visit)](std::int64_t number) {
    visit(number);
    return number;
  });
}

/// The same numbers, adding to `calls` whenever one is computed.
inline Numbers counting(const Numbers& numbers, std::atomic<int>& calls) {
  return visiting(numbers, [&calls](std::int64_t) { ++calls; });
}

inline std::vector<std::int64_t> upTo(std::size_t end) {
  std::vector<std::int64_t> numbers(end);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

inline std::vector<std::int64_t> sortedElements(const Numbers& numbers) {
  std::vector<std::int64_t> all = numbers.collect();
  std::ranges::sort(all);
  return all;
}

/// Fails the test if `condition` does not come true within a minute.
inline void waitUntil(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{1};
  while (!condition()) {
    ASSERT_LT(std::chrono::steady_clock::now(), deadline) << "waited in vain";
    std::this_thread::sleep_for(std::chrono::microseconds{200});
  }
}

inline void waitForInterruption() {
  waitUntil([] { return TaskContext::get()->isInterrupted(); });
}

}  // namespace tindra::test
