#pragma once

#include "tindra/rdd/aggregate_ops.hpp"
#include "tindra/rdd/fetch_actions.hpp"
#include "tindra/rdd/kernels/partitions.hpp"

namespace tindra::detail {

std::size_t countElements(const Computation& computation);
std::size_t count(const Handle& input, const CallSite& site);

template <typename T, typename Use>
void forEachElement(const Computation& computation, Use use) {
  computation.pushParent([&](Batch batch) {
    for (const T& element : batch.view<T>()) use(element);
    return true;
  });
}

template <typename State, typename Merge, typename T>
void mergeAll(Kept<State>& kept, Merge& merge, std::span<const T> elements) {
  kept.update([&](State& state) {
    if constexpr (kIsLight<State>) {
      // A local stays in registers, and lets the loop be vectorised.
      State local = state;
      for (const T& element : elements) mergeInto(merge, local, element);
      state = local;
    } else {
      for (const T& element : elements) mergeInto(merge, state, element);
    }
  });
}

/// Actions that reduce an RDD to one value or a few.
///
/// A merging function takes `(State, const T&)` and returns the state, or takes `(State&, const T&)` and
/// changes it. The results of partitions are merged in their order, so the answer does not depend on timing.
template <typename T>
class ReduceActions : public Operators<ReduceActions<T>, T> {
 public:
  std::size_t count(Where where = Where::current()) const {
    return detail::count(this->source(), {"count", where});
  }

  /// Merges all elements with `merge`, which must be associative.
  /// @throws EmptyCollection if there is none.
  template <typename Merge>
  [[nodiscard]] auto reduce(Merge merge, Where where = Where::current()) const {
    return reduced(merge, {"reduce", where});
  }

  /// As `reduce`, with each partition and the final merge starting from `zero`, which should be neutral.
  template <typename Merge>
  [[nodiscard]] auto fold(T zero, Merge merge, Where where = Where::current()) const {
    return aggregated(std::move(zero), merge, merge, {"fold", where});
  }

  /// As `fold`, with a state of another type than the elements.
  ///
  ///     long bytes = lines.aggregate(0L, [](long n, std::string_view line) { return n + std::ssize(line); },
  ///     std::plus{});
  template <typename State, typename MergeValue, typename MergeStates>
  [[nodiscard]] auto aggregate(State zero, MergeValue mergeValue, MergeStates mergeStates,
                               Where where = Where::current()) const {
    return aggregated(std::move(zero), mergeValue, mergeStates, {"aggregate", where});
  }

  /// As `reduce`. Partial results never cross a network to one driver, so `depth` has no effect.
  template <typename Merge>
  [[nodiscard]] auto treeReduce(Merge merge, int depth = 2, Where where = Where::current()) const {
    return reduced(merge, withDepth(depth, {"treeReduce", where}));
  }

  /// As `aggregate`; see `treeReduce`.
  template <typename State, typename MergeValue, typename MergeStates>
  [[nodiscard]] auto treeAggregate(State zero, MergeValue mergeValue, MergeStates mergeStates, int depth = 2,
                                   Where where = Where::current()) const {
    return aggregated(std::move(zero), mergeValue, mergeStates, withDepth(depth, {"treeAggregate", where}));
  }

  /// The first of the smallest elements.
  /// @throws EmptyCollection if there is none.
  template <typename Less = NaturalOrder>
  [[nodiscard]] auto min(Less less = {}, Where where = Where::current()) const {
    if constexpr (checkOrder<Less, T>())
      return reduced(
          [less](T& best, const T& next) {
            if (less(next, best)) best = next;
          },
          {"min", where});
  }

  /// The first of the largest elements.
  /// @throws EmptyCollection if there is none.
  template <typename Less = NaturalOrder>
  [[nodiscard]] auto max(Less less = {}, Where where = Where::current()) const {
    if constexpr (checkOrder<Less, T>())
      return reduced(
          [less](T& best, const T& next) {
            if (less(best, next)) best = next;
          },
          {"max", where});
  }

  /// How often each element occurs, as a `KeyMap`.
  [[nodiscard]] auto countByValue(Where where = Where::current()) const {
    if constexpr (kCheckKey<T>)
      return counted<ByElement<T>>(this->source().alias({"countByValue", where}), {"countByValue", where});
  }

  /// How many pairs have each key, as a `KeyMap`.
  [[nodiscard]] auto countByKey(Where where = Where::current()) const {
    if constexpr (checkPair<T>() && kCheckKey<KeyOf<T>>)
      return counted<ByKeyAlone<T>>(this->source(), {"countByKey", where});
  }

  /// As `reduceByKey`, with the result as a `KeyMap`.
  template <typename Merge>
  [[nodiscard]] auto reduceByKeyLocally(Merge merge, Where where = Where::current()) const {
    if constexpr (checkKeyed<T>() && checkMerger<Merge, ValueOf<T>, ValueOf<T>>() &&
                  checkOwning<Owned<T>>()) {
      const CallSite site{"reduceByKeyLocally", where};
      return collectMap<T>(reducePairs<T>(this->source(), merge, {}, site).handle(), site);
    }
  }

  /// Estimates the number of distinct elements in one pass and little memory. `relativeSD`, from 0.0003 to 1,
  /// is the standard error of the estimate as a part of the true number.
  [[nodiscard]] auto countApproxDistinct(double relativeSD = 0.05, Where where = Where::current()) const {
    if constexpr (kCheckKey<T>) {
      const CallSite site{"countApproxDistinct", where};
      return aggregated(
                 DistinctCounter::withAccuracy(relativeSD, site),
                 [](DistinctCounter& counter, const T& element) { counter.add(hashOf(element)); },
                 [](DistinctCounter& counter, const DistinctCounter& other) { counter.merge(other); }, site)
          .estimate();
    }
  }

  /// Calls `function` with each element, on many threads at once. If tasks are retried, it may see one twice.
  template <typename F>
  void foreach (F function, Where where = Where::current()) const {
    if constexpr (checkCallable<F, T>()) {
      this->source().runJob({"foreach", where}, [&](std::size_t, const Computation& computation) {
        forEachElement<T>(computation, [copy = function](const T& element) mutable {
          static_cast<void>(std::invoke(copy, element));
        });
      });
    }
  }

  /// Calls `function` with the `Elements` of each partition.
  template <typename F>
  void foreachPartition(F function, Where where = Where::current()) const {
    if constexpr (checkElements<T>() && checkPartitionFunction<F, Elements<T>&>()) {
      this->source().runJob({"foreachPartition", where}, [&](std::size_t, const Computation& computation) {
        withElements<T>(computation, [copy = function](Elements<T>& elements) mutable {
          static_cast<void>(std::invoke(copy, elements));
          return true;
        });
      });
    }
  }

 private:
  static CallSite withDepth(int depth, const CallSite& site) {
    if (depth < 1) site.reject("the depth must be at least 1");
    return site;
  }

  template <typename Merge>
  auto reduced(const Merge& shared, const CallSite& site) const {
    if constexpr (checkMerger<Merge, T, T>() && checkOwning<Owned<T>>()) {
      const auto add = [](std::optional<Kept<T>>& state, Merge& merge, std::span<const T> elements) {
        if (!state) state.emplace(std::exchange(elements, elements.subspan(1)).front());
        mergeAll(*state, merge, elements);
      };
      auto parts = this->source().resultsOf(site, [&](const Computation& computation) {
        Merge merge = shared;
        std::optional<Kept<T>> state;
        computation.pushParent([&](Batch batch) {
          add(state, merge, batch.view<T>());
          return true;
        });
        return state;
      });
      Merge merge = shared;
      std::optional<Kept<T>> total;
      for (const auto& part : parts) {
        if (*part) add(total, merge, {&(*part)->get(), 1});
      }
      if (!total) throwEmpty(site);
      return convertTo<Owned<T>>(std::move(total->get()));
    }
  }

  template <typename State, typename MergeValue, typename MergeStates>
  auto aggregated(State zero, const MergeValue& mergeValue, MergeStates mergeStates,
                  const CallSite& site) const {
    if constexpr (checkMerger<MergeValue, State, T>() && checkMerger<MergeStates, State, State>() &&
                  checkOwning<Owned<State>>()) {
      auto parts = this->source().resultsOf(site, [&](const Computation& computation) {
        MergeValue merge = mergeValue;
        Kept<State> state{zero};
        computation.pushParent([&](Batch batch) {
          mergeAll(state, merge, batch.view<T>());
          return true;
        });
        return state;
      });
      Kept<State> total{std::move(zero)};
      for (const auto& part : parts) mergeAll(total, mergeStates, std::span<const State>{&part->get(), 1});
      return convertTo<Owned<State>>(std::move(total.get()));
    }
  }

  template <typename By>
  static auto counted(const Handle& input, const CallSite& site) {
    using Count = std::pair<typename By::Key, std::size_t>;
    if constexpr (checkOwning<Owned<Count>>()) {
      return collectMap<Count>(combineByKey<By, ByKey<Count>>(input, input.choosePartitioner({}, site),
                                                              countingAggregator(), site),
                               site);
    }
  }
};

}  // namespace tindra::detail
