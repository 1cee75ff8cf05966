#pragma once

#include <map>
#include <string>
#include <vector>

#include "tindra/lineage/summary.hpp"
#include "tindra/rdd/kernels/gather.hpp"
#include "tindra/rdd/kernels/partitions.hpp"
#include "tindra/rdd/kernels/random.hpp"
#include "tindra/rdd/kernels/scatter.hpp"
#include "tindra/serial/text_form.hpp"

namespace tindra {

/// Options of `mapPartitions`.
struct PartitionOptions {
  /// Promises that the function leaves each key in its partition, which keeps the partitioner.
  bool preservesPartitioning = false;
};

/// Options of `pipe`.
struct PipeOptions {
  /// Added to the environment of this process.
  std::map<std::string, std::string> environment{};
};

namespace detail {

/// Appends the elements of a batch to a text, one on each line.
using PrintLines = void (*)(Batch batch, std::string& text);

template <typename T>
void printLines(Batch batch, std::string& text) {
  for (const T& element : batch.view<T>()) {
    appendText(text, element);
    text += '\n';
  }
}

Handle unite(const std::shared_ptr<Engine>& engine, std::span<const Handle> inputs, const CallSite& site);
Handle coalesce(const Handle& input, std::size_t partitions, const CallSite& site);
Handle zipNode(std::span<const Handle> inputs, const CallSite& site, Compute compute);
Handle pipe(const Handle& input, std::vector<std::string> command, const PipeOptions& options,
            PrintLines print, const CallSite& site);
std::vector<std::string> splitCommand(std::string_view command);

/// The index of each partition's first element, as a `std::vector<std::size_t>`.
Summary partitionStarts(const Handle& input);

template <typename T>
Compute streaming(Exchange exchange) {
  return [exchange = std::move(exchange)](const Computation& computation, Sink sink) {
    return pushRecords<T>(
        [&](FunctionRef<bool(const Bucket&)> use) { return exchange.stream(computation, use); },
        computation.task, sink);
  };
}

/// Transformations of whole partitions, and those that combine or rearrange them. All are lazy.
template <typename T>
class PartitionOps : public Operators<PartitionOps<T>, T> {
 public:
  /// Replaces each partition, also an empty one, with the range that `function` returns for its `Elements`.
  /// A lazy view of them is fine, and then nothing is held in memory.
  ///
  ///     auto sums = numbers.mapPartitions([](auto part) { return std::array{std::accumulate(part.begin(),
  ///     part.end(), 0L)}; });
  ///
  /// With the result type spelled out, the function emits its results as it goes:
  ///
  ///     auto totals = numbers.mapPartitions<long>([](auto part, auto& emit) { long sum = 0; for (int n :
  ///     part) emit(sum += n); });
  template <typename U = void, typename F>
  [[nodiscard]] auto mapPartitions(F function, PartitionOptions options = {},
                                   Where where = Where::current()) const {
    return overPartitions<U, F, TypeList<>>(copiesOf(std::move(function)), {"mapPartitions", where}, options);
  }

  /// As `mapPartitions`, with the partition's index as the function's first argument.
  template <typename U = void, typename F>
  [[nodiscard]] auto mapPartitionsWithIndex(F function, PartitionOptions options = {},
                                            Where where = Where::current()) const {
    auto prepare = [function = std::move(function)](const Computation& computation) {
      return [copy = function, index = computation.partition](auto&... rest) mutable -> decltype(auto) {
        return std::invoke(copy, std::size_t{index}, rest...);
      };
    };
    return overPartitions<U, F, TypeList<std::size_t>>(std::move(prepare), {"mapPartitionsWithIndex", where},
                                                       options);
  }

  /// As `mapPartitions`, with the same partition of each input.
  /// @throws InvalidArgument unless all have the same number of partitions.
  template <typename U = void, typename A, typename F>
  [[nodiscard]] auto zipPartitions(const Rdd<A>& second, F function, Where where = Where::current()) const {
    return overPartitions<U, F, TypeList<>>(copiesOf(std::move(function)), {"zipPartitions", where}, {},
                                            second);
  }
  template <typename U = void, typename A, typename B, typename F>
  [[nodiscard]] auto zipPartitions(const Rdd<A>& second, const Rdd<B>& third, F function,
                                   Where where = Where::current()) const {
    return overPartitions<U, F, TypeList<>>(copiesOf(std::move(function)), {"zipPartitions", where}, {},
                                            second, third);
  }
  template <typename U = void, typename A, typename B, typename C, typename F>
  [[nodiscard]] auto zipPartitions(const Rdd<A>& second, const Rdd<B>& third, const Rdd<C>& fourth,
                                   F function, Where where = Where::current()) const {
    return overPartitions<U, F, TypeList<>>(copiesOf(std::move(function)), {"zipPartitions", where}, {},
                                            second, third, fourth);
  }

  /// Makes one vector of each partition, which must fit the memory budget.
  [[nodiscard]] auto glom(Where where = Where::current()) const {
    if constexpr (checkOwning<Owned<T>>()) {
      return Rdd<std::vector<Owned<T>>>{
          this->source().mapped({"glom", where}, [](const Computation& computation, Sink sink) {
            Gathered<T> part{computation};
            std::vector<Owned<T>> all;
            all.reserve(part.size());
            part.moveTo(all);
            return sink({&all, 1, true});
          })};
    }
  }

  /// Runs a program for each partition, with the elements on its input as `saveAsTextFile` writes them, and
  /// gives the lines of its output. No shell is involved. The job fails unless the program exits with 0.
  ///
  ///     auto shouted = lines.pipe({"tr", "a-z", "A-Z"});
  [[nodiscard]] auto pipe(std::initializer_list<std::string> command, const PipeOptions& options = {},
                          Where where = Where::current()) const {
    return pipe(std::vector<std::string>{command}, options, where);
  }
  [[nodiscard]] auto pipe(std::vector<std::string> command, const PipeOptions& options = {},
                          Where where = Where::current()) const {
    return Rdd<std::conditional_t<true, std::string_view, T>>{
        detail::pipe(this->source(), std::move(command), options, printLines<T>, {"pipe", where})};
  }

  /// The same, with the program and its arguments separated by spaces. Quotes have no meaning.
  [[nodiscard]] auto pipe(std::string_view command, const PipeOptions& options = {},
                          Where where = Where::current()) const {
    return pipe(splitCommand(command), options, where);
  }

  /// The partitions of this RDD, then those of `other`. Keeps duplicates.
  [[nodiscard]] Rdd<T> unionWith(const Rdd<T>& other, Where where = Where::current()) const {
    return Rdd<T>{
        unite(this->source().engine(), std::array{this->source(), other.handle()}, {"union", where})};
  }

  /// Every pair of an element of this RDD and one of `other`, in a partition for each pair of partitions.
  template <typename U>
  [[nodiscard]] auto cartesian(const Rdd<U>& other, Where where = Where::current()) const {
    if constexpr (kCheckValue<U>) {
      const CallSite site{"cartesian", where};
      const Handle& left = this->source();
      left.checkCombinable(other.handle(), site);
      return Rdd<std::pair<T, U>>{left.derive(
          {"CartesianRDD",
           site,
           left.numPartitions() * other.getNumPartitions(),
           {{DependencyKind::narrow, left.node()}, {DependencyKind::narrow, other.handle().node()}},
           crossing<T, U>(other.getNumPartitions())})};
    }
  }

  /// Pairs each element with the one at the same place in `other`. The job fails if a partition's sizes
  /// differ.
  /// @throws InvalidArgument unless both have the same number of partitions.
  template <typename U>
  [[nodiscard]] Rdd<std::pair<T, U>> zip(const Rdd<U>& other, Where where = Where::current()) const {
    const CallSite site{"zip", where};
    return Rdd<std::pair<T, U>>{
        zipNode(std::array{this->source(), other.handle()}, site, zipping<T, U>(site))};
  }

  /// Pairs each element with its position, from 0. The first action also computes the input once to count it.
  [[nodiscard]] auto zipWithIndex(Where where = Where::current()) const {
    const Handle& input = this->source();
    const Summary starts = partitionStarts(input);
    const auto prepare = [starts](const Computation& computation) {
      return numberFrom(starts.get<std::vector<std::size_t>>()[computation.partition], 1);
    };
    return Rdd<Numbered>{input.derive({"ZippedWithIndexRDD",
                                       {"zipWithIndex", where},
                                       input.numPartitions(),
                                       starts.besides(input.node()),
                                       mapping<T, Numbered>(prepare)})};
  }

  /// Pairs each element with a number that no other has, in one pass: of n partitions, partition k uses k,
  /// n + k, 2n + k and so on.
  [[nodiscard]] auto zipWithUniqueId(Where where = Where::current()) const {
    const auto prepare = [step = this->source().numPartitions()](const Computation& computation) {
      return numberFrom(computation.partition, step);
    };
    return Rdd<Numbered>{this->source().mapped({"zipWithUniqueId", where}, mapping<T, Numbered>(prepare))};
  }

  /// Joins neighbouring partitions into at most `numPartitions`, without a shuffle. It never makes more.
  [[nodiscard]] Rdd<T> coalesce(PartitionCount numPartitions, Where where = Where::current()) const {
    const CallSite site{"coalesce", where};
    return Rdd<T>{detail::coalesce(this->source(), numPartitions.checked(site), site)};
  }

  /// As `repartition` if `shuffle` is set.
  [[nodiscard]] Rdd<T> coalesce(PartitionCount numPartitions, bool shuffle,
                                Where where = Where::current()) const {
    return shuffle ? dealtInto(numPartitions, {"coalesce", where}) : coalesce(numPartitions, where);
  }

  /// Shuffles the elements evenly into exactly `numPartitions`.
  [[nodiscard]] Rdd<T> repartition(PartitionCount numPartitions, Where where = Where::current()) const {
    return dealtInto(numPartitions, {"repartition", where});
  }

  /// Shuffles each pair into the partition of its key, keeping their order, unless they are there already.
  /// Later operators with an equal partitioner do not shuffle again.
  [[nodiscard]] Rdd<T> partitionBy(const Partitioning& partitioning, Where where = Where::current()) const {
    const CallSite site{"partitionBy", where};
    const Handle& input = this->source();
    const PartitionerPtr partitioner = input.choosePartitioner(partitioning, site);
    if constexpr (checkKeyed<T>()) {
      if (!input.isPartitionedBy(*partitioner)) {
        const Exchange exchange = shufflePairs<T>(input, partitioner, site);
        return Rdd<T>{aggregatedNode(input, site, exchange, partitioner, streaming<T>(exchange))};
      }
    }
    return this->self();
  }

 private:
  using Numbered = std::pair<T, std::int64_t>;

  static auto numberFrom(std::size_t first, std::size_t step) {
    return [next = first, step](auto&& element) mutable {
      return Numbered{std::forward<decltype(element)>(element),
                      static_cast<std::int64_t>(std::exchange(next, next + step))};
    };
  }

  template <typename U, typename F, typename... Arguments>
  static consteval auto resultOverPartitions(TypeList<>) {
    if constexpr (!std::is_void_v<U>) {
      if constexpr (checkPartitionFunction<F, Arguments..., Emitter<U>&>()) return std::type_identity<U>{};
    } else if constexpr (checkPartitionFunction<F, Arguments...>()) {
      if constexpr (checkPartitionResult<ResultOf<F, Arguments...>>())
        return std::type_identity<ItemOf<ResultOf<F, Arguments...>>>{};
    }
  }
  template <typename U, typename F, typename... Arguments, typename Leading>
  static consteval auto resultOverPartitions(TypeList<Leading>) {
    return resultOverPartitions<U, F, Leading, Arguments...>(TypeList<>{});
  }

  /// `Leading` lists the arguments of `F` before the partitions, which `prepare` supplies.
  template <typename U, typename F, typename Leading, typename Prepare, typename... Others>
  auto overPartitions(Prepare prepare, const CallSite& site, PartitionOptions options,
                      const Rdd<Others>&... others) const {
    if constexpr (checkElements<T, Others...>()) {
      using Checked = decltype(resultOverPartitions<U, F, Elements<T>&, Elements<Others>&...>(Leading{}));
      if constexpr (!std::is_void_v<Checked>) {
        using Result = typename Checked::type;
        Compute compute = mappingPartitions<Result, !std::is_void_v<U>, T, Others...>(std::move(prepare));
        // Only a hash places a string as it does a view of it.
        const bool stillPlaces =
            std::same_as<KeyOf<T>, KeyOf<Result>> ||
            (std::same_as<KeyOf<Owned<T>>, KeyOf<Owned<Result>>> &&
             dynamic_cast<const HashPartitioner*>(this->source().partitioner().get()) != nullptr);
        const Keys keys = options.preservesPartitioning && stillPlaces ? Keys::kept : Keys::changed;
        if constexpr (sizeof...(Others) == 0)
          return Rdd<Result>{this->source().mapped(site, std::move(compute), keys)};
        else
          return Rdd<Result>{
              zipNode(std::array{this->source(), others.handle()...}, site, std::move(compute))};
      }
    }
  }

  [[nodiscard]] Rdd<T> dealtInto(PartitionCount numPartitions, const CallSite& site) const {
    const std::size_t count = numPartitions.checked(site);
    if constexpr (kCheckValue<T>) {
      const Handle input = this->source().alias(site);
      const Exchange exchange = input.shuffle(
          BucketLayout::coarse(count), [count](const Computation& computation, RecordWriter& writer) {
            std::size_t next = Random{0, computation.partition}.below(count);
            computation.pushParent([&](Batch batch) {
              const auto out = writer.appender();
              for (const T& element : batch.view<T>())
                out.write(std::exchange(next, next + 1 == count ? 0 : next + 1), element);
              return true;
            });
          });
      return Rdd<T>{
          detail::coalesce(aggregatedNode(input, site, exchange, std::make_shared<HashPartitioner>(count),
                                          streaming<T>(exchange)),
                           count, site)
              .alias(site)};
    }
    return this->self();
  }
};

}  // namespace detail
}  // namespace tindra
