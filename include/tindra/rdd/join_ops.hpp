#pragma once

#include "tindra/rdd/kernels/group.hpp"
#include "tindra/rdd/kernels/join.hpp"

namespace tindra::detail {

/// Transformations that match the keys of several pair RDDs. Results are in no particular order.
///
/// All are lazy. They shuffle each input that is not already partitioned as wanted, and spill to disk when
/// the memory budget runs out. `partitioning` is a number of partitions or a partitioner; by default it is
/// the largest partitioner among the inputs.
template <typename T>
class JoinOps : public Operators<JoinOps<T>, T> {
 public:
  /// `(key, (value, otherValue))` for every two pairs with the same key.
  ///
  ///     auto named = orders.join(customers);
  template <typename U>
  [[nodiscard]] auto join(const Rdd<U>& other, const Partitioning& partitioning = {},
                          Where where = Where::current()) const {
    return joined<false, false>(other, partitioning, {"join", where});
  }

  /// As `join`, and pairs of this RDD without a match appear too. The other value is a `std::optional`.
  template <typename U>
  [[nodiscard]] auto leftOuterJoin(const Rdd<U>& other, const Partitioning& partitioning = {},
                                   Where where = Where::current()) const {
    return joined<true, false>(other, partitioning, {"leftOuterJoin", where});
  }

  /// As `join`, and pairs of `other` without a match appear too. This RDD's value is a `std::optional`.
  template <typename U>
  [[nodiscard]] auto rightOuterJoin(const Rdd<U>& other, const Partitioning& partitioning = {},
                                    Where where = Where::current()) const {
    return joined<false, true>(other, partitioning, {"rightOuterJoin", where});
  }

  /// As `join`, and all pairs without a match appear too. Both values are `std::optional`.
  template <typename U>
  [[nodiscard]] auto fullOuterJoin(const Rdd<U>& other, const Partitioning& partitioning = {},
                                   Where where = Where::current()) const {
    return joined<true, true>(other, partitioning, {"fullOuterJoin", where});
  }

  /// Each key of any input, with one `Group` of values per input: a pair of two, or a tuple of three or four.
  template <typename A>
  [[nodiscard]] auto cogroup(const Rdd<A>& second, const Partitioning& partitioning = {},
                             Where where = Where::current()) const {
    return cogrouped(partitioning, {"cogroup", where}, second);
  }
  template <typename A, typename B>
  [[nodiscard]] auto cogroup(const Rdd<A>& second, const Rdd<B>& third, const Partitioning& partitioning = {},
                             Where where = Where::current()) const {
    return cogrouped(partitioning, {"cogroup", where}, second, third);
  }
  template <typename A, typename B, typename C>
  [[nodiscard]] auto cogroup(const Rdd<A>& second, const Rdd<B>& third, const Rdd<C>& fourth,
                             const Partitioning& partitioning = {}, Where where = Where::current()) const {
    return cogrouped(partitioning, {"cogroup", where}, second, third, fourth);
  }

  /// Spark's other name for `cogroup`.
  template <typename A>
  [[nodiscard]] auto groupWith(const Rdd<A>& second, Where where = Where::current()) const {
    return cogrouped({}, {"groupWith", where}, second);
  }
  template <typename A, typename B>
  [[nodiscard]] auto groupWith(const Rdd<A>& second, const Rdd<B>& third,
                               Where where = Where::current()) const {
    return cogrouped({}, {"groupWith", where}, second, third);
  }
  template <typename A, typename B, typename C>
  [[nodiscard]] auto groupWith(const Rdd<A>& second, const Rdd<B>& third, const Rdd<C>& fourth,
                               Where where = Where::current()) const {
    return cogrouped({}, {"groupWith", where}, second, third, fourth);
  }

  /// The pairs whose key `other` lacks. By default it is partitioned as this RDD is.
  template <typename U>
  [[nodiscard]] auto subtractByKey(const Rdd<U>& other, const Partitioning& partitioning = {},
                                   Where where = Where::current()) const {
    if constexpr (checkSameKeys<T, U>()) {
      const CallSite site{"subtractByKey", where};
      const Handle& left = this->source();
      left.checkCombinable(other.handle(), site);
      const PartitionerPtr partitioner = ownPartitioner(left, partitioning, site);
      const std::vector exchanges{exchangeByKey<ByKey<T>>(left, partitioner, site),
                                  exchangeByKey<ByKeyAlone<U>>(other.handle(), partitioner, site)};
      return Rdd<T>{wideNode(left, "SubtractedRDD", site, exchanges, partitioner,
                             filteringByKeys<ByKey<T>>(exchanges, Membership::absent))};
    }
  }

 private:
  /// The node that `compute(exchanges)` makes of this RDD and `others`.
  template <typename... Others>
  Handle matched(const Partitioning& partitioning, const CallSite& site,
                 Compute (*compute)(std::vector<Exchange>), const Rdd<Others>&... others) const {
    const Handle& first = this->source();
    const PartitionerPtr partitioner =
        first.choosePartitioner(partitioning, site, std::array{others.handle()...});
    const std::vector exchanges{exchangeByKey<ByKey<T>>(first, partitioner, site),
                                exchangeByKey<ByKey<Others>>(others.handle(), partitioner, site)...};
    return wideNode(first, "CoGroupedRDD", site, exchanges, partitioner, compute(exchanges))
        .alias(site, Keys::kept);
  }

  template <bool LeftOuter, bool RightOuter, typename U>
  auto joined(const Rdd<U>& other, const Partitioning& partitioning, const CallSite& site) const {
    if constexpr (checkSameKeys<T, U>()) {
      using Left = JoinSide<ValueOf<T>, LeftOuter>;
      using Right = JoinSide<ValueOf<U>, RightOuter>;
      return Rdd<Joined<KeyOf<T>, Left, Right>>{
          matched(partitioning, site, joining<KeyOf<T>, Left, Right>, other).alias(site, Keys::kept)};
    }
  }

  template <typename... Others>
  auto cogrouped(const Partitioning& partitioning, const CallSite& site, const Rdd<Others>&... others) const {
    if constexpr (checkSameKeys<T, Others...>()) {
      return Rdd<Grouped<KeyOf<T>, ValueOf<T>, ValueOf<Others>...>>{
          matched(partitioning, site, grouping<KeyOf<T>, ValueOf<T>, ValueOf<Others>...>, others...)};
    }
  }
};

}  // namespace tindra::detail
