#include "tindra/memory/arena.hpp"

#include <algorithm>
#include <new>

#include "memory/memory_budget.hpp"

namespace tindra::detail {
namespace {

constexpr std::size_t kFirstBlockSize = 1024;

}  // namespace

Arena::~Arena() {
  for (const Block block : blocks_) freeBlock(block);
}

std::span<std::byte> Arena::allocateSome(std::size_t least, std::size_t most, std::size_t alignment) {
  void* start = next_;
  std::size_t space = room();
  while (std::align(alignment, least, start, space) == nullptr) {
    addBlock(least + alignment - 1);
    start = next_;
    space = room();
  }
  const std::span piece{static_cast<std::byte*>(start), std::min(space, std::max(least, most))};
  next_ = piece.data() + piece.size();
  return piece;
}

void Arena::clear() noexcept {
  if (blocks_.empty()) return;
  std::swap(blocks_.front(), blocks_.back());
  const std::size_t kept = blocks_.front().source == Source::file ? 0 : 1;
  for (; blocks_.size() > kept; blocks_.pop_back()) freeBlock(blocks_.back());
  next_ = kept == 0 ? nullptr : blocks_.front().data;
  end_ = kept == 0 ? nullptr : next_ + blocks_.front().size;
  hasMappings_ = false;
}

void Arena::relieve() const noexcept {
  // All of the context's, since these bytes may be on their way into another.
  if (hasMappings_) heapShare_.budget().disk()->relieve();
}

std::byte* Arena::allocateInNewBlock(std::size_t size) {
  addBlock(size);
  return std::exchange(next_, next_ + size);
}

void Arena::addBlock(std::size_t least) {
  // Doubling what is held bounds the unused part by the used one.
  std::size_t size = std::max({least, kFirstBlockSize, std::min(bytes_, kPageSize)});
  if (size > kPageSize / 2 && size < kPageSize) size = kPageSize;
  if (blocks_.size() == blocks_.capacity()) blocks_.reserve(2 * blocks_.size() + 4);
  const Block& block = blocks_.emplace_back(newBlock(size));
  next_ = block.data;
  end_ = next_ + size;
  if (block.source == Source::file)
    hasMappings_ = true;
  else
    bytes_ += size;
}

Arena::Block Arena::newBlock(std::size_t size) {
  MemoryBudget& budget = heapShare_.budget();
  if (size == kPageSize) return {budget.acquirePage(heapShare_.use()), size, Source::pool};
  // The cache has its own way to the disk.
  const bool mayMap = size > kPageSize && heapShare_.use() != MemoryUse::storage;
  if (mayMap && (size > budget.limits().largestPiece || !budget.makeRoom(size, MemoryUse::working))) {
    return {budget.disk()->map(size), size, Source::file};
  }
  heapShare_.add(size);
  return {static_cast<std::byte*>(::operator new(size)), size, Source::heap};
}

void Arena::freeBlock(Block block) noexcept {
  switch (block.source) {
    case Source::file:
      heapShare_.budget().disk()->unmap(block.data);
      return;
    case Source::pool:
      heapShare_.budget().releasePage(block.data, heapShare_.use());
      break;
    case Source::heap:
      ::operator delete(block.data);
      heapShare_.remove(block.size);
      break;
  }
  bytes_ -= block.size;
}

}  // namespace tindra::detail
