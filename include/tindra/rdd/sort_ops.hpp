#pragma once

#include "tindra/rdd/element_ops.hpp"
#include "tindra/rdd/kernels/scatter.hpp"
#include "tindra/rdd/kernels/sort.hpp"

namespace tindra::detail {

template <typename Less>
concept OrderArgument = !std::is_arithmetic_v<Less> && !std::same_as<Less, Where>;

/// Sorting. Equal keys keep the order of the input.
///
/// The natural order is a class's own `<`, and otherwise goes field by field: text by its bytes, an empty
/// optional first, NaN last. Keys without a `<` of their own sort by radix, several times faster.
template <typename T>
class SortOps : public Operators<SortOps<T>, T> {
  using K = KeyOf<T>;

 public:
  /// Sorts the pairs by key, across partitions and within each. Lazy: the first action computes the input
  /// twice, once to sample its keys, so cache an input that is expensive.
  [[nodiscard]] auto sortByKey(bool ascending = true, PartitionCount numPartitions = {},
                               Where where = Where::current()) const {
    if constexpr (checkKeyed<T>())
      return Rdd<T>{
          detail::sortByKey<T>(this->source(), numPartitions, natural(ascending), {"sortByKey", where})};
  }

  /// The same in the order of `less`, a strict weak order of keys.
  template <OrderArgument Less>
  [[nodiscard]] auto sortByKey(Less less, PartitionCount numPartitions = {},
                               Where where = Where::current()) const {
    if constexpr (checkKeyed<T>() && checkOrder<Less, K>()) {
      return Rdd<T>{detail::sortByKey<T>(this->source(), numPartitions, KeyOrder<Less>{std::move(less)},
                                         {"sortByKey", where})};
    }
  }

  /// Sorts the elements by what `keyOf` returns, as `sortByKey` does.
  ///
  ///     auto longestFirst = words.sortBy([](std::string_view word) { return word.size(); }, false);
  template <typename F>
  [[nodiscard]] auto sortBy(F keyOf, bool ascending = true, PartitionCount numPartitions = {},
                            Where where = Where::current()) const {
    if constexpr (checkMapper<F, T>()) {
      using Keyed = std::pair<ResultOf<F, const T&>, T>;
      const CallSite site{"sortBy", where};
      if constexpr (checkKeyed<Keyed>()) {
        const Handle keyed = keyedBy<T>(this->source(), std::move(keyOf), site).handle();
        return halvesOf<1, Keyed>(detail::sortByKey<Keyed>(keyed, numPartitions, natural(ascending), site),
                                  site);
      }
    }
  }

  /// A partitioner that cuts the range of this RDD's keys into parts of about equal size. It equals only
  /// itself.
  [[nodiscard]] PartitionerPtr rangePartitioner(PartitionCount numPartitions, bool ascending = true,
                                                Where where = Where::current()) const {
    if constexpr (checkKeyed<T>())
      return makeRangePartitioner<T>(this->source(), numPartitions.checked({"rangePartitioner", where}),
                                     natural(ascending));
    else
      return nullptr;
  }

  /// As `partitionBy`, and sorts each partition by key.
  template <typename Less = NaturalOrder>
  [[nodiscard]] auto repartitionAndSortWithinPartitions(const Partitioning& partitioning, Less less = {},
                                                        Where where = Where::current()) const {
    if constexpr (checkKeyed<T>() && checkOrder<Less, K>()) {
      const CallSite site{"repartitionAndSortWithinPartitions", where};
      const Handle& input = this->source();
      const PartitionerPtr partitioner = input.choosePartitioner(partitioning, site);
      const Exchange exchange = shufflePairs<T>(input, partitioner, site);
      return Rdd<T>{aggregatedNode(input, site, exchange, partitioner,
                                   sorting<T>(exchange, KeyOrder<Less>{std::move(less)}))};
    }
  }

  /// The pairs whose key is from `lower` to `upper`, both included, in the natural order. After `sortByKey`,
  /// the partitions outside that range are not computed.
  [[nodiscard]] auto filterByRange(const K& lower, const K& upper, Where where = Where::current()) const {
    if constexpr (checkKeyed<T>()) {
      const auto ends =
          std::make_shared<const std::array<Kept<K>, 2>>(std::array{Kept<K>{lower}, Kept<K>{upper}});
      const Compute filter = filtering<T>(copiesOf([ends](const T& pair) {
        return !NaturalOrder{}(pair.first, ends->front().get()) &&
               !NaturalOrder{}(ends->back().get(), pair.first);
      }));
      const auto ranges =
          std::dynamic_pointer_cast<const RangePartitionerBase<K>>(this->source().partitioner());
      return Rdd<T>{this->source().mapped(
          {"filterByRange", where},
          [ends, filter, ranges](const Computation& computation, Sink sink) {
            if (ranges && ranges->isNatural()) {
              const auto [first, last] = std::minmax(
                  {ranges->getPartition(ends->front().get()), ranges->getPartition(ends->back().get())});
              if (computation.partition < first || computation.partition > last) return true;
            }
            return filter(computation, sink);
          },
          Keys::kept)};
    }
  }

 private:
  static KeyOrder<NaturalOrder> natural(bool ascending) { return {{}, !ascending}; }
};

}  // namespace tindra::detail
