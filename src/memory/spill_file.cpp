#include "memory/spill_file.hpp"

#include <lz4.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

// A run is stored as frames of at most kFrameSize bytes each: a header, then an LZ4 block.
constexpr std::size_t kFrameSize = std::size_t{256} << 10U;

struct FrameHeader {
  std::uint64_t checksum;  // of the block
  std::uint64_t blockSize;
};

constexpr std::size_t kMostStoredSize = sizeof(FrameHeader) + LZ4_COMPRESSBOUND(kFrameSize);

/// Spills mostly stay in the page cache, so speed counts for more than size, and all the more if data hardly
/// shrinks.
constexpr int kAcceleration = 8;
constexpr int kAccelerationOfDenseData = 128;
constexpr std::size_t kFramesPerTrial = 16;

}  // namespace

SpillFile::Extent SpillFile::Appender::append(std::span<const std::byte> bytes) {
  const std::uint64_t start = file_->size() + buffered_;
  while (!bytes.empty()) {
    const auto frame = bytes.first(std::min(bytes.size(), kFrameSize));
    bytes = bytes.subspan(frame.size());
    file_->relieveAt(bytes.size());
    if (buffered_ >= kFrameSize) flush();
    const int room = LZ4_compressBound(static_cast<int>(frame.size()));
    buffer_.resize(
        std::max(buffer_.size(), buffered_ + sizeof(FrameHeader) + static_cast<std::size_t>(room)));
    char* const block = buffer_.data() + buffered_ + sizeof(FrameHeader);
    const auto blockSize = static_cast<std::size_t>(LZ4_compress_fast(
        reinterpret_cast<const char*>(frame.data()), block, static_cast<int>(frame.size()), room,
        denseFrames_ % kFramesPerTrial == 0 ? kAcceleration : kAccelerationOfDenseData));
    denseFrames_ = blockSize > frame.size() - frame.size() / 8 ? denseFrames_ + 1 : 0;
    const FrameHeader header{XXH3_64bits(block, blockSize), blockSize};
    std::memcpy(block - sizeof header, &header, sizeof header);
    buffered_ += sizeof header + blockSize;
  }
  return {start, file_->size() + buffered_ - start};
}

void SpillFile::Appender::flush() {
  file_->write({buffer_.data(), std::exchange(buffered_, 0)});
}

SpillFile::SpillFile(std::shared_ptr<SpillSpace> space) : space_(std::move(space)) {}

SpillFile::~SpillFile() {
  for (const SpillSpace::Slot slot : slots_) space_->give(slot);
}

void SpillFile::write(std::span<const char> bytes) {
  while (!bytes.empty()) {
    if (const std::lock_guard lock{mutex_}; size_ == slots_.size() * SpillSpace::kSlotSize) {
      if (slots_.size() == slots_.capacity()) slots_.reserve(2 * slots_.size() + 1);
      slots_.push_back(space_->take());
    }
    const std::size_t offset = size_ % SpillSpace::kSlotSize;
    const std::size_t count = std::min(bytes.size(), SpillSpace::kSlotSize - offset);
    space_->write(slotAt(size_), offset, bytes.first(count));
    size_ += count;
    bytes = bytes.subspan(count);
  }
}

void SpillFile::relieveAt(std::size_t bytesLeft) const {
  constexpr std::size_t kFramesPerRelief = 16;
  if (bytesLeft / kFrameSize % kFramesPerRelief == kFramesPerRelief - 1) space_->relieve();
}

void SpillFile::truncate(std::uint64_t size) noexcept {
  const std::lock_guard lock{mutex_};
  size_ = size;
  for (; slots_.size() * SpillSpace::kSlotSize >= size + SpillSpace::kSlotSize; slots_.pop_back())
    space_->give(slots_.back());
}

SpillSpace::Slot SpillFile::slotAt(std::uint64_t offset) const {
  const std::lock_guard lock{mutex_};
  return slots_[offset / SpillSpace::kSlotSize];
}

bool SpillFile::readStored(std::uint64_t offset, std::span<char> buffer) const {
  while (!buffer.empty()) {
    const std::size_t inSlot = offset % SpillSpace::kSlotSize;
    const std::size_t count = std::min(buffer.size(), SpillSpace::kSlotSize - inSlot);
    if (!space_->read(slotAt(offset), inSlot, buffer.first(count))) return false;
    offset += count;
    buffer = buffer.subspan(count);
  }
  return true;
}

bool SpillFile::readFrames(Extent extent, std::span<std::byte> target, std::vector<char>& buffer) const {
  while (!target.empty()) {
    const std::size_t count = std::min<std::uint64_t>(extent.storedSize, kMostStoredSize);
    buffer.resize(std::max(buffer.size(), count));
    FrameHeader header{};
    if (count < sizeof header || !readStored(extent.offset, {buffer.data(), count})) return false;
    std::memcpy(&header, buffer.data(), sizeof header);
    const char* const block = buffer.data() + sizeof header;
    if (header.blockSize > count - sizeof header || XXH3_64bits(block, header.blockSize) != header.checksum)
      return false;
    const auto size = static_cast<int>(std::min(target.size(), kFrameSize));
    if (LZ4_decompress_safe(block, reinterpret_cast<char*>(target.data()), static_cast<int>(header.blockSize),
                            size) != size)
      return false;
    target = target.subspan(static_cast<std::size_t>(size));
    relieveAt(target.size());
    extent.offset += sizeof header + header.blockSize;
    extent.storedSize -= sizeof header + header.blockSize;
  }
  return true;
}

void SpillFile::read(Extent extent, std::span<std::byte> target, std::vector<char>& buffer) const {
  if (readFrames(extent, target, buffer)) return;
  damaged_ = true;
  throw LostData("data that was spilled to spark.local.dir is damaged or unreadable");
}

}  // namespace tindra::detail
