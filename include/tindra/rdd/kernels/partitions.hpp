#pragma once

// Operators whose function sees whole partitions, and those that pair the elements of two inputs.

#include "tindra/memory/spool.hpp"
#include "tindra/rdd/elements.hpp"
#include "tindra/rdd/kernels/transform.hpp"
#include "tindra/task/records.hpp"

namespace tindra::detail {

/// Calls `use` with one `Elements` for each parent, whose element types are `T` and `Rest`.
template <typename T, typename... Rest, typename Use>
bool withElements(const Computation& computation, Use use, std::size_t parent = 0) {
  return computation.pullParent(
      [&](BatchPuller& puller) {
        ElementCursor<T> cursor{puller};
        Elements<T> elements{cursor};
        if constexpr (sizeof...(Rest) == 0)
          return use(elements);
        else
          return withElements<Rest...>(
              computation, [&](auto&... later) { return use(elements, later...); }, parent + 1);
      },
      parent);
}

template <typename F, typename... Arguments>
consteval bool checkPartitionFunction() {
  static_assert(
      std::invocable<F&, Arguments...>,
      "The function must take the arguments shown above. A partition is a tindra::Elements<T>; `auto` "
      "will do. A function that takes a tindra::Emitter<U>& needs U spelled out: mapPartitions<U>(f).");
  return checkCopyable<F>() && std::invocable<F&, Arguments...>;
}

template <typename... Inputs>
consteval bool checkElements() {
  return (checkOwning<OwningType<Inputs, Groups::keep>>() && ...);
}

template <typename Many>
consteval bool checkPartitionResult() {
  if constexpr (checkMany<Many>()) {
    constexpr bool kDangles = kBorrows<ItemOf<Many>> && (Sequence<Many> || kIsA<Many, std::optional>);
    static_assert(!kDangles,
                  "Views in a returned container would dangle, as each element of a partition is gone when "
                  "the next is read. Use std::string.");
    return !kDangles;
  } else {
    return false;
  }
}

/// Runs `produce(Emitter<U>&)` into `sink`.
template <typename U, typename Produce>
bool pushEmitted(const Task& task, Sink sink, Produce produce) {
  BatchWriter<U> writer{task, sink};
  return writer.writeAndFlush([&] {
    Emitter<U> emit{writer};
    produce(emit);
    return emit.finish();
  });
}

/// The function takes the partitions, and either returns a range or, if `Emits`, takes an emitter too.
template <typename U, bool Emits, typename... Inputs, typename Prepare>
Compute mappingPartitions(Prepare prepare) {
  return [prepare = std::move(prepare)](const Computation& computation, Sink sink) {
    auto function = prepare(computation);
    return withElements<Inputs...>(computation, [&](Elements<Inputs>&... inputs) {
      if constexpr (Emits) {
        return pushEmitted<U>(computation.task, sink,
                              [&](Emitter<U>& emit) { std::invoke(function, inputs..., emit); });
      } else {
        BatchWriter<U> writer{computation.task, sink};
        return writer.writeAndFlush(
            [&] { return emitItems<kBorrows<U>>(std::invoke(function, inputs...), writer); });
      }
    });
  };
}

[[noreturn]] void throwUnequalZip(const CallSite& site, std::size_t partition);

template <typename T, typename U>
Compute zipping(const CallSite& site) {
  return [site](const Computation& computation, Sink sink) {
    return computation.pullParent(
        [&](BatchPuller& puller) {
          BatchWriter<std::pair<T, U>> writer{computation.task, sink};
          std::span<const U> rights;
          const auto zipBatch = [&](Batch batch) {
            for (std::span<const T> lefts = batch.view<T>(); !lefts.empty();) {
              if (rights.empty()) rights = puller.next().view<U>();
              if (rights.empty()) throwUnequalZip(site, computation.partition);
              const std::size_t count = std::min(lefts.size(), rights.size());
              if (!writer.emitEach(
                      count,
                      [lefts, rights](std::size_t i) { return std::pair<T, U>{lefts[i], rights[i]}; }) ||
                  !writer.flush())
                return false;
              lefts = lefts.subspan(count);
              rights = rights.subspan(count);
            }
            return true;
          };
          if (!computation.pushParent(zipBatch)) return false;
          if (!rights.empty() || puller.next().size != 0) throwUnequalZip(site, computation.partition);
          return true;
        },
        1);
  };
}

/// Stores a partition of a parent, in memory or on disk.
RecordStorePtr storePartition(const Computation& computation, std::size_t parent, std::size_t partition,
                              void (*write)(Batch, RecordWriter&));

template <typename T, typename U>
Compute crossing(std::size_t rightPartitions) {
  return [rightPartitions](const Computation& computation, Sink sink) {
    Spool spool{computation.task.memory(),
                storePartition(computation, 1, computation.partition % rightPartitions, writeRecords<U>)};
    const Bucket rights = spool.whole();
    BatchWriter<std::pair<T, U>> writer{computation.task, sink};
    return computation.pushPartition(0, computation.partition / rightPartitions, [&](Batch batch) {
      for (const T& left : batch.view<T>()) {
        const auto pairUp = [&](ByteReader& in, RecordKind) {
          return writer.emitResultOf([&] { return std::pair<T, U>{left, decode<U>(in)}; });
        };
        if (!rights.forEachRecord(pairUp)) return false;
      }
      return writer.flush();
    });
  };
}

}  // namespace tindra::detail
