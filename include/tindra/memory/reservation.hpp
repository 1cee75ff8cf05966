#pragma once

#include <cstddef>
#include <memory>
#include <utility>

namespace tindra::detail {

class MemoryBudget;

enum class MemoryUse {
  working,  ///< Tables, buffers and results, which a task cannot do without.
  shuffle,  ///< Pages of records, which can spill.
  storage,  ///< Cached blocks, which can spill or be computed again.
};

/// A share of the memory budget, for memory that is allocated elsewhere. Given back on destruction.
class Reservation {
 public:
  explicit Reservation(std::shared_ptr<MemoryBudget> budget, MemoryUse use = MemoryUse::working)
      : budget_(std::move(budget)), use_(use) {}
  Reservation(Reservation&& other) noexcept
      : budget_(std::move(other.budget_)), use_(other.use_), bytes_(std::exchange(other.bytes_, 0)) {}
  Reservation& operator=(Reservation&&) = delete;
  ~Reservation();

  /// Grows the share to at least `bytes`.
  /// @throws OutOfMemory if the budget cannot give that.
  void cover(std::size_t bytes) {
    if (bytes > bytes_) add(bytes - bytes_);
  }
  void add(std::size_t bytes);
  void remove(std::size_t bytes) noexcept;

  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }
  [[nodiscard]] MemoryBudget& budget() const noexcept { return *budget_; }
  [[nodiscard]] MemoryUse use() const noexcept { return use_; }

 private:
  std::shared_ptr<MemoryBudget> budget_;
  MemoryUse use_;
  std::size_t bytes_ = 0;
};

}  // namespace tindra::detail
