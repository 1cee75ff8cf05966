#pragma once

#include <cstddef>
#include <vector>

namespace tindra::detail {

/// Hands out pages of one size from large mappings that the kernel backs with huge pages. Freed pages are
/// reused: touching fresh memory costs more than the shuffle that fills it. Not thread-safe.
class PagePool {
 public:
  PagePool() = default;
  PagePool(const PagePool&) = delete;
  PagePool& operator=(const PagePool&) = delete;
  ~PagePool();

  /// @throws OutOfMemory if the system has none.
  std::byte* take();
  void give(std::byte* page) noexcept;

  /// Returns free pages to the system until at most `bytes` of them stay resident.
  void trimTo(std::size_t bytes) noexcept;

 private:
  void mapRegion();

  std::vector<void*> regions_;
  std::vector<std::byte*> warm_;  // free and resident
  std::vector<std::byte*> cold_;  // free and never touched, or given back to the system
};

}  // namespace tindra::detail
