#pragma once

#include "tindra/rdd/kernels/combine.hpp"
#include "tindra/rdd/kernels/join.hpp"

namespace tindra::detail {

/// Transformations that compare whole elements, field by field. All are lazy, shuffle, and give their results
/// in no particular order.
template <typename T>
class SetOps : public Operators<SetOps<T>, T> {
 public:
  /// One of each element. An RDD that has a partitioner keeps it, and is not shuffled.
  [[nodiscard]] auto distinct(PartitionCount numPartitions = {}, Where where = Where::current()) const {
    if constexpr (kCheckKey<T>) {
      const CallSite site{"distinct", where};
      const Handle& input = this->source();
      const PartitionerPtr hash = std::make_shared<HashPartitioner>(
          numPartitions.checkedOr(std::max<std::size_t>(1, input.numPartitions()), site));
      const auto keepFirst = [](Nothing, Nothing) { return Nothing{}; };
      const auto aggregation = aggregatorOf<Nothing>([](Nothing) { return Nothing{}; }, keepFirst, keepFirst);
      if (input.partitioner() && input.numPartitions() == hash->numPartitions()) {
        const PartitionerPtr whole = std::make_shared<HashPartitioner>(1);
        const auto exchange = Exchange::inPlace(input.node(), BucketLayout::fine(1),
                                                combiningScatter<ByElement<T>>(whole, aggregation, site));
        return Rdd<T>{aggregatedNode(input, site, exchange, input.partitioner(),
                                     combining<ByElement<T>, Nothing>(exchange, aggregation))};
      }
      return Rdd<T>{
          combineByKey<ByElement<T>, ByElement<T>>(input.alias(site), hash, aggregation, site).alias(site)};
    }
  }

  /// One of each element that both RDDs have.
  [[nodiscard]] auto intersection(const Rdd<T>& other, PartitionCount numPartitions = {},
                                  Where where = Where::current()) const {
    const CallSite site{"intersection", where};
    if constexpr (kCheckKey<T>)
      return Rdd<T>{filtered(other, numPartitions, Membership::firstMatch, site).alias(site).alias(site)};
  }

  /// The elements that `other` lacks, with their duplicates.
  [[nodiscard]] auto subtract(const Rdd<T>& other, PartitionCount numPartitions = {},
                              Where where = Where::current()) const {
    if constexpr (kCheckKey<T>)
      return Rdd<T>{filtered(other, numPartitions, Membership::absent, {"subtract", where})};
  }

 private:
  [[nodiscard]] Handle filtered(const Rdd<T>& other, PartitionCount numPartitions, Membership membership,
                                const CallSite& site) const {
    const Handle left = this->source().alias(site);
    const Handle right = other.handle().alias(site);
    left.checkCombinable(right, site);
    const bool subtracts = membership == Membership::absent;
    const PartitionerPtr hash = subtracts ? ownPartitioner(left, numPartitions, site)
                                          : left.choosePartitioner(numPartitions, site, {&right, 1});
    const std::vector exchanges{exchangeByKey<ByElement<T>>(left, hash, site),
                                exchangeByKey<ByElement<T>>(right, hash, site)};
    return wideNode(left, subtracts ? "SubtractedRDD" : "CoGroupedRDD", site, exchanges, hash,
                    filteringByKeys<ByElement<T>>(exchanges, membership))
        .alias(site);
  }
};

}  // namespace tindra::detail
