#include "storage/block_store.hpp"

#include <algorithm>
#include <chrono>

namespace tindra::detail {

std::size_t BlockStore::newCache() {
  const std::lock_guard lock{mutex_};
  return nextCache_++;
}

BlockStore::Blocks::node_type BlockStore::extract(Blocks::iterator entry) {
  if (entry->second.lastUse != inMemory_.end()) inMemory_.erase(entry->second.lastUse);
  ++version_;
  return stored_.extract(entry);
}

CachedPartition::Ptr BlockStore::findOrClaim(BlockId id, const Task& task) {
  constexpr std::chrono::milliseconds kInterruptionCheck{20};
  Blocks::node_type damaged;
  std::unique_lock lock{mutex_};
  // No deadlock: a task claims blocks only on its way up the lineage, which has no cycles.
  while (claimed_.contains(id)) {
    settled_.wait_for(lock, kInterruptionCheck);
    task.checkInterrupted();
  }
  if (const auto found = stored_.find(id); found != stored_.end()) {
    const auto& [block, lastUse] = found->second;
    if (lastUse != inMemory_.end()) inMemory_.splice(inMemory_.end(), inMemory_, lastUse);
    if (!block->isDamaged()) return block;
    damaged = extract(found);
  }
  claimed_.insert(id);
  return nullptr;
}

void BlockStore::settle(BlockId id, CachedPartition::Ptr block) {
  const std::lock_guard lock{mutex_};
  claimed_.erase(id);
  settled_.notify_all();
  if (!block) return;
  ++version_;
  const auto lastUse = block->memoryBytes() > 0 ? inMemory_.insert(inMemory_.end(), id) : inMemory_.end();
  stored_.emplace(id, Stored{std::move(block), lastUse});
}

bool BlockStore::evictOne(MemoryUse need) {
  CachedPartition::Ptr victim;
  std::unique_lock lock{mutex_};
  const auto idle = std::ranges::find_if(inMemory_, [&](BlockId id) {
    const auto claim = claimed_.lower_bound({id.cache, 0});
    const bool isSpared = need == MemoryUse::storage && claim != claimed_.end() && claim->cache == id.cache;
    return !isSpared && stored_.at(id).block.use_count() == 1;
  });
  if (idle == inMemory_.end()) return false;
  const BlockId id = *idle;
  victim = stored_.at(id).block;

  lock.unlock();
  CachedPartition::Ptr spilled = victim->spilled();
  lock.lock();
  if (const auto entry = stored_.find(id); entry != stored_.end() && entry->second.block == victim) {
    extract(entry);
    if (spilled) stored_.emplace(id, Stored{std::move(spilled), inMemory_.end()});
  }
  return true;
}

void BlockStore::drop(std::size_t cache) noexcept {
  Blocks dropped;
  const std::lock_guard lock{mutex_};
  for (auto entry = stored_.lower_bound({cache, 0}); entry != stored_.end() && entry->first.cache == cache;)
    dropped.insert(extract(entry++));
}

void BlockStore::clear() noexcept {
  Blocks dropped;
  const std::lock_guard lock{mutex_};
  ++version_;
  inMemory_.clear();
  dropped.swap(stored_);
}

BlockStore::Usage BlockStore::usage(std::size_t cache) const {
  const std::lock_guard lock{mutex_};
  Usage usage;
  for (auto entry = stored_.lower_bound({cache, 0}); entry != stored_.end() && entry->first.cache == cache;
       ++entry) {
    const CachedPartition& block = *entry->second.block;
    if (block.isDamaged()) continue;
    ++usage.blocks;
    usage.memoryBytes += block.memoryBytes();
    usage.diskBytes += block.diskBytes();
  }
  return usage;
}

std::size_t BlockStore::version() const {
  const std::lock_guard lock{mutex_};
  return version_;
}

std::vector<BlockInfo> BlockStore::list() const {
  const std::lock_guard lock{mutex_};
  std::vector<BlockInfo> blocks;
  blocks.reserve(stored_.size());
  for (const auto& [id, stored] : stored_)
    blocks.push_back({id.rdd, id.partition, true, stored.block->memoryBytes(), stored.block->diskBytes()});
  return blocks;
}

}  // namespace tindra::detail
