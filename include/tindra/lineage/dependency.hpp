#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "tindra/task/batch.hpp"
#include "tindra/task/batch_puller.hpp"

namespace tindra {

/// How an RDD's partitions depend on those of a parent.
enum class DependencyKind : std::uint8_t {
  oneToOne,  ///< Narrow: on the partition with the same index.
  range,     ///< Narrow: on one partition, at an offset. A union has these.
  narrow,    ///< Narrow in some other way, as for `coalesce`.
  shuffle,   ///< Wide: on a part of every partition.
  summary,   ///< On a small result that is computed once from all partitions, such as a sort's bounds.
};

namespace detail {

class Node;
class StageOutput;
using NodePtr = std::shared_ptr<Node>;

struct Dependency {
  DependencyKind kind;
  NodePtr parent;
  /// Set unless the dependency is narrow: what a stage of its own must first make of the parent.
  std::shared_ptr<StageOutput> output = nullptr;
};

/// A request to an operator: compute this partition, in this task, from these parents.
struct Computation {
  std::size_t partition;
  Task& task;
  std::span<const Dependency> dependencies;

  /// Pushes the same partition of a parent into `sink`.
  bool pushParent(Sink sink, std::size_t parent = 0) const { return pushPartition(parent, partition, sink); }
  bool pushPartition(std::size_t parent, std::size_t parentPartition, Sink sink) const;

  /// Lets `consume` pull the same partition of a parent. See `pullBatches`.
  bool pullParent(FunctionRef<bool(BatchPuller&)> consume, std::size_t parent = 0) const;
};

/// Pushes a partition into the sink; returns false if the sink stopped it. Called from many threads at once.
using Compute = std::function<bool(const Computation&, Sink)>;

/// The `Compute` of a node that only renames its parent.
inline bool passParent(const Computation& computation, Sink sink) {
  return computation.pushParent(sink);
}

/// What a stage other than a job's last leaves behind, for later stages and later jobs. Thread-safe.
class StageOutput {
 public:
  /// The first of `inputs` is the stage's last RDD; any others are summaries that its tasks need.
  explicit StageOutput(std::vector<Dependency> inputs) : inputs_(std::move(inputs)) {}
  StageOutput(const StageOutput&) = delete;
  StageOutput& operator=(const StageOutput&) = delete;
  virtual ~StageOutput() = default;

  [[nodiscard]] const std::vector<Dependency>& inputs() const { return inputs_; }

  /// The partitions whose task has yet to run, in order.
  [[nodiscard]] virtual std::vector<std::size_t> missingPartitions() const = 0;

  /// Frees what can be computed again.
  virtual void discard() {}

  /// The body of one task.
  virtual void compute(std::size_t partition, Task& task) = 0;

 private:
  std::vector<Dependency> inputs_;
};

}  // namespace detail
}  // namespace tindra
