#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "base/log.hpp"
#include "storage/block_store.hpp"
#include "task/first_times.hpp"

namespace tindra::detail {

/// The cached partitions of one RDD. They are dropped with this object.
class Cache {
 public:
  /// `label` names the RDD in warnings.
  Cache(std::shared_ptr<BlockStore> store, const BlockFormat& format, StorageLevel level, std::size_t rddId,
        std::string label, std::shared_ptr<Log> log);
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  ~Cache();

  /// Pushes a partition into `sink`, first computing and storing the whole of it if it is absent.
  /// One that cannot be stored passes through, and is computed again next time.
  bool read(std::size_t partition, Task& task, FunctionRef<bool(Sink)> compute, Sink sink);

  [[nodiscard]] StorageLevel level() const { return level_; }
  [[nodiscard]] BlockStore::Usage usage() const { return store_->usage(id_); }

 private:
  CachedPartition::Ptr fill(std::size_t partition, Task& task, FunctionRef<bool(Sink)> compute);
  bool passThrough(std::size_t partition, Task& task, FunctionRef<bool(Sink)> compute, Sink sink);

  std::shared_ptr<BlockStore> store_;
  const BlockFormat* format_;
  StorageLevel level_;
  std::size_t rddId_;
  std::string label_;
  std::shared_ptr<Log> log_;
  std::size_t id_;
  FirstTimes computed_;
  std::atomic<bool> warned_ = false;
};

}  // namespace tindra::detail
