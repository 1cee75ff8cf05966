#include "storage/cache.hpp"

#include "base/scope_exit.hpp"

namespace tindra::detail {
namespace {

/// Runs `body` with the task's additions to accumulators going to `updates`.
bool addingTo(Updates& updates, Task& task, FunctionRef<bool()> body) {
  const ScopeExit restore{[&task, &outer = task.redirectUpdates(updates)] { task.redirectUpdates(outer); }};
  return body();
}

}  // namespace

Cache::Cache(std::shared_ptr<BlockStore> store, const BlockFormat& format, StorageLevel level,
             std::size_t rddId, std::string label, std::shared_ptr<Log> log)
    : store_(std::move(store)),
      format_(&format),
      level_(level),
      rddId_(rddId),
      label_(std::move(label)),
      log_(std::move(log)),
      id_(store_->newCache()) {}

Cache::~Cache() {
  store_->drop(id_);
}

bool Cache::read(std::size_t partition, Task& task, FunctionRef<bool(Sink)> compute, Sink sink) {
  CachedPartition::Ptr block = store_->findOrClaim({id_, partition, rddId_}, task);
  if (!block) {
    const ScopeExit endClaim{[&] { store_->settle({id_, partition, rddId_}, block); }};
    block = fill(partition, task, compute);
  }
  return block ? block->pushTo(task, sink) : passThrough(partition, task, compute, sink);
}

CachedPartition::Ptr Cache::fill(std::size_t partition, Task& task, FunctionRef<bool(Sink)> compute) {
  Updates updates;
  auto block = CachedPartition::fill(*format_, level_, task.memory(), [&](Sink sink) {
    return addingTo(updates, task, [&] { return compute(sink); });
  });
  // An interrupted function may have cut the partition short.
  task.checkInterrupted();
  if (block && computed_.isFirst(partition)) task.commit(std::move(updates));
  return block;
}

bool Cache::passThrough(std::size_t partition, Task& task, FunctionRef<bool(Sink)> compute, Sink sink) {
  if (!warned_.exchange(true)) {
    log_->warn(LogComponent::memory,
               "{} does not fit in memory, so parts of it are computed again each time; raise "
               "spark.executor.memory, or persist it with MEMORY_AND_DISK",
               label_);
  }
  Updates& downstream = task.updates();
  Updates updates;
  const bool isWhole = addingTo(updates, task, [&] {
    return compute([&](Batch batch) { return addingTo(downstream, task, [&] { return sink(batch); }); });
  });
  task.checkInterrupted();
  if (isWhole && computed_.isFirst(partition)) task.commit(std::move(updates));
  return isWhole;
}

}  // namespace tindra::detail
