#include "scheduler/usage_reporter.hpp"

#include <algorithm>
#include <iterator>

namespace tindra::detail {

void UsageReporter::report() {
  if (!events_->wantsDetails()) return;
  const std::lock_guard lock{mutex_};
  reportBlocks();
  const MemoryInfo memory{memory_->used(MemoryUse::working), memory_->used(MemoryUse::shuffle),
                          memory_->used(MemoryUse::storage)};
  if (std::exchange(knownMemory_, memory) != memory)
    events_->post([&](Listener& listener) { listener.onMemoryUpdate(memory); });
}

void UsageReporter::reportBlocks() {
  const std::size_t version = blocks_->version();
  if (version == knownVersion_) return;
  std::vector<BlockInfo> blocks = blocks_->list();
  std::ranges::sort(blocks);

  const auto idOf = [](const BlockInfo& block) { return std::pair{block.rddId, block.partitionId}; };
  std::vector<BlockInfo> changes;
  std::ranges::set_difference(knownBlocks_, blocks, std::back_inserter(changes), {}, idOf, idOf);
  for (BlockInfo& dropped : changes) dropped = {dropped.rddId, dropped.partitionId};
  std::ranges::set_difference(blocks, knownBlocks_, std::back_inserter(changes));
  for (const BlockInfo& block : changes)
    events_->post([&](Listener& listener) { listener.onBlockUpdate(block); });
  knownBlocks_ = std::move(blocks);
  knownVersion_ = version;
}

}  // namespace tindra::detail
