#pragma once

#include <memory>

#include "memory/record_store.hpp"
#include "tindra/storage/block.hpp"
#include "tindra/storage/storage_level.hpp"

namespace tindra::detail {

/// One stored partition: its elements as objects, or encoded. Immutable.
class CachedPartition {
 public:
  using Ptr = std::shared_ptr<const CachedPartition>;

  /// Stores all that `compute` pushes as `level` says. Null if it does not fit and may not go to disk.
  static Ptr fill(const BlockFormat& format, StorageLevel level, const std::shared_ptr<MemoryBudget>& memory,
                  FunctionRef<bool(Sink)> compute);

  /// @throws LostData if it is on disk and damaged.
  bool pushTo(const Task& task, Sink sink) const;

  /// The same partition on disk, or null if its level does not allow that.
  [[nodiscard]] Ptr spilled() const;

  [[nodiscard]] bool isDamaged() const { return records_ && records_->isDamaged(); }
  [[nodiscard]] std::size_t memoryBytes() const {
    return objects_ ? objects_->bytes() : records_->memoryBytes();
  }
  [[nodiscard]] std::size_t diskBytes() const { return objects_ ? 0 : records_->diskBytes(); }

 private:
  CachedPartition(const BlockFormat& format, bool mayUseDisk, std::shared_ptr<MemoryBudget> memory)
      : format_(&format), mayUseDisk_(mayUseDisk), memory_(std::move(memory)) {}

  [[nodiscard]] std::unique_ptr<RecordWriter> startWriting(Residence residence) const;

  const BlockFormat* format_;
  bool mayUseDisk_;
  std::shared_ptr<MemoryBudget> memory_;
  // Exactly one of these is set.
  std::unique_ptr<Block> objects_;
  RecordStorePtr records_;
};

}  // namespace tindra::detail
