#include "memory/memory_budget.hpp"

#include <fmt/core.h>

#include "base/scope_exit.hpp"
#include "base/text.hpp"
#include "tindra/base/error.hpp"
#include "tindra/memory/arena.hpp"

namespace tindra::detail {
namespace {

std::size_t indexOf(MemoryUse use) {
  return static_cast<std::size_t>(use);
}

}  // namespace

bool MemoryBudget::fits(std::size_t bytes, MemoryUse use, Bound bound) const {
  if (totalUsed() + bytes > limits_.total) return false;
  if (bound == Bound::total || use == MemoryUse::working) return true;
  return totalUsed() - used_[indexOf(MemoryUse::working)] + bytes <= limits_.data &&
         used_[indexOf(use)] + bytes <= (use == MemoryUse::storage ? limits_.storage : limits_.shuffle);
}

bool MemoryBudget::reclaimFor(MemoryUse use) const {
  const auto evictBlock = [&] { return reclaimers_.evictBlock && reclaimers_.evictBlock(use); };
  const auto spillShuffle = [&] { return reclaimers_.spillShuffle && reclaimers_.spillShuffle(); };
  // At its own cap, a side gains nothing from what the other frees.
  const std::size_t cap = use == MemoryUse::storage ? limits_.storage : limits_.shuffle;
  if (use != MemoryUse::working && cap < limits_.data && used(use) + kPageSize > cap)
    return use == MemoryUse::storage ? evictBlock() : spillShuffle();
  if (used(MemoryUse::storage) > limits_.protectedStorage) return evictBlock() || spillShuffle();
  return spillShuffle() || (use != MemoryUse::shuffle && evictBlock());
}

std::unique_lock<std::mutex> MemoryBudget::lockWithRoom(std::size_t bytes, MemoryUse use, Bound bound) {
  std::unique_lock lock{mutex_};
  if (bytes > (use == MemoryUse::storage ? limits_.storage : limits_.total)) return {};
  if (fits(bytes, use, bound)) return lock;
  const std::thread::id self = std::this_thread::get_id();
  if (reclaiming_.contains(self))
    return bound == Bound::total ? std::move(lock) : std::unique_lock<std::mutex>{};

  // Pages that a task must have are as urgent as its working memory.
  const MemoryUse need = bound == Bound::total ? MemoryUse::working : use;
  for (std::size_t before = reclaimed_;; before = reclaimed_) {
    {
      bool freed = false;
      reclaiming_.insert(self);
      lock.unlock();
      const ScopeExit relock{[&] {
        lock.lock();
        reclaiming_.erase(self);
        reclaimed_ += freed ? 1 : 0;
        reclaimEnded_.notify_all();
      }};
      freed = reclaimFor(need);
    }
    // Having found nothing is no reason to give up while another thread is freeing something.
    reclaimEnded_.wait(lock, [&] { return reclaimed_ != before || reclaiming_.empty(); });
    if (fits(bytes, use, bound)) return lock;
    if (reclaimed_ == before) return {};
  }
}

std::unique_lock<std::mutex> MemoryBudget::lockWithRoomOrThrow(std::size_t bytes, MemoryUse use) {
  auto lock = lockWithRoom(bytes, use, use == MemoryUse::storage ? Bound::share : Bound::total);
  if (lock) return lock;
  throw OutOfMemory(fmt::format(
      "{} more do not fit in the memory budget of {}, of which {} are in use; raise spark.executor.memory",
      formatBytes(bytes), formatBytes(limits_.total), formatBytes(used())));
}

void MemoryBudget::acquire(std::size_t bytes, MemoryUse use) {
  const auto lock = lockWithRoomOrThrow(bytes, use);
  used_[indexOf(use)] += bytes;
  pool_.trimTo(limits_.total - std::min(limits_.total, totalUsed()));
}

void MemoryBudget::release(std::size_t bytes, MemoryUse use) noexcept {
  const std::lock_guard lock{mutex_};
  used_[indexOf(use)] -= bytes;
}

std::byte* MemoryBudget::acquirePage(MemoryUse use) {
  const auto lock = lockWithRoomOrThrow(kPageSize, use);
  std::byte* page = pool_.take();
  used_[indexOf(use)] += kPageSize;
  return page;
}

void MemoryBudget::releasePage(std::byte* page, MemoryUse use) noexcept {
  const std::lock_guard lock{mutex_};
  pool_.give(page);
  used_[indexOf(use)] -= kPageSize;
}

bool MemoryBudget::makeRoom(std::size_t bytes, MemoryUse use) {
  return lockWithRoom(bytes, use, Bound::share).owns_lock();
}

void MemoryBudget::trim() noexcept {
  const std::lock_guard lock{mutex_};
  pool_.trimTo(0);
}

std::size_t MemoryBudget::used() const {
  const std::lock_guard lock{mutex_};
  return totalUsed();
}

std::size_t MemoryBudget::used(MemoryUse use) const {
  const std::lock_guard lock{mutex_};
  return used_[indexOf(use)];
}

}  // namespace tindra::detail
