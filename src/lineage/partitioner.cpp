#include "tindra/lineage/partitioner.hpp"

#include <fmt/core.h>

namespace tindra {

std::size_t PartitionCount::checked(const CallSite& site) const {
  const std::int64_t count = count_.value_or(0);
  if (count < 1 || std::cmp_greater(count, kMostPartitions)) {
    site.reject(fmt::format("the number of partitions must be from 1 to {}, not {}", kMostPartitions, count));
  }
  return static_cast<std::size_t>(count);
}

PartitionerPtr Partitioning::checked(const CallSite& site) const {
  if (count_.isGiven()) return std::make_shared<const HashPartitioner>(count_.checked(site));
  if (partitioner_) static_cast<void>(PartitionCount{partitioner_->numPartitions()}.checked(site));
  return partitioner_;
}

std::string Partitioner::toString() const {
  return fmt::format("Custom({})", numPartitions());
}

bool HashPartitioner::equals(const Partitioner& other) const {
  return dynamic_cast<const HashPartitioner*>(&other) != nullptr && other.numPartitions() == numPartitions_;
}

std::string HashPartitioner::toString() const {
  return fmt::format("Hash({})", numPartitions_);
}

}  // namespace tindra
