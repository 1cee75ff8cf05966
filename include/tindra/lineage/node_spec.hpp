#pragma once

#include "tindra/base/call_site.hpp"
#include "tindra/lineage/dependency.hpp"
#include "tindra/lineage/partitioner.hpp"

namespace tindra::detail {

/// Everything that defines a node of the lineage graph.
struct NodeSpec {
  const char* kind;  ///< The name of the class that Spark has here, which dumps print.
  CallSite site;
  std::size_t numPartitions;
  std::vector<Dependency> dependencies;
  Compute compute;
  PartitionerPtr partitioner = nullptr;
};

}  // namespace tindra::detail
