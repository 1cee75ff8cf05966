#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "tindra/memory/bucket.hpp"
#include "tindra/memory/reservation.hpp"

namespace tindra::detail {

class RecordStore;
using RecordStorePtr = std::shared_ptr<const RecordStore>;

/// Where a `RecordWriter` keeps what it is given.
enum class Residence {
  shuffle,  ///< In the shuffle's share of memory, and what exceeds that on disk.
  scratch,  ///< As `shuffle`, for what the task itself reads back at once: a little more may stay in memory.
  memory,   ///< In the cache's share; past that, writing throws `OutOfMemory`.
  memoryAndDisk,  ///< In the cache's share, or all on disk if it exceeds that.
  disk,
};

/// Scatters records into buckets.
///
/// Each bucket writes into a segment cut from pooled pages. Segments grow with what their bucket has
/// received, so the unused part stays a fraction of the used one however many tasks and buckets there are.
class RecordWriter {
  struct Cursor {
    std::byte* next = nullptr;
    std::byte* end = nullptr;
  };

 public:
  /// A handle for the writing loop. As a local it stays in registers, which the writer's members, possibly
  /// aliased by every byte written, would not.
  class Appender {
   public:
    explicit Appender(RecordWriter& writer) : writer_(&writer), cursors_(writer.cursors_.data()) {}

    /// Room for one record of `size` bytes in `bucket`, which must be filled before the next call.
    [[nodiscard]] std::byte* append(std::size_t bucket, std::size_t size) const {
      Cursor& cursor = cursors_[bucket];
      if (static_cast<std::size_t>(cursor.end - cursor.next) < size) [[unlikely]]
        writer_->openSegment(bucket, size);
      std::byte* const record = std::exchange(cursor.next, cursor.next + size);
      // The hardware prefetcher follows far fewer streams than there are buckets.
      __builtin_prefetch(record + kPrefetchDistance, 1);
      return record;
    }

    template <typename T>
    void write(std::size_t bucket, const T& value) const {
      encodeAt(append(bucket, encodedSize(value)), value);
    }

   private:
    static constexpr std::size_t kPrefetchDistance = 128;

    RecordWriter* writer_;
    Cursor* cursors_;
  };

  RecordWriter(std::shared_ptr<MemoryBudget> memory, BucketLayout layout,
               Residence residence = Residence::shuffle);
  RecordWriter(const RecordWriter&) = delete;
  RecordWriter& operator=(const RecordWriter&) = delete;
  ~RecordWriter();

  [[nodiscard]] BucketLayout layout() const { return layout_; }
  [[nodiscard]] Appender appender() { return Appender{*this}; }

  /// Says what the records from here on hold. A bucket's records keep their order across kinds.
  void setKind(RecordKind kind);

  /// Ends the writing.
  RecordStorePtr finish();

 private:
  struct Progress {
    const std::byte* segmentBegin = nullptr;
    std::size_t bytesWritten = 0;
  };

  void openSegment(std::size_t bucket, std::size_t recordSize);
  void closeSegment(std::size_t bucket);
  void closeSegments();
  [[nodiscard]] bool mustSpillBefore(std::size_t recordSize) const;
  void spill();

  std::shared_ptr<MemoryBudget> memory_;
  BucketLayout layout_;
  Residence residence_;
  std::size_t largestSegment_;
  RecordKind kind_ = RecordKind::raw;
  std::unique_ptr<RecordStore> store_;
  std::vector<Cursor> cursors_;     // by bucket
  std::vector<Progress> progress_;  // by bucket
};

}  // namespace tindra::detail
