#include "tindra/memory/record_writer.hpp"

#include <algorithm>

#include "memory/memory_budget.hpp"
#include "memory/record_store.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

constexpr std::size_t kSmallestSegment = 128;
constexpr std::size_t kLargestSegment = std::size_t{32} << 10U;

/// The most that one task holds in segments that are not full yet.
constexpr std::size_t kMostOpenBytes = std::size_t{8} << 20U;

/// What is bound for the disk anyway waits in memory only until there is this much.
constexpr std::size_t kDiskRun = 2 * kPageSize;

MemoryUse useOf(Residence residence) {
  return residence == Residence::memory || residence == Residence::memoryAndDisk ? MemoryUse::storage
                                                                                 : MemoryUse::shuffle;
}

}  // namespace

RecordWriter::RecordWriter(std::shared_ptr<MemoryBudget> memory, BucketLayout layout, Residence residence)
    : memory_(std::move(memory)),
      layout_(layout),
      residence_(residence),
      largestSegment_(std::clamp(kMostOpenBytes / layout.buckets(), kSmallestSegment, kLargestSegment)),
      store_(std::make_unique<RecordStore>(memory_, useOf(residence))),
      cursors_(layout.buckets()),
      progress_(layout.buckets()) {}

RecordWriter::~RecordWriter() = default;

void RecordWriter::setKind(RecordKind kind) {
  if (kind == kind_) return;
  closeSegments();
  kind_ = kind;
}

RecordStorePtr RecordWriter::finish() {
  closeSegments();
  const bool mayOverflow =
      residence_ == Residence::shuffle || (residence_ == Residence::scratch && store_->file() != nullptr);
  const bool overflows = mayOverflow && !memory_->makeRoom(0, MemoryUse::shuffle);
  if (overflows || residence_ == Residence::disk || store_->pages().hasMappings())
    store_->spill(MemoryUse::shuffle);
  store_->seal();
  return std::move(store_);
}

bool RecordWriter::mustSpillBefore(std::size_t recordSize) const {
  const Arena& pages = store_->pages();
  if (pages.hasMappings()) return true;
  if (recordSize <= pages.room() || pages.bytes() == 0) return false;
  if (residence_ == Residence::disk) return pages.bytes() >= kDiskRun;
  if (residence_ != Residence::shuffle && residence_ != Residence::scratch) return false;
  const MemoryLimits& limits = memory_->limits();
  return pages.bytes() >= limits.mostRun ||
         (pages.bytes() >= (residence_ == Residence::scratch ? 2 : 1) * limits.leastRun &&
          !memory_->makeRoom(kPageSize, MemoryUse::shuffle));
}

void RecordWriter::spill() {
  closeSegments();
  std::ranges::fill(cursors_, Cursor{});
  std::ranges::fill(progress_, Progress{});
  store_->spill(useOf(residence_));
}

void RecordWriter::openSegment(std::size_t bucket, std::size_t recordSize) {
  closeSegment(bucket);
  if (mustSpillBefore(recordSize)) spill();
  const std::size_t wanted =
      std::clamp(progress_[bucket].bytesWritten / 2, kSmallestSegment, largestSegment_);
  const auto allocate = [&] {
    return store_->pages().allocateSome(recordSize, wanted - wanted % recordSize);
  };
  std::span<std::byte> segment;
  try {
    segment = allocate();
  } catch (const OutOfMemory&) {
    if (residence_ == Residence::memory) throw;
    if (residence_ == Residence::memoryAndDisk) residence_ = Residence::disk;
    spill();
    segment = allocate();
  }
  progress_[bucket].segmentBegin = segment.data();
  cursors_[bucket] = {segment.data(), segment.data() + segment.size()};
}

void RecordWriter::closeSegment(std::size_t bucket) {
  Progress& progress = progress_[bucket];
  const std::span<const std::byte> records{progress.segmentBegin, cursors_[bucket].next};
  if (records.empty()) return;
  store_->add(records, bucket, kind_);
  progress = {cursors_[bucket].next, progress.bytesWritten + records.size()};
}

void RecordWriter::closeSegments() {
  for (std::size_t bucket = 0; bucket < cursors_.size(); ++bucket) closeSegment(bucket);
}

}  // namespace tindra::detail
