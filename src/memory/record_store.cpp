#include "memory/record_store.hpp"

#include <isa-l/crc.h>

#include <algorithm>

#include "memory/memory_budget.hpp"
#include "tindra/base/stable_sort.hpp"
#include "tindra/serial/hash.hpp"

namespace tindra::detail {
namespace {

/// Neighbouring segments are joined up to this size on disk, so that reads are few and compress well.
constexpr std::size_t kJoinedSize = std::size_t{64} << 10U;

void addToChecksum(std::uint32_t& checksum, const StoredSegment& segment, const Backing& backing) {
  constexpr std::size_t kPieceSize = std::size_t{4} << 20U;
  for (std::size_t done = 0; done < segment.size; done += kPieceSize) {
    checksum = crc32_gzip_refl(checksum, reinterpret_cast<const unsigned char*>(segment.data) + done,
                               std::min(kPieceSize, segment.size - done));
    backing.relieve();
  }
}

void sortByBucket(std::vector<StoredSegment>& segments) {
  std::vector<StoredSegment> sorted;
  sorted.reserve(segments.size());
  for (const StoredSegment* segment :
       sortedPointers(std::span{segments},
                      [](const auto& left, const auto& right) { return left.bucket < right.bucket; }))
    sorted.push_back(*segment);
  segments = std::move(sorted);
}

}  // namespace

RecordStore::RecordStore(const std::shared_ptr<MemoryBudget>& memory, MemoryUse use)
    : memory_(memory), pages_(std::make_shared<Arena>(memory, use)) {}

void RecordStore::add(std::span<const std::byte> records, std::size_t bucket, RecordKind kind) {
  segments_.push_back({records.data(), records.size(), {}, static_cast<std::uint32_t>(bucket), kind});
  bytes_ += records.size();
}

void RecordStore::spill(MemoryUse nextUse) {
  std::vector<StoredSegment> pending(segments_.begin() + static_cast<std::ptrdiff_t>(firstResident_),
                                     segments_.end());
  segments_.resize(firstResident_);
  sortByBucket(pending);
  if (!file_) file_ = std::make_shared<SpillFile>(memory_->disk());

  SpillFile::Appender out{*file_};
  std::vector<std::byte> joined;
  for (auto next = pending.begin(); next != pending.end();) {
    StoredSegment run = *next++;
    if (run.data != nullptr) {
      joined.clear();
      for (; next != pending.end() && next->data != nullptr && next->bucket == run.bucket &&
             next->kind == run.kind && run.size + next->size <= kJoinedSize;
           ++next) {
        if (joined.empty()) joined.assign(run.data, run.data + run.size);
        joined.insert(joined.end(), next->data, next->data + next->size);
        run.data = joined.data();
        run.size = joined.size();
      }
      addToChecksum(spilledChecksums_[run.bucket], run, *pages_);
      run.extent = out.append({std::exchange(run.data, nullptr), run.size});
    }
    segments_.push_back(run);
  }
  out.flush();
  firstResident_ = segments_.size();
  pages_ = std::make_shared<Arena>(memory_, nextUse);
}

void RecordStore::seal() {
  sortByBucket(segments_);
  // With nothing left to spill, one number stands for all the checksums.
  if (pages_->bytes() == 0) fingerprint_ = fingerprint();
  if (fingerprint_) spilledChecksums_.clear();
  firstResident_ = 0;
  constexpr std::size_t kBytesPerChecksum = 64;
  indexShare_ = std::make_shared<Reservation>(memory_);
  indexShare_->add(segments_.size() * sizeof(StoredSegment) + spilledChecksums_.size() * kBytesPerChecksum);
}

RecordStorePtr RecordStore::spilled() const {
  auto copy = std::make_shared<RecordStore>(*this);
  const std::uint64_t sizeBefore = diskBytes();
  try {
    copy->spill(MemoryUse::shuffle);
    copy->seal();
  } catch (...) {
    if (file_) file_->truncate(sizeBefore);
    throw;
  }
  return copy;
}

std::span<const StoredSegment> RecordStore::segments(std::size_t first, std::size_t end) const {
  const auto bucketOf = [](const StoredSegment& segment) -> std::size_t { return segment.bucket; };
  return {std::ranges::lower_bound(segments_, first, {}, bucketOf),
          std::ranges::lower_bound(segments_, end, {}, bucketOf)};
}

std::uint64_t RecordStore::fingerprint() const {
  if (fingerprint_) return *fingerprint_;
  Checksums checksums = spilledChecksums_;
  for (const StoredSegment& segment : segments_) {
    if (segment.data != nullptr) addToChecksum(checksums[segment.bucket], segment, *pages_);
  }
  return hashOf(checksums, bytes_);
}

}  // namespace tindra::detail
