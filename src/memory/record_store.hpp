#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "memory/spill_file.hpp"
#include "tindra/memory/arena.hpp"
#include "tindra/memory/record_writer.hpp"

namespace tindra::detail {

/// A segment in memory or on disk.
struct StoredSegment {
  const std::byte* data;  ///< Null if it is on disk.
  std::size_t size;
  SpillFile::Extent extent;
  std::uint32_t bucket;
  RecordKind kind;
};

/// What one `RecordWriter` wrote, indexed by bucket. Immutable once sealed.
class RecordStore final {
 public:
  RecordStore(const std::shared_ptr<MemoryBudget>& memory, MemoryUse use);

  [[nodiscard]] Arena& pages() { return *pages_; }

  /// Notes `records`, which lie in `pages()`, as the next of `bucket`.
  void add(std::span<const std::byte> records, std::size_t bucket, RecordKind kind);

  /// Moves all that is in memory to disk. New pages are for `nextUse`.
  void spill(MemoryUse nextUse);
  void seal();

  /// The same records, all on disk. Only one thread at a time may ask.
  [[nodiscard]] RecordStorePtr spilled() const;

  /// The segments of buckets [first, end): by bucket, then in the order of writing.
  [[nodiscard]] std::span<const StoredSegment> segments(std::size_t first, std::size_t end) const;

  /// Null if nothing is on disk.
  [[nodiscard]] const SpillFile* file() const { return file_.get(); }

  /// Equal for stores with the same records, wherever they lie, and known even if the disk has lost them.
  [[nodiscard]] std::uint64_t fingerprint() const;

  [[nodiscard]] bool isDamaged() const { return file_ && file_->isDamaged(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] std::size_t memoryBytes() const { return pages_->bytes(); }
  [[nodiscard]] std::size_t diskBytes() const { return file_ ? file_->size() : 0; }

 private:
  using Checksums = std::map<std::uint32_t, std::uint32_t>;  // a running CRC by bucket

  std::shared_ptr<MemoryBudget> memory_;
  std::shared_ptr<Arena> pages_;
  std::shared_ptr<SpillFile> file_;
  std::vector<StoredSegment> segments_;
  std::shared_ptr<Reservation> indexShare_;
  Checksums spilledChecksums_;
  std::optional<std::uint64_t> fingerprint_;
  std::size_t firstResident_ = 0;  // no segment before this one is in memory
  std::size_t bytes_ = 0;
};

}  // namespace tindra::detail
