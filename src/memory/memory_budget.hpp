#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <set>
#include <thread>

#include "memory/page_pool.hpp"
#include "memory/spill_space.hpp"
#include "tindra/memory/reservation.hpp"

namespace tindra::detail {

/// How a budget is shared, in bytes.
struct MemoryLimits {
  std::size_t total;
  /// The most for shuffle and storage together. The rest is always there for working memory.
  std::size_t data = total;
  /// Shuffles spill before they push the cache below this.
  std::size_t protectedStorage = data / 2;
  std::size_t storage = data;
  std::size_t shuffle = data;
  /// A task may hold this much of shuffle pages whatever else is held, so that its spills are not tiny.
  std::size_t leastRun = total / 32;
  /// A task spills its shuffle pages when it holds this much.
  std::size_t mostRun = total;
  /// A larger run of bytes, such as the values of a very frequent key, would crowd out other tasks.
  std::size_t largestPiece = total / 8;
};

/// The one account of all the memory that a context holds: cached blocks, shuffle pages, hash tables.
///
/// Invariant: the bytes in use, plus the pool's free resident pages, stay within the total, except for the
/// buffers of a reclaimer at work. Thread-safe.
class MemoryBudget {
 public:
  /// Each frees some memory, and returns false if it has nothing to free.
  struct Reclaimers {
    std::function<bool(MemoryUse)> evictBlock;
    std::function<bool()> spillShuffle;
  };

  MemoryBudget(MemoryLimits limits, std::shared_ptr<SpillSpace> disk)
      : limits_(limits), disk_(std::move(disk)) {}

  /// Must be set before tasks run.
  void setReclaimers(Reclaimers reclaimers) { reclaimers_ = std::move(reclaimers); }

  /// Shuffle pages are held only to the total here; their writers ask `makeRoom` when to spill.
  /// @throws OutOfMemory if `bytes` do not fit, even after reclaiming.
  void acquire(std::size_t bytes, MemoryUse use);
  void release(std::size_t bytes, MemoryUse use) noexcept;

  /// As `acquire`, for one page of the pool.
  std::byte* acquirePage(MemoryUse use);
  void releasePage(std::byte* page, MemoryUse use) noexcept;

  /// Reclaims until `bytes` more fit the share of `use`, and returns whether they do.
  bool makeRoom(std::size_t bytes, MemoryUse use);

  /// Gives every free page back to the system.
  void trim() noexcept;

  [[nodiscard]] const MemoryLimits& limits() const noexcept { return limits_; }
  [[nodiscard]] const std::shared_ptr<SpillSpace>& disk() const noexcept { return disk_; }
  [[nodiscard]] std::size_t used() const;
  [[nodiscard]] std::size_t used(MemoryUse use) const;

 private:
  enum class Bound { total, share };

  /// Returns with `mutex_` held if there is room for `bytes`, and else without.
  std::unique_lock<std::mutex> lockWithRoom(std::size_t bytes, MemoryUse use, Bound bound);
  std::unique_lock<std::mutex> lockWithRoomOrThrow(std::size_t bytes, MemoryUse use);
  [[nodiscard]] bool fits(std::size_t bytes, MemoryUse use, Bound bound) const;
  [[nodiscard]] bool reclaimFor(MemoryUse use) const;
  [[nodiscard]] std::size_t totalUsed() const { return used_[0] + used_[1] + used_[2]; }

  const MemoryLimits limits_;
  std::shared_ptr<SpillSpace> disk_;
  Reclaimers reclaimers_;
  mutable std::mutex mutex_;  // guards the members below
  std::set<std::thread::id> reclaiming_;
  std::size_t reclaimed_ = 0;  // how often that has freed something
  std::condition_variable reclaimEnded_;
  std::array<std::size_t, 3> used_{};  // by use
  PagePool pool_;
};

}  // namespace tindra::detail
