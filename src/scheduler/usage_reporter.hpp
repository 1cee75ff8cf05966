#pragma once

#include <mutex>
#include <vector>

#include "events/event_bus.hpp"
#include "memory/memory_budget.hpp"
#include "storage/block_store.hpp"

namespace tindra::detail {

/// Tells listeners how cached blocks and memory have changed since it last did. It compares snapshots, so
/// that the store and the budget never call a listener while they hold their locks. Thread-safe.
class UsageReporter {
 public:
  UsageReporter(const BlockStore& blocks, const MemoryBudget& memory, EventBus& events)
      : blocks_(&blocks), memory_(&memory), events_(&events) {}

  /// Does nothing unless a listener wants details. Not for use inside a listener.
  void report();

 private:
  void reportBlocks();

  const BlockStore* blocks_;
  const MemoryBudget* memory_;
  EventBus* events_;
  std::mutex mutex_;  // guards the members below, and keeps reports in order
  std::size_t knownVersion_ = 0;
  std::vector<BlockInfo> knownBlocks_;  // sorted
  MemoryInfo knownMemory_;
};

}  // namespace tindra::detail
