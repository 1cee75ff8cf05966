#pragma once

#include "tindra/lineage/dependency.hpp"
#include "tindra/shuffle/division.hpp"

namespace tindra::detail {

class RecordReader;
class ShuffleTransport;

/// The map side of a wide operator: scatters a partition of the first dependency into the writer.
using Scatter = std::function<void(const Computation&, RecordWriter&)>;

/// Brings a parent's records, in buckets, to the tasks of a wide operator.
///
/// That takes a shuffle, unless the parent is already partitioned as wanted: then each task scatters its own
/// partition of it. The operator reads the same buckets either way.
class Exchange {
 public:
  /// `summaries` are what `scatter` needs besides `parent`.
  static Exchange shuffled(std::shared_ptr<ShuffleTransport> transport, NodePtr parent, BucketLayout layout,
                           Scatter scatter, std::vector<Dependency> summaries = {});
  static Exchange inPlace(NodePtr parent, BucketLayout layout, Scatter scatter);

  /// What the operator's node must list.
  [[nodiscard]] const Dependency& dependency() const { return dependency_; }

  /// Calls `use` with the partition's records in order, a bounded piece at a time, until it returns false.
  bool stream(const Computation& computation, FunctionRef<bool(const Bucket&)> use) const;

  /// Calls `use` with one bucket of each exchange, which together hold all records of their keys, until it
  /// returns false. `divider` splits those that are too large. The layouts must be equal.
  static bool forEachBucket(std::span<const Exchange> exchanges, const Computation& computation,
                            Divider divider, FunctionRef<bool(std::span<const Bucket>)> use);

 private:
  Exchange(Dependency dependency, BucketLayout layout, Scatter inPlace)
      : dependency_(std::move(dependency)), layout_(layout), scatterInPlace_(std::move(inPlace)) {}

  [[nodiscard]] RecordReader read(const Computation& computation) const;

  Dependency dependency_;
  BucketLayout layout_;
  Scatter scatterInPlace_;
};

}  // namespace tindra::detail
