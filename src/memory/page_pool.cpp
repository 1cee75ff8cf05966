#include "memory/page_pool.hpp"

#include <sys/mman.h>

#include <memory>

#include "base/poisoning.hpp"
#include "tindra/base/error.hpp"
#include "tindra/memory/arena.hpp"

namespace tindra::detail {
namespace {

constexpr std::size_t kHugePageSize = std::size_t{2} << 20U;
constexpr std::size_t kRegionSize = std::size_t{64} << 20U;
constexpr std::size_t kMappingSize = kRegionSize + kHugePageSize;  // room to align the region
constexpr std::size_t kPagesPerRegion = kRegionSize / kPageSize;

}  // namespace

PagePool::~PagePool() {
  for (void* region : regions_) {
    ASAN_UNPOISON_MEMORY_REGION(region, kMappingSize);
    ::munmap(region, kMappingSize);
  }
}

std::byte* PagePool::take() {
  if (warm_.empty() && cold_.empty()) mapRegion();
  auto& source = warm_.empty() ? cold_ : warm_;
  std::byte* page = source.back();
  source.pop_back();
  ASAN_UNPOISON_MEMORY_REGION(page, kPageSize);
  return page;
}

void PagePool::give(std::byte* page) noexcept {
  ASAN_POISON_MEMORY_REGION(page, kPageSize);
  warm_.push_back(page);
}

void PagePool::trimTo(std::size_t bytes) noexcept {
  while (warm_.size() * kPageSize > bytes) {
    ::madvise(warm_.back(), kPageSize, MADV_DONTNEED);
    cold_.push_back(warm_.back());
    warm_.pop_back();
  }
}

void PagePool::mapRegion() {
  // Either list can then hold every page, so that freeing never allocates.
  const std::size_t pages = (regions_.size() + 1) * kPagesPerRegion;
  warm_.reserve(pages);
  cold_.reserve(pages);
  regions_.reserve(regions_.size() + 1);

  void* region = ::mmap(nullptr, kMappingSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (region == MAP_FAILED) {
    throw OutOfMemory("the system refused more memory; set spark.executor.memory to what it can give");
  }
  regions_.push_back(region);
  std::size_t space = kMappingSize;
  auto* first = static_cast<std::byte*>(std::align(kHugePageSize, kRegionSize, region, space));
  ::madvise(first, kRegionSize, MADV_HUGEPAGE);
  for (std::size_t page = kPagesPerRegion; page-- > 0;) cold_.push_back(first + page * kPageSize);
}

}  // namespace tindra::detail
