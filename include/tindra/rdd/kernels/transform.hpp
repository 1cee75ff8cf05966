#pragma once

// The loops of the narrow operators. Each takes `prepare(const Computation&)`, which gives the function for
// one partition: usually a copy of the user's.

#include <exception>

#include "tindra/lineage/dependency.hpp"
#include "tindra/rdd/functions.hpp"
#include "tindra/task/batch_writer.hpp"

namespace tindra::detail {

template <typename F>
auto copiesOf(F function) {
  return [function = std::move(function)](const Computation&) { return function; };
}

/// Calls `emit(function, elements, count, writer)` with each batch, as an iterator that may move.
template <typename T, typename U, typename Prepare, typename Emit>
Compute transforming(Prepare prepare, Emit emit) {
  return [prepare = std::move(prepare), emit](const Computation& computation, Sink sink) {
    auto function = prepare(computation);
    BatchWriter<U> writer{computation.task, sink};
    return computation.pushParent([&](Batch batch) {
      return writer.writeAndFlush([&] {
        return batch.consume<T>([&](auto elements) {
          return emit(function, elements, static_cast<std::ptrdiff_t>(batch.size), writer);
        });
      });
    });
  };
}

/// Calls `emitFor(function, element, writer)` with each element, until it returns false.
template <typename T, typename U, typename Prepare, typename EmitFor>
Compute expanding(Prepare prepare, EmitFor emitFor) {
  return transforming<T, U>(std::move(prepare), [emitFor](auto& function, auto elements, std::ptrdiff_t count,
                                                          BatchWriter<U>& writer) {
    for (const auto end = elements + count; elements != end; ++elements) {
      if (!emitFor(function, *elements, writer)) return false;
    }
    return true;
  });
}

template <typename T, typename U, bool Fleeting = false, typename Prepare>
Compute mapping(Prepare prepare) {
  if constexpr (Fleeting) {
    return expanding<T, U>(std::move(prepare), [](auto& function, const T& element, BatchWriter<U>& writer) {
      return writer.emitFleeting(call(function, element));
    });
  } else {
    return transforming<T, U>(std::move(prepare), [](auto& function, auto elements, std::ptrdiff_t count,
                                                     BatchWriter<U>& writer) {
      return writer.emitEach(static_cast<std::size_t>(count), [&function, elements](std::size_t index) -> U {
        return call(function, elements[static_cast<std::ptrdiff_t>(index)]);
      });
    });
  }
}

template <typename Many>
struct ItemsOf {
  using Type = typename Assignable<std::ranges::range_value_t<Many>>::Type;
};
template <typename T>
struct ItemsOf<std::optional<T>> {
  using Type = T;
};

/// The element of a range or an optional.
template <typename Many>
using ItemOf = typename ItemsOf<Many>::Type;

/// Whether views among the items of `Many` may point into `Many` itself.
template <typename Many>
inline constexpr bool kOwnsViewedBytes = kBorrows<ItemOf<Many>> && !std::ranges::borrowed_range<Many> &&
                                         !Sequence<Many> && !kIsA<Many, std::optional>;

/// Emits `wrap(item)` for each item of a range or an optional. Those of a temporary container are moved.
template <bool Fleeting, typename U, typename Many, typename Wrap = std::identity>
bool emitItems(Many&& many, BatchWriter<U>& writer, Wrap wrap = {}) {
  using Plain = std::remove_cvref_t<Many>;
  const auto emit = [&](auto&& item) {
    if constexpr (Fleeting)
      return writer.emitFleeting(U(wrap(item)));
    else
      return writer.emitResultOf([&] { return U(wrap(std::forward<decltype(item)>(item))); });
  };
  if constexpr (kIsA<Plain, std::optional>) {
    return !many || emit(*std::forward<Many>(many));
  } else {
    for (auto&& item : many) {
      if constexpr (Sequence<Plain> && !std::is_lvalue_reference_v<Many>) {
        if (!emit(std::ranges::iter_move(&item))) return false;
      } else {
        if (!emit(std::forward<decltype(item)>(item))) return false;
      }
    }
    return true;
  }
}

/// Passes on the elements of `batch` that satisfy `keep`, without copying any.
template <typename T, typename Keep>
bool pushKept(Batch batch, Keep& keep, std::vector<std::uint32_t>& kept, Sink sink) {
  std::exception_ptr error;
  kept.resize(batch.size);
  std::size_t count = 0;
  try {
    for (std::uint32_t index = 0; index < batch.size; ++index) {
      kept[count] = index;
      count += static_cast<bool>(std::invoke(keep, batch.elements<T>()[index]));
    }
  } catch (...) {
    error = std::current_exception();
  }
  if constexpr (std::is_nothrow_move_assignable_v<T>) {
    for (std::uint32_t index = 0; batch.movable && index < count; ++index) {
      if (kept[index] != index)
        batch.movableElements<T>()[index] =
            std::move(batch.movableElements<T>()[std::exchange(kept[index], index)]);
    }
  }
  for (std::size_t first = 0, end = 0; first < count; first = end) {
    for (++end; end < count && kept[end] == kept[end - 1] + 1;) ++end;
    if (!sink({batch.elements<T>() + kept[first], end - first, batch.movable})) return false;
  }
  if (error) std::rethrow_exception(error);
  return true;
}

template <typename T, typename Prepare>
Compute filtering(Prepare prepare) {
  if constexpr (kIsLight<T>) {
    return transforming<T, T>(
        std::move(prepare), [](auto& keep, const T* elements, std::ptrdiff_t count, BatchWriter<T>& writer) {
          return writer.emitIf(elements, static_cast<std::size_t>(count), keep);
        });
  } else {
    return [prepare = std::move(prepare)](const Computation& computation, Sink sink) {
      auto keep = prepare(computation);
      std::vector<std::uint32_t> kept;
      return computation.pushParent([&](Batch batch) { return pushKept<T>(batch, keep, kept, sink); });
    };
  }
}

/// Emits each element as many times as the function says.
template <typename T, typename Prepare>
Compute repeating(Prepare prepare) {
  return expanding<T, T>(std::move(prepare), [](auto& timesOf, const T& element, BatchWriter<T>& writer) {
    for (std::size_t times = timesOf(element); times > 0; --times) {
      if (!writer.emit(element)) return false;
    }
    return true;
  });
}

}  // namespace tindra::detail
