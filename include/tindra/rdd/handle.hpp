#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "tindra/lineage/exchange.hpp"
#include "tindra/lineage/node_spec.hpp"

namespace tindra {

template <typename T>
class Rdd;
class Context;

namespace detail {

class Engine;

/// Whether an operator leaves each key in its partition, so that the partitioner still holds.
enum class Keys { changed, kept };

/// What a job is to the accumulators: the action itself, or a look at the data beforehand that adds nothing.
enum class Pass { main, preliminary };

/// An RDD without its element type: a node of the lineage, and the engine that runs it.
class Handle {
 public:
  /// Computes the partition at `index` in the job's list, which is the computation's only parent. It may run
  /// again after a failure.
  using JobBody = FunctionRef<void(std::size_t index, const Computation&)>;

  Handle(std::shared_ptr<Engine> engine, NodeSpec spec);

  [[nodiscard]] const std::shared_ptr<Engine>& engine() const { return engine_; }
  [[nodiscard]] const NodePtr& node() const { return node_; }
  [[nodiscard]] std::size_t numPartitions() const;
  [[nodiscard]] const PartitionerPtr& partitioner() const;

  /// Another RDD of the same context, whose jobs run as those of this one do.
  [[nodiscard]] Handle withNode(NodePtr node) const;
  [[nodiscard]] Handle derive(NodeSpec spec) const;

  /// A child that computes each partition from the same one of this RDD.
  [[nodiscard]] Handle mapped(const CallSite& site, Compute compute, Keys keys = Keys::changed) const;

  /// A child with the same elements, where Spark has a node that Tindra does not need. Dumps then agree.
  [[nodiscard]] Handle alias(const CallSite& site, Keys keys = Keys::changed) const {
    return mapped(site, passParent, keys);
  }

  [[nodiscard]] Exchange shuffle(BucketLayout layout, Scatter scatter,
                                 std::vector<Dependency> summaries = {}) const;

  /// Shuffles unless this RDD is partitioned by `partitioner` already.
  [[nodiscard]] Exchange exchange(const Partitioner& partitioner, BucketLayout layout, Scatter scatter) const;
  [[nodiscard]] bool isPartitionedBy(const Partitioner& partitioner) const;

  /// `wanted`, or else Spark's choice for this RDD together with `others`.
  [[nodiscard]] PartitionerPtr choosePartitioner(const Partitioning& wanted, const CallSite& site,
                                                 std::span<const Handle> others = {}) const;

  /// @throws InvalidArgument unless `other` belongs to the same context.
  void checkCombinable(const Handle& other, const CallSite& site) const;

  void runJob(const CallSite& site, JobBody body, Pass pass = Pass::main) const;
  void runJob(const CallSite& site, std::vector<std::size_t> partitions, JobBody body,
              Pass pass = Pass::main) const;

  /// What `compute(const Computation&)` returns for each partition, in order. None is empty.
  template <typename PerPartition>
  auto resultsOf(const CallSite& site, PerPartition compute, Pass pass = Pass::main) const {
    std::vector<std::optional<decltype(compute(std::declval<const Computation&>()))>> results(
        numPartitions());
    runJob(
        site,
        [&](std::size_t index, const Computation& computation) {
          results[index].emplace(compute(computation));
        },
        pass);
    return results;
  }

  /// The same RDD, whose jobs and those of its descendants stop when `token` asks.
  [[nodiscard]] Handle withStopToken(std::stop_token token) const;
  [[nodiscard]] std::stop_token stopToken() const;

  /// The same RDD, whose jobs have the calling thread's local properties on whatever thread they start.
  [[nodiscard]] Handle withCallersProperties() const;

 private:
  struct JobScope;

  std::shared_ptr<Engine> engine_;
  NodePtr node_;
  std::shared_ptr<const JobScope> scope_;
};

/// The base of each family of operators that `Rdd<T>` inherits.
template <typename Family, typename T>
class Operators {
 protected:
  [[nodiscard]] const Rdd<T>& self() const { return static_cast<const Rdd<T>&>(*this); }
  [[nodiscard]] const Handle& source() const { return self().handle(); }
};

}  // namespace detail
}  // namespace tindra
