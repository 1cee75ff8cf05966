// What the keyed operators do without knowing their types.

#include <fmt/core.h>

#include "tindra/base/error.hpp"
#include "tindra/rdd/kernels/scatter.hpp"

namespace tindra::detail {

void rejectPartitioner(const Partitioner& partitioner, const CallSite& site) {
  site.reject(fmt::format("the partitioner {} is not a KeyPartitioner for this RDD's exact key type",
                          partitioner.toString()));
}

void throwBadPartition(const Partitioner& partitioner, std::size_t partition) {
  throw InvalidArgument(fmt::format("the partitioner {} gave partition {}, but has only {}",
                                    partitioner.toString(), static_cast<std::int64_t>(partition),
                                    partitioner.numPartitions()));
}

bool forEachKeyedBucket(std::span<const Exchange> exchanges, std::span<const HashRecord> hashers,
                        std::size_t memoryPerByte, const Computation& computation,
                        FunctionRef<bool(std::span<const Bucket>)> use) {
  return Exchange::forEachBucket(
      exchanges, computation,
      {[&](const OversizedBucket& bucket) { return divideByHash(bucket, hashers); }, memoryPerByte}, use);
}

PartitionerPtr ownPartitioner(const Handle& input, const Partitioning& wanted, const CallSite& site) {
  if (PartitionerPtr given = wanted.checked(site)) return given;
  if (input.partitioner()) return input.partitioner();
  return std::make_shared<HashPartitioner>(std::max<std::size_t>(1, input.numPartitions()));
}

Handle wideNode(const Handle& input, const char* kind, const CallSite& site,
                std::span<const Exchange> exchanges, const PartitionerPtr& partitioner, Compute compute) {
  NodeSpec spec{kind, site, partitioner->numPartitions(), {}, std::move(compute), partitioner};
  for (const Exchange& exchange : exchanges) spec.dependencies.push_back(exchange.dependency());
  return input.derive(std::move(spec));
}

Handle aggregatedNode(const Handle& input, const CallSite& site, const Exchange& exchange,
                      const PartitionerPtr& partitioner, Compute compute) {
  const char* kind =
      exchange.dependency().kind == DependencyKind::shuffle ? "ShuffledRDD" : "MapPartitionsRDD";
  return wideNode(input, kind, site, {&exchange, 1}, partitioner, std::move(compute));
}

}  // namespace tindra::detail
