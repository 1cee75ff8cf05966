#pragma once

#include "tindra/rdd/element_ops.hpp"
#include "tindra/rdd/kernels/combine.hpp"
#include "tindra/rdd/kernels/distinct_counter.hpp"
#include "tindra/rdd/kernels/group.hpp"

namespace tindra {

/// Options of `combineByKey`.
struct CombineOptions {
  Partitioning partitioning{};
  /// Whether values are merged before the shuffle too. Without that, `mergeCombiners` is never called.
  bool mapSideCombine = true;
};

namespace detail {

struct IsContainerOfViews {
  template <typename T>
  static constexpr bool kMatches = [] {
    if constexpr (kHasShape<T, Shape::container>)
      return kBorrows<T>;
    else
      return false;
  }();
};

template <typename T, typename Aggregation>
auto aggregatePairs(const Handle& input, const Aggregation& aggregation, const CombineOptions& options,
                    const CallSite& site) {
  static_assert(!holds<IsContainerOfViews, typename Aggregation::State>(),
                "A state that is a container of views would have all its text copied for each value. Use "
                "std::string in it.");
  using Out = std::pair<KeyOf<T>, typename Aggregation::State>;
  const PartitionerPtr partitioner = input.choosePartitioner(options.partitioning, site);
  return Rdd<Out>{
      combineByKey<ByKey<T>, ByKey<Out>>(input, partitioner, aggregation, site, options.mapSideCombine)};
}

template <typename T, typename Merge>
auto reducePairs(const Handle& input, const Merge& merge, const Partitioning& partitioning,
                 const CallSite& site) {
  using V = ValueOf<T>;
  return aggregatePairs<T>(input, aggregatorOf<V>([](V value) { return value; }, merge, merge),
                           {partitioning}, site);
}

template <typename T>
auto groupPairs(const Handle& input, const PartitionerPtr& partitioner, const CallSite& site) {
  const Exchange exchange = exchangeByKey<ByKey<T>>(input, partitioner, site);
  return Rdd<Grouped<KeyOf<T>, ValueOf<T>>>{
      aggregatedNode(input, site, exchange, partitioner, grouping<KeyOf<T>, ValueOf<T>>({exchange}))};
}

/// Transformations that bring the values of each key together, giving one pair per key in no particular
/// order.
///
/// All are lazy. They shuffle unless the RDD is already partitioned as wanted, and spill to disk when the
/// memory budget runs out. `partitioning` is a number of partitions or a partitioner; by default it is that
/// of this RDD.
///
/// A merging function takes `(State, const Value&)` and returns the state, or takes `(State&, const Value&)`
/// and changes it. Values reach it in the order of the input, but how they are bracketed is not defined.
template <typename T>
class AggregateOps : public Operators<AggregateOps<T>, T> {
  using V = ValueOf<T>;

 public:
  /// Merges the values of each key with `merge`, which must be associative.
  ///
  ///     auto totals = sales.reduceByKey(std::plus{});
  template <typename Merge>
  [[nodiscard]] auto reduceByKey(Merge merge, const Partitioning& partitioning = {},
                                 Where where = Where::current()) const {
    if constexpr (checkKeyed<T>() && checkMerger<Merge, V, V>())
      return reducePairs<T>(this->source(), merge, partitioning, {"reduceByKey", where});
  }

  /// As `reduceByKey`, starting from `zero`, which must be neutral: it may be used many times for one key.
  template <typename Merge>
  [[nodiscard]] auto foldByKey(V zero, Merge merge, const Partitioning& partitioning = {},
                               Where where = Where::current()) const {
    return aggregateFrom(std::move(zero), merge, merge, partitioning, {"foldByKey", where});
  }

  /// As `foldByKey`, with a state of another type than the values.
  ///
  ///     auto counts = visits.aggregateByKey(0L, [](long n, const Visit&) { return n + 1; }, std::plus{});
  template <typename State, typename MergeValue, typename MergeStates>
  [[nodiscard]] auto aggregateByKey(State zero, MergeValue mergeValue, MergeStates mergeStates,
                                    const Partitioning& partitioning = {},
                                    Where where = Where::current()) const {
    return aggregateFrom(std::move(zero), std::move(mergeValue), std::move(mergeStates), partitioning,
                         {"aggregateByKey", where});
  }

  /// The general form: `create` makes a state of a first value, `mergeValue` adds a value to a state, and
  /// `mergeCombiners` adds a later state to an earlier one.
  template <typename Create, typename MergeValue, typename MergeStates>
  [[nodiscard]] auto combineByKey(Create create, MergeValue mergeValue, MergeStates mergeCombiners,
                                  const CombineOptions& options = {}, Where where = Where::current()) const {
    if constexpr (checkKeyed<T>() && checkMapper<Create, V>()) {
      using State = ResultOf<Create, const V&>;
      if constexpr (kCheckValue<State> && checkMerger<MergeValue, State, V>() &&
                    checkMerger<MergeStates, State, State>()) {
        return aggregatePairs<T>(
            this->source(),
            aggregatorOf<State>(std::move(create), std::move(mergeValue), std::move(mergeCombiners)), options,
            {"combineByKey", where});
      }
    }
  }

  /// Gives each key with a `Group` of its values, in the order of the input. A group may exceed memory.
  /// To compute one value per key, `reduceByKey` is faster.
  [[nodiscard]] auto groupByKey(const Partitioning& partitioning = {}, Where where = Where::current()) const {
    const CallSite site{"groupByKey", where};
    if constexpr (checkKeyed<T>())
      return groupPairs<T>(this->source(), this->source().choosePartitioner(partitioning, site), site);
  }

  /// As `keyBy(keyOf).groupByKey()`.
  template <typename F>
  [[nodiscard]] auto groupBy(F keyOf, const Partitioning& partitioning = {},
                             Where where = Where::current()) const {
    if constexpr (checkMapper<F, T>()) {
      using Keyed = std::pair<ResultOf<F, const T&>, T>;
      const CallSite site{"groupBy", where};
      const Handle keyed = keyedBy<T>(this->source(), std::move(keyOf), site).handle();
      if constexpr (checkKeyed<Keyed>())
        return groupPairs<Keyed>(keyed, keyed.choosePartitioner(partitioning, site), site);
    }
  }

  /// Estimates the number of distinct values of each key. See `countApproxDistinct`.
  [[nodiscard]] auto countApproxDistinctByKey(double relativeSD = 0.05, const Partitioning& partitioning = {},
                                              Where where = Where::current()) const {
    if constexpr (checkKeyed<T>() && kCheckKey<V>) {
      const CallSite site{"countApproxDistinctByKey", where};
      const auto add = [](DistinctCounter& counter, const V& value) { counter.add(hashOf(value)); };
      const auto merge = [](DistinctCounter& counter, const DistinctCounter& other) { counter.merge(other); };
      return aggregateFrom(DistinctCounter::withAccuracy(relativeSD, site), add, merge, partitioning, site)
          .mapValues(&DistinctCounter::estimate, where);
    }
  }

 private:
  template <typename State, typename MergeValue, typename MergeStates>
  auto aggregateFrom(State zero, MergeValue mergeValue, MergeStates mergeStates,
                     const Partitioning& partitioning, const CallSite& site) const {
    if constexpr (checkKeyed<T>() && kCheckValue<State> && checkMerger<MergeValue, State, V>() &&
                  checkMerger<MergeStates, State, State>()) {
      auto create = [zero = Kept<State>{std::move(zero)}, mergeValue](const V& value) mutable {
        State state = zero.get();
        mergeInto(mergeValue, state, value);
        return state;
      };
      return aggregatePairs<T>(
          this->source(),
          aggregatorOf<State>(std::move(create), std::move(mergeValue), std::move(mergeStates)),
          {partitioning}, site);
    }
  }
};

}  // namespace detail
}  // namespace tindra
