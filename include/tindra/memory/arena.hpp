#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "tindra/memory/reservation.hpp"
#include "tindra/serial/owner.hpp"

namespace tindra::detail {

inline constexpr std::size_t kPageSize = std::size_t{256} << 10U;

/// Memory that is handed out piece by piece and freed all at once, charged to the budget.
///
/// It starts with small heap blocks and moves on to pooled pages, so that a task with ten elements holds a
/// kilobyte and not a page. A piece that is too large for a task lies in a mapped file; otherwise
/// allocating throws `OutOfMemory` past the budget. Not thread-safe.
class Arena final : public Backing {
 public:
  explicit Arena(std::shared_ptr<MemoryBudget> budget, MemoryUse use = MemoryUse::working)
      : heapShare_(std::move(budget), use) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  /// Exactly `size` bytes, unaligned.
  std::byte* allocate(std::size_t size) {
    if (size > room()) [[unlikely]]
      return allocateInNewBlock(size);
    return std::exchange(next_, next_ + size);
  }

  /// Between `least` and `most` bytes. This uses up the ends of blocks.
  std::span<std::byte> allocateSome(std::size_t least, std::size_t most, std::size_t alignment = 1);

  /// A copy of `text`.
  std::string_view keep(std::string_view text) {
    auto* copy = reinterpret_cast<char*>(allocate(text.size()));
    return {copy, text.copy(copy, text.size())};
  }

  /// Frees everything that was allocated. The newest block is kept for reuse.
  void clear() noexcept;

  void relieve() const noexcept override;

  [[nodiscard]] bool hasMappings() const noexcept { return hasMappings_; }

  /// How much can be allocated without taking more from the budget.
  [[nodiscard]] std::size_t room() const noexcept { return static_cast<std::size_t>(end_ - next_); }

  /// The memory held, used or not.
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }

 private:
  enum class Source { heap, pool, file };
  struct Block {
    std::byte* data;
    std::size_t size;
    Source source;
  };

  std::byte* allocateInNewBlock(std::size_t size);
  void addBlock(std::size_t least);
  Block newBlock(std::size_t size);
  void freeBlock(Block block) noexcept;

  Reservation heapShare_;
  std::vector<Block> blocks_;
  std::size_t bytes_ = 0;
  bool hasMappings_ = false;
  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
};

}  // namespace tindra::detail
