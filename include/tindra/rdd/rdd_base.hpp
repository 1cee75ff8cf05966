#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tindra/lineage/dump_options.hpp"
#include "tindra/rdd/handle.hpp"
#include "tindra/storage/storage_level.hpp"

namespace tindra {

/// What every RDD has, whatever its elements. None of it runs a job, and all of it is thread-safe.
class RddBase {
 public:
  /// A number that no other RDD of the context has.
  [[nodiscard]] std::size_t id() const;

  /// Empty unless it was set, or the RDD reads files.
  [[nodiscard]] std::string name() const;

  [[nodiscard]] std::size_t getNumPartitions() const { return handle_.numPartitions(); }

  /// Null unless it is known in which partition each key is.
  [[nodiscard]] PartitionerPtr partitioner() const { return handle_.partitioner(); }

  /// How this RDD depends on each of its parents.
  [[nodiscard]] std::vector<DependencyKind> dependencies() const;

  /// How many shuffles the lineage holds, whether or not they have run.
  [[nodiscard]] std::size_t getNumShuffles() const;

  /// For example `totals ShuffledRDD[3] at reduceByKey at main.cpp:12`.
  [[nodiscard]] std::string toString() const;

  /// The lineage as a tree, indented at each shuffle. Past 1,000 lines a repeated subtree is a
  /// back-reference.
  ///
  ///     (2) ShuffledRDD[2] at reduceByKey
  ///      +-(3) MapPartitionsRDD[1] at map
  ///         |  ParallelCollectionRDD[0] at parallelize
  [[nodiscard]] std::string toDebugString(DumpOptions options = {}) const;

  /// The lineage as a Graphviz graph, with a box around each stage.
  [[nodiscard]] std::string toDot(DumpOptions options = {}) const;

  [[nodiscard]] StorageLevel getStorageLevel() const;

  /// Whether a checkpoint has been written and has cut the lineage.
  [[nodiscard]] bool isCheckpointed() const;

  /// The directory of a reliable checkpoint that has been written. `Context::objectFile` reads it.
  [[nodiscard]] std::optional<std::string> getCheckpointFile() const;

  /// Frees the output of the shuffles in the lineage, as far back as a persisted RDD. The next action that
  /// needs them runs them again.
  void cleanShuffleDependencies() const;

  /// The context that made this RDD. Unlike the original, this one does not stop it when it is destroyed.
  [[nodiscard]] Context context() const;

  /// For the engine.
  [[nodiscard]] const detail::Handle& handle() const { return handle_; }

 protected:
  explicit RddBase(detail::Handle handle) : handle_(std::move(handle)) {}

 private:
  detail::Handle handle_;
};

}  // namespace tindra
