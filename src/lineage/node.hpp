#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "tindra/lineage/node_spec.hpp"

namespace tindra::detail {

class Cache;

/// How a node computes its partitions, and from what.
struct Operator {
  std::vector<Dependency> dependencies;
  Compute compute;
  /// Set once the only parent is a checkpoint: its directory, or nothing for a local one.
  std::optional<std::string> checkpoint = {};
};

/// One RDD in the lineage graph. It knows no element type. Thread-safe.
///
/// Its data never change. Its name, cache and parents can, and all RDDs derived from it see that.
class Node {
 public:
  struct Name {
    std::string text;
    bool isPath = false;  ///< Stable dumps leave out a path's folders.
  };

  /// @throws InvalidArgument if it would have more than `kMostPartitions`.
  Node(std::size_t id, NodeSpec spec);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  [[nodiscard]] std::size_t id() const { return id_; }
  [[nodiscard]] const char* kind() const { return kind_; }
  [[nodiscard]] const CallSite& site() const { return site_; }
  [[nodiscard]] std::size_t numPartitions() const { return numPartitions_; }
  [[nodiscard]] const PartitionerPtr& partitioner() const { return partitioner_; }

  /// The length of the longest chain of narrow operators that ends here.
  [[nodiscard]] std::size_t depth() const { return depth_; }

  [[nodiscard]] std::shared_ptr<const Operator> op() const;

  [[nodiscard]] Name name() const;
  void setName(Name name);

  /// Null unless the RDD is persisted.
  [[nodiscard]] std::shared_ptr<Cache> cache() const;

  /// Sets the cache unless there is one already, and returns the one in force.
  std::shared_ptr<Cache> persist(std::shared_ptr<Cache> cache);
  void unpersist();

  /// Makes `source`, which has the same partitions, the only parent. That frees the ancestors.
  void cutLineage(NodePtr source, std::string directory);

  /// Whether every partition can be read without the parents.
  [[nodiscard]] bool isFullyCached() const;

  /// Pushes a partition into `sink`, from the cache or by computing it.
  bool compute(std::size_t partition, Task& task, Sink sink) const;

 private:
  std::size_t id_;
  const char* kind_;
  CallSite site_;
  std::size_t numPartitions_;
  PartitionerPtr partitioner_;
  std::atomic<std::size_t> depth_ = 1;

  mutable std::mutex mutex_;  // guards the members below
  std::shared_ptr<const Operator> op_;
  std::shared_ptr<Cache> cache_;
  Name name_;
};

}  // namespace tindra::detail
