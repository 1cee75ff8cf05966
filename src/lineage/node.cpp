#include "lineage/node.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "storage/cache.hpp"

namespace tindra::detail {
namespace {

/// Destroys an operator, and the ancestors that only it kept alive, in a loop. Left to their destructors, a
/// long lineage would overflow the stack.
void destroyWithoutRecursion(std::shared_ptr<const Operator> op) {
  thread_local std::vector<std::shared_ptr<const Operator>>* pending = nullptr;
  if (pending != nullptr) {
    pending->push_back(std::move(op));
    return;
  }
  std::vector<std::shared_ptr<const Operator>> queue;
  pending = &queue;
  for (op.reset(); !queue.empty(); op.reset()) {
    op = std::move(queue.back());
    queue.pop_back();
  }
  pending = nullptr;
}

}  // namespace

Node::Node(std::size_t id, NodeSpec spec)
    : id_(id),
      kind_(spec.kind),
      site_(spec.site),
      numPartitions_(spec.numPartitions),
      partitioner_(std::move(spec.partitioner)) {
  if (numPartitions_ > kMostPartitions) {
    site_.reject(
        fmt::format("this would make {} partitions, and the limit is {}", numPartitions_, kMostPartitions));
  }
  for (const Dependency& dependency : spec.dependencies) {
    if (!dependency.output) depth_ = std::max(depth_.load(), dependency.parent->depth() + 1);
  }
  op_ = std::make_shared<const Operator>(Operator{std::move(spec.dependencies), std::move(spec.compute)});
}

Node::~Node() {
  // A range partitioner holds an ancestor too. The operator's own hold outlasts it.
  partitioner_.reset();
  destroyWithoutRecursion(std::move(op_));
}

std::shared_ptr<const Operator> Node::op() const {
  const std::lock_guard lock{mutex_};
  return op_;
}

Node::Name Node::name() const {
  const std::lock_guard lock{mutex_};
  return name_;
}

void Node::setName(Name name) {
  const std::lock_guard lock{mutex_};
  name_ = std::move(name);
}

std::shared_ptr<Cache> Node::cache() const {
  const std::lock_guard lock{mutex_};
  return cache_;
}

std::shared_ptr<Cache> Node::persist(std::shared_ptr<Cache> cache) {
  const std::lock_guard lock{mutex_};
  if (!cache_) cache_ = std::move(cache);
  return cache_;
}

void Node::unpersist() {
  std::shared_ptr<Cache> dropped;
  const std::lock_guard lock{mutex_};
  dropped.swap(cache_);
}

void Node::cutLineage(NodePtr source, std::string directory) {
  const std::size_t depth = source->depth() + 1;
  auto op = std::make_shared<const Operator>(
      Operator{{{DependencyKind::oneToOne, std::move(source)}}, passParent, std::move(directory)});
  {
    const std::lock_guard lock{mutex_};
    op_.swap(op);
  }
  depth_ = depth;
}

bool Node::isFullyCached() const {
  const auto stored = cache();
  return stored && stored->usage().blocks == numPartitions_;
}

bool Node::compute(std::size_t partition, Task& task, Sink sink) const {
  const auto computeAnew = [&](Sink target) {
    const auto current = op();
    return current->compute({partition, task, current->dependencies}, target);
  };
  if (const auto stored = cache()) return stored->read(partition, task, computeAnew, sink);
  return computeAnew(sink);
}

}  // namespace tindra::detail
