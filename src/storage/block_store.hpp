#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "storage/cached_partition.hpp"

namespace tindra::detail {

/// All cached partitions of a context. Thread-safe.
///
/// A block is absent, claimed by the one task that is computing it, or stored whole. A damaged one is absent.
class BlockStore {
 public:
  struct BlockId {
    std::size_t cache;
    std::size_t partition;
    std::size_t rdd = 0;  ///< The cache's RDD, for `list`.
    auto operator<=>(const BlockId&) const = default;
  };

  struct Usage {
    std::size_t blocks = 0;
    std::size_t memoryBytes = 0;
    std::size_t diskBytes = 0;
  };

  /// An id for the blocks of one cached RDD.
  std::size_t newCache();

  /// The stored block, after waiting for any task that is computing it. If there is none, the caller has
  /// claimed it and must call `settle`.
  CachedPartition::Ptr findOrClaim(BlockId id, const Task& task);

  /// Ends a claim, storing `block` unless it is null.
  void settle(BlockId id, CachedPartition::Ptr block);

  /// Drops or spills the least recently used block that no task is reading. Returns false if there is none.
  /// For storage it spares the caches that are being filled, or a scan would evict its own start.
  bool evictOne(MemoryUse need);

  void drop(std::size_t cache) noexcept;
  void clear() noexcept;

  [[nodiscard]] Usage usage(std::size_t cache) const;

  /// Differs whenever a block has come, moved or gone.
  [[nodiscard]] std::size_t version() const;
  [[nodiscard]] std::vector<BlockInfo> list() const;

 private:
  struct Stored {
    CachedPartition::Ptr block;
    std::list<BlockId>::iterator lastUse;  // the end of inMemory_ for a block on disk
  };
  using Blocks = std::map<BlockId, Stored>;

  /// Takes a block out, for the caller to destroy with `mutex_` released: that runs users' destructors.
  Blocks::node_type extract(Blocks::iterator entry);

  mutable std::mutex mutex_;  // guards the members below
  std::condition_variable settled_;
  std::size_t nextCache_ = 0;
  std::size_t version_ = 0;
  Blocks stored_;
  std::list<BlockId> inMemory_;  // least recently used first
  std::set<BlockId> claimed_;
};

}  // namespace tindra::detail
