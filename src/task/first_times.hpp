#pragma once

#include <mutex>
#include <vector>

namespace tindra::detail {

/// Tells the first computation of a partition from later ones, which must not add to accumulators again.
class FirstTimes {
 public:
  /// True once for each partition. Thread-safe.
  bool isFirst(std::size_t partition) {
    const std::lock_guard lock{mutex_};
    if (partition >= seen_.size()) seen_.resize(partition + 1);
    if (seen_[partition]) return false;
    seen_[partition] = true;
    return true;
  }

 private:
  std::mutex mutex_;  // guards seen_
  std::vector<bool> seen_;
};

}  // namespace tindra::detail
