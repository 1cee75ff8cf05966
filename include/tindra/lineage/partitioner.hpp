#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "tindra/lineage/dependency.hpp"
#include "tindra/lineage/partition_count.hpp"
#include "tindra/serial/wire_key.hpp"

namespace tindra {

/// Says in which partition each key of a pair RDD is. Inputs with equal partitioners are not shuffled again.
/// To write one, derive from `KeyPartitioner`.
class Partitioner {
 public:
  virtual ~Partitioner() = default;

  [[nodiscard]] virtual std::size_t numPartitions() const = 0;

  /// Whether `other` puts every key into the same partition as this does. By default only this object does.
  [[nodiscard]] virtual bool equals(const Partitioner& other) const { return this == &other; }

  /// For example `Hash(4)`.
  [[nodiscard]] virtual std::string toString() const;

  /// For the engine: what must be computed before keys can be placed.
  [[nodiscard]] virtual std::vector<detail::Dependency> summaries() const { return {}; }
};

using PartitionerPtr = std::shared_ptr<const Partitioner>;

/// Spreads keys evenly by their hash, the same way in every process.
class HashPartitioner final : public Partitioner {
 public:
  /// @throws InvalidArgument unless `numPartitions` is from 1 to `kMostPartitions`.
  explicit HashPartitioner(PartitionCount numPartitions, Where where = Where::current())
      : numPartitions_(numPartitions.checked({"HashPartitioner", where})) {}

  [[nodiscard]] std::size_t numPartitions() const override { return numPartitions_; }
  [[nodiscard]] bool equals(const Partitioner& other) const override;
  [[nodiscard]] std::string toString() const override;

  template <typename K>
  [[nodiscard]] std::size_t getPartition(const K& key) const {
    return detail::scaleHash(detail::hashOf(detail::KeyEncoder<K>{}(key)), numPartitions_);
  }

 private:
  std::size_t numPartitions_;
};

/// The base of a partitioner of your own, for RDDs whose key type is `K`.
///
///     struct ByYear : KeyPartitioner<int> {
///       std::size_t numPartitions() const override { return 50; }
///       std::size_t getPartition(const int& year) const override { return year % 50; }
///     };
///     auto placed = sales.partitionBy(ByYear{});
template <typename K>
class KeyPartitioner : public Partitioner {
 public:
  /// Called from many threads at once. A result that is not below `numPartitions()` fails the job.
  [[nodiscard]] virtual std::size_t getPartition(const K& key) const = 0;
};

/// How an operator's result is partitioned, as an argument: a number of partitions to hash into, a
/// partitioner, or `{}` for the default.
class Partitioning {
 public:
  Partitioning() = default;

  template <std::integral Integer>
  Partitioning(Integer count) : count_(count) {}
  Partitioning(PartitionCount count) : count_(count) {}

  /// A null pointer stands for the default.
  template <std::derived_from<Partitioner> Derived>
  Partitioning(std::shared_ptr<Derived> partitioner) : partitioner_(std::move(partitioner)) {}

  template <std::derived_from<Partitioner> Derived>
  Partitioning(Derived partitioner) : partitioner_(std::make_shared<const Derived>(std::move(partitioner))) {}

  /// Null for the default.
  /// @throws InvalidArgument, naming `site`, unless there are from 1 to `kMostPartitions`.
  [[nodiscard]] PartitionerPtr checked(const CallSite& site) const;

 private:
  PartitionCount count_;
  PartitionerPtr partitioner_;
};

}  // namespace tindra
