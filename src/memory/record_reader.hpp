#pragma once

#include <memory>
#include <span>
#include <vector>

#include "memory/record_store.hpp"
#include "tindra/base/function_ref.hpp"

namespace tindra::detail {

using RecordStores = std::vector<RecordStorePtr>;

/// Reads some buckets of several stores as if they were one store's.
class RecordReader {
 public:
  /// Takes buckets [first, end) of `stores`. Those that are a multiple of `fanout` apart become one.
  RecordReader(std::shared_ptr<MemoryBudget> memory, RecordStores stores, std::size_t first, std::size_t end,
               std::size_t fanout);

  /// The whole of a store that has one bucket.
  RecordReader(std::shared_ptr<MemoryBudget> memory, RecordStorePtr store)
      : RecordReader(std::move(memory), {std::move(store)}, 0, 1, 1) {}

  [[nodiscard]] std::size_t bucketCount() const { return bucketBytes_.size(); }
  [[nodiscard]] std::size_t bytes(std::size_t bucket) const { return bucketBytes_[bucket]; }
  [[nodiscard]] std::size_t bytes() const;

  // What these return is valid until the next call of any of them. They throw LostData for damaged spills.

  /// All of buckets [first, end). See `Bucket::checkProgress`, which is also called while loading.
  Bucket load(std::size_t first, std::size_t end, void (*checkProgress)() = nullptr);

  /// The first `headBytes` or more of a bucket, then some segments from all over the rest.
  Bucket sample(std::size_t bucket, std::size_t headBytes);

  /// The next piece of a bucket, of bounded size, or an empty one at the end. `position` starts at 0.
  Bucket nextPiece(std::size_t bucket, std::size_t& position);

  /// Calls `use` with each piece of a bucket, until it returns false.
  bool stream(std::size_t bucket, FunctionRef<bool(const Bucket&)> use);

 private:
  struct Entry {
    const StoredSegment* segment;
    const SpillFile* file;
  };
  class Loaded;

  [[nodiscard]] std::span<const Entry> entries(std::size_t first, std::size_t end) const;
  Bucket load(std::span<const Entry> chosen, void (*checkProgress)() = nullptr);

  std::shared_ptr<MemoryBudget> memory_;
  std::shared_ptr<const RecordStores> stores_;
  std::vector<Entry> entries_;
  std::vector<std::size_t> bucketStarts_;
  std::vector<std::size_t> bucketBytes_;
  Owner loaded_;
  Arena* buffer_ = nullptr;  // inside loaded_
  std::vector<Segment> segments_;
  std::vector<char> compressed_;
};

}  // namespace tindra::detail
