#include "tindra/rdd/handle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "rdd/engine.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {

struct Handle::JobScope {
  std::stop_token stopToken;
  std::optional<Properties> properties;
};

Handle::Handle(std::shared_ptr<Engine> engine, NodeSpec spec)
    : engine_(std::move(engine)), node_(engine_->newNode(std::move(spec))) {}

std::size_t Handle::numPartitions() const {
  return node_->numPartitions();
}

const PartitionerPtr& Handle::partitioner() const {
  return node_->partitioner();
}

Handle Handle::withNode(NodePtr node) const {
  Handle other = *this;
  other.node_ = std::move(node);
  return other;
}

Handle Handle::derive(NodeSpec spec) const {
  return withNode(engine_->newNode(std::move(spec)));
}

Handle Handle::mapped(const CallSite& site, Compute compute, Keys keys) const {
  return derive({"MapPartitionsRDD",
                 site,
                 numPartitions(),
                 {{DependencyKind::oneToOne, node_}},
                 std::move(compute),
                 keys == Keys::kept ? partitioner() : nullptr});
}

Exchange Handle::shuffle(BucketLayout layout, Scatter scatter, std::vector<Dependency> summaries) const {
  return Exchange::shuffled(engine_->transport, node_, layout, std::move(scatter), std::move(summaries));
}

Exchange Handle::exchange(const Partitioner& partitioner, BucketLayout layout, Scatter scatter) const {
  if (isPartitionedBy(partitioner)) return Exchange::inPlace(node_, layout, std::move(scatter));
  return shuffle(layout, std::move(scatter), partitioner.summaries());
}

bool Handle::isPartitionedBy(const Partitioner& partitioner) const {
  return this->partitioner() && numPartitions() == partitioner.numPartitions() &&
         this->partitioner()->equals(partitioner);
}

PartitionerPtr Handle::choosePartitioner(const Partitioning& wanted, const CallSite& site,
                                         std::span<const Handle> others) const {
  std::size_t widest = numPartitions();
  PartitionerPtr largest = partitioner();
  for (const Handle& other : others) {
    checkCombinable(other, site);
    widest = std::max(widest, other.numPartitions());
    if (other.partitioner() && (!largest || other.numPartitions() > largest->numPartitions()))
      largest = other.partitioner();
  }
  if (PartitionerPtr given = wanted.checked(site)) return given;

  const std::size_t usual = engine_->settings.isParallelismSet ? engine_->settings.parallelism : widest;
  // Saving a shuffle is not worth having a tenth of the tasks.
  if (largest && (10 * largest->numPartitions() > widest || largest->numPartitions() >= usual))
    return largest;
  return std::make_shared<HashPartitioner>(std::max<std::size_t>(1, usual));
}

void Handle::checkCombinable(const Handle& other, const CallSite& site) const {
  if (other.engine_ != engine_) site.reject("the RDDs belong to different contexts");
}

void Handle::runJob(const CallSite& site, JobBody body, Pass pass) const {
  std::vector<std::size_t> all(numPartitions());
  std::iota(all.begin(), all.end(), 0);
  runJob(site, std::move(all), body, pass);
}

void Handle::runJob(const CallSite& site, std::vector<std::size_t> partitions, JobBody body,
                    Pass pass) const {
  if (engine_->isForked())
    throw IllegalState(
        site.describe("this context was made before the process forked; make a new one in the child"));
  for (const std::size_t partition : partitions) {
    if (partition >= numPartitions())
      site.reject(fmt::format("there is no partition {} among {}", partition, numPartitions()));
  }
  engine_->scheduler.checkMayRun(site);
  engine_->checkpoints.writeFor(*this, site);

  const Dependency target{DependencyKind::oneToOne, node_};
  const auto runTask = [&](std::size_t index, Task& task) {
    body(index, {task.partitionId(), task, {&target, 1}});
  };
  engine_->scheduler.run({node_, std::move(partitions), site, runTask, stopToken(),
                          scope_ && scope_->properties ? *scope_->properties : engine_->properties(),
                          pass == Pass::main});
}

Handle Handle::withStopToken(std::stop_token token) const {
  Handle other = *this;
  other.scope_ = std::make_shared<const JobScope>(
      JobScope{std::move(token), scope_ ? scope_->properties : std::nullopt});
  return other;
}

std::stop_token Handle::stopToken() const {
  return scope_ ? scope_->stopToken : std::stop_token{};
}

Handle Handle::withCallersProperties() const {
  Handle other = *this;
  other.scope_ = std::make_shared<const JobScope>(JobScope{stopToken(), engine_->properties()});
  return other;
}

}  // namespace tindra::detail
