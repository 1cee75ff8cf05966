#pragma once

// The source of `parallelize`.

#include <memory>
#include <vector>

#include "tindra/lineage/dependency.hpp"
#include "tindra/rdd/kernels/transform.hpp"
#include "tindra/serial/hash.hpp"

namespace tindra::detail {

/// The position at which slice `index` of `slices` starts, among `size` elements.
constexpr std::size_t sliceStart(std::size_t index, std::size_t slices, std::size_t size) {
  return static_cast<std::size_t>(Uint128{index} * size / slices);
}

/// What an RDD holds for an item of a collection: text that the collection only points to becomes a string.
template <typename Item>
using Parallelized = std::conditional_t<std::same_as<std::decay_t<Item>, const char*>, std::string,
                                        OwningType<Item, Groups::keep>>;

/// Whether an RDD can read `Collection` where it lies.
template <typename Collection>
concept SelfContained =
    std::ranges::forward_range<const Collection> && std::ranges::sized_range<const Collection> &&
    !std::ranges::view<Collection> && std::same_as<Parallelized<ItemOf<Collection>>, ItemOf<Collection>>;

template <typename Collection>
Compute slicing(std::shared_ptr<const Collection> collection, std::size_t slices) {
  using T = ItemOf<Collection>;
  const std::size_t size = std::ranges::size(*collection);
  const auto sizeOf = [slices, size](std::size_t slice) {
    return sliceStart(slice + 1, slices, size) - sliceStart(slice, slices, size);
  };
  if constexpr (std::ranges::contiguous_range<const Collection> &&
                std::same_as<std::ranges::range_value_t<Collection>, T>) {
    return [collection = std::move(collection), slices, size, sizeOf](const Computation& computation,
                                                                      Sink sink) {
      BatchPacer pacer{computation.task, sizeof(T)};
      return pushStored(std::ranges::data(*collection) + sliceStart(computation.partition, slices, size),
                        sizeOf(computation.partition), sizeof(T), pacer, sink);
    };
  } else {
    std::vector starts{std::ranges::begin(*collection)};
    for (std::size_t slice = 0; slice + 1 < slices; ++slice)
      starts.push_back(std::ranges::next(starts.back(), static_cast<std::ptrdiff_t>(sizeOf(slice))));
    return [collection = std::move(collection), starts = std::move(starts), sizeOf](
               const Computation& computation, Sink sink) {
      BatchWriter<T> writer{computation.task, sink};
      auto next = starts[computation.partition];
      return writer.writeAndFlush([&] {
        return writer.emitEach(sizeOf(computation.partition), [&next](std::size_t) { return T(*next++); });
      });
    };
  }
}

}  // namespace tindra::detail
