#include "tindra/storage/block.hpp"

#include <algorithm>

namespace tindra::detail {

Block::Block(const BlockFormat& format, const std::shared_ptr<MemoryBudget>& memory)
    : format_(&format),
      pages_(std::make_shared<Arena>(memory, MemoryUse::storage)),
      heapShare_(memory, MemoryUse::storage) {}

Block::~Block() {
  for (const Chunk& chunk : chunks_) format_->destroy(chunk.elements, chunk.size);
}

bool Block::pushTo(const Task& task, Sink sink) const {
  BatchPacer pacer{task, format_->elementSize};
  return std::ranges::all_of(chunks_, [&](const Chunk& chunk) {
    return pushStored(chunk.elements, chunk.size, format_->elementSize, pacer, sink);
  });
}

void Block::writeTo(RecordWriter& writer) const {
  for (const Chunk& chunk : chunks_) format_->write({chunk.elements, chunk.size}, writer);
}

std::size_t Block::size() const noexcept {
  return chunks_.empty() ? 0 : sizeOfFullChunks_ + chunks_.back().size;
}

Block::Chunk& Block::chunkWithRoom() {
  if (!chunks_.empty() && chunks_.back().size < chunks_.back().capacity) return chunks_.back();
  constexpr std::size_t kSmallestChunk = 512;
  const std::size_t stored = size();
  const std::size_t wanted = std::clamp(stored * format_->elementSize, kSmallestChunk, kPageSize);
  const std::span room = pages_->allocateSome(format_->elementSize, wanted, format_->alignment);
  chunks_.push_back({room.data(), 0, room.size() / format_->elementSize});
  sizeOfFullChunks_ = stored;
  return chunks_.back();
}

}  // namespace tindra::detail
