#include "memory/record_reader.hpp"

#include <numeric>

namespace tindra::detail {
namespace {

/// Stays in the second-level cache between being read from disk and being decoded.
constexpr std::size_t kPieceSize = std::size_t{256} << 10U;
constexpr std::size_t kSampledSegments = 32;

}  // namespace

/// All that a loaded bucket points into. Groups made from the bucket may keep it for longer.
class RecordReader::Loaded final : public Backing {
 public:
  Loaded(std::shared_ptr<MemoryBudget> memory, std::shared_ptr<const RecordStores> stores)
      : buffer(std::move(memory)), stores_(std::move(stores)) {}

  void relieve() const noexcept override { buffer.relieve(); }

  Arena buffer;

 private:
  std::shared_ptr<const RecordStores> stores_;
};

RecordReader::RecordReader(std::shared_ptr<MemoryBudget> memory, RecordStores stores, std::size_t first,
                           std::size_t end, std::size_t fanout)
    : memory_(std::move(memory)),
      stores_(std::make_shared<const RecordStores>(std::move(stores))),
      bucketStarts_(fanout + 1),
      bucketBytes_(fanout) {
  std::vector<std::span<const StoredSegment>> byStore;
  byStore.reserve(stores_->size());
  for (const RecordStorePtr& store : *stores_) {
    for (const StoredSegment& segment : byStore.emplace_back(store->segments(first, end))) {
      ++bucketStarts_[segment.bucket % fanout + 1];
      bucketBytes_[segment.bucket % fanout] += segment.size;
    }
  }
  std::partial_sum(bucketStarts_.begin(), bucketStarts_.end(), bucketStarts_.begin());

  entries_.resize(bucketStarts_.back());
  std::vector<std::size_t> next = bucketStarts_;
  for (std::size_t store = 0; store < byStore.size(); ++store) {
    for (const StoredSegment& segment : byStore[store])
      entries_[next[segment.bucket % fanout]++] = {&segment, (*stores_)[store]->file()};
  }
}

std::size_t RecordReader::bytes() const {
  return std::reduce(bucketBytes_.begin(), bucketBytes_.end());
}

std::span<const RecordReader::Entry> RecordReader::entries(std::size_t first, std::size_t end) const {
  return std::span{entries_}.subspan(bucketStarts_[first], bucketStarts_[end] - bucketStarts_[first]);
}

Bucket RecordReader::load(std::size_t first, std::size_t end, void (*checkProgress)()) {
  return load(entries(first, end), checkProgress);
}

Bucket RecordReader::load(std::span<const Entry> chosen, void (*checkProgress)()) {
  if (loaded_.use_count() == 1) {
    buffer_->clear();
  } else {
    auto fresh = std::make_shared<Loaded>(memory_, stores_);
    buffer_ = &fresh->buffer;
    loaded_ = std::move(fresh);
  }
  std::size_t total = 0;
  std::size_t onDisk = 0;
  for (const Entry& entry : chosen) {
    total += entry.segment->size;
    if (entry.segment->data == nullptr) onDisk += entry.segment->size;
  }
  std::byte* target = buffer_->allocate(onDisk);
  segments_.clear();
  for (const auto& [segment, file] : chosen) {
    const std::byte* begin = segment->data;
    if (begin == nullptr) {
      file->read(segment->extent, {target, segment->size}, compressed_);
      buffer_->relieve();
      if (checkProgress != nullptr) checkProgress();
      begin = std::exchange(target, target + segment->size);
    }
    segments_.push_back({begin, begin + segment->size, segment->kind});
  }
  return {segments_, &loaded_, total, false, checkProgress};
}

Bucket RecordReader::sample(std::size_t bucket, std::size_t headBytes) {
  const auto all = entries(bucket, bucket + 1);
  const std::size_t stride = all.size() / kSampledSegments + 1;
  std::vector<Entry> chosen;
  std::size_t taken = 0;
  for (std::size_t index = 0; index < all.size(); index += taken < headBytes ? 1 : stride) {
    taken += chosen.emplace_back(all[index]).segment->size;
  }
  return load(chosen);
}

Bucket RecordReader::nextPiece(std::size_t bucket, std::size_t& position) {
  const auto rest = entries(bucket, bucket + 1).subspan(position);
  std::size_t count = 0;
  for (std::size_t size = 0; count < rest.size() && size < kPieceSize; ++count)
    size += rest[count].segment->size;
  const Bucket piece = load(rest.first(count));
  position += count;
  return piece;
}

bool RecordReader::stream(std::size_t bucket, FunctionRef<bool(const Bucket&)> use) {
  for (std::size_t position = 0;;) {
    const Bucket piece = nextPiece(bucket, position);
    if (piece.bytes == 0) return true;
    if (!use(piece)) return false;
  }
}

}  // namespace tindra::detail
