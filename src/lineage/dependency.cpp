#include "tindra/lineage/dependency.hpp"

#include "lineage/node.hpp"

namespace tindra::detail {

bool Computation::pushPartition(std::size_t parent, std::size_t parentPartition, Sink sink) const {
  return dependencies[parent].parent->compute(parentPartition, task, sink);
}

bool Computation::pullParent(FunctionRef<bool(BatchPuller&)> consume, std::size_t parent) const {
  return pullBatches(
      task, dependencies[parent].parent->depth(), [&](Sink sink) { return pushParent(sink, parent); },
      consume);
}

}  // namespace tindra::detail
