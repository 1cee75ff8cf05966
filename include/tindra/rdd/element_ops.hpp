#pragma once

#include "tindra/rdd/handle.hpp"
#include "tindra/rdd/kernels/transform.hpp"

namespace tindra::detail {

template <typename T, typename F>
auto keyedBy(const Handle& input, F keyOf, const CallSite& site) {
  using K = ResultOf<F, const T&>;
  using Keyed = std::pair<K, T>;
  // A key that views its element must not be left behind by a move.
  auto pairUp = [keyOf = std::move(keyOf)]<typename Element>(Element&& element) mutable {
    if constexpr (kBorrows<K>)
      return Keyed{std::invoke(keyOf, std::as_const(element)), std::as_const(element)};
    else
      return Keyed{K(std::invoke(keyOf, std::as_const(element))), std::forward<Element>(element)};
  };
  return Rdd<Keyed>{
      input.mapped(site, mapping<T, Keyed, returnsFleeting<F, T, K>()>(copiesOf(std::move(pairUp))))};
}

template <std::size_t Index, typename T>
auto halvesOf(const Handle& input, const CallSite& site) {
  using Half = std::remove_const_t<std::tuple_element_t<Index, T>>;
  return Rdd<Half>{input.mapped(site, mapping<T, Half>(copiesOf([](auto&& pair) -> Half {
                                  return std::get<Index>(std::forward<decltype(pair)>(pair));
                                })))};
}

/// Transformations of one element at a time. All are lazy, and none shuffles.
///
/// A function may return views into its argument or into what it captures, but not into its own locals.
template <typename T>
class ElementOps : public Operators<ElementOps<T>, T> {
 public:
  /// Replaces each element with what `function` returns for it.
  ///
  ///     auto lengths = lines.map([](std::string_view line) { return line.size(); });
  template <typename F>
  [[nodiscard]] auto map(F function, Where where = Where::current()) const {
    if constexpr (checkMapper<F, T>()) {
      using U = ResultOf<F, const T&>;
      return Rdd<U>{this->source().mapped(
          {"map", where}, mapping<T, U, returnsFleeting<F, T, U>()>(copiesOf(std::move(function))))};
    }
  }

  /// Keeps the elements for which `predicate` returns true, and the partitioner.
  template <typename F>
  [[nodiscard]] auto filter(F predicate, Where where = Where::current()) const {
    if constexpr (checkPredicate<F, T>()) {
      auto keep = [predicate = std::move(predicate)](const T& element) mutable {
        return static_cast<bool>(std::invoke(predicate, element));
      };
      return Rdd<T>{
          this->source().mapped({"filter", where}, filtering<T>(copiesOf(std::move(keep))), Keys::kept)};
    }
  }

  /// Replaces each element with the items of the range or `std::optional` that `function` returns for it.
  ///
  ///     auto words = lines.flatMap([](std::string_view line) { return tindra::words(line); });
  template <typename F>
  [[nodiscard]] auto flatMap(F function, Where where = Where::current()) const {
    return flatMapAs(std::move(function), {"flatMap", where});
  }

  /// Maps and filters at once: keeps the values of the optionals that `function` returns.
  template <typename F>
    requires(!std::same_as<F, Where>)
  [[nodiscard]] auto collect(F function, Where where = Where::current()) const {
    return flatMapAs(std::move(function), {"collect", where});
  }

  /// Makes the pair `(keyOf(element), element)` of each element.
  template <typename F>
  [[nodiscard]] auto keyBy(F keyOf, Where where = Where::current()) const {
    if constexpr (checkMapper<F, T>()) return keyedBy<T>(this->source(), std::move(keyOf), {"keyBy", where});
  }

  /// The first of each pair.
  [[nodiscard]] auto keys(Where where = Where::current()) const {
    if constexpr (checkPair<T>()) return halvesOf<0, T>(this->source(), {"keys", where});
  }

  /// The second of each pair.
  [[nodiscard]] auto values(Where where = Where::current()) const {
    if constexpr (checkPair<T>()) return halvesOf<1, T>(this->source(), {"values", where});
  }

  /// As `map` on the value of each pair. Keeps the keys, and so the partitioner.
  template <typename F>
  [[nodiscard]] auto mapValues(F function, Where where = Where::current()) const {
    if constexpr (checkPair<T>() && checkMapper<F, ValueOf<T>>()) {
      using U = ResultOf<F, const ValueOf<T>&>;
      using Pair = std::pair<KeyOf<T>, U>;
      auto onValue = [function = std::move(function)]<typename Element>(Element&& pair) mutable {
        // NOLINTBEGIN(bugprone-use-after-move): each half is forwarded once
        U value = call(function, std::get<1>(std::forward<Element>(pair)));
        return Pair{std::get<0>(std::forward<Element>(pair)), std::move(value)};
        // NOLINTEND(bugprone-use-after-move)
      };
      return Rdd<Pair>{this->source().mapped(
          {"mapValues", where},
          mapping<T, Pair, returnsFleeting<F, ValueOf<T>, U>()>(copiesOf(std::move(onValue))), Keys::kept)};
    }
  }

  /// As `flatMap` on the value of each pair, with its key beside each item. Keeps the partitioner.
  template <typename F>
  [[nodiscard]] auto flatMapValues(F function, Where where = Where::current()) const {
    if constexpr (checkPair<T>() && checkFlatMapper<F, ValueOf<T>>()) {
      using Many = ResultOf<F, const ValueOf<T>&>;
      using Pair = std::pair<KeyOf<T>, ItemOf<Many>>;
      const auto emitFor = [](F& copy, const T& pair, BatchWriter<Pair>& writer) {
        constexpr bool kFleeting = kOwnsViewedBytes<Many> || returnsFleeting<F, ValueOf<T>, ItemOf<Many>>();
        return emitItems<kFleeting>(call(copy, pair.second), writer, [&](auto&& item) {
          return Pair{pair.first, std::forward<decltype(item)>(item)};
        });
      };
      return Rdd<Pair>{this->source().mapped(
          {"flatMapValues", where}, expanding<T, Pair>(copiesOf(std::move(function)), emitFor), Keys::kept)};
    }
  }

 private:
  template <typename F>
  auto flatMapAs(F function, const CallSite& site) const {
    if constexpr (checkFlatMapper<F, T>()) {
      using Many = ResultOf<F, const T&>;
      using U = ItemOf<Many>;
      const auto emitFor = [](F& copy, auto&& element, BatchWriter<U>& writer) {
        return emitItems < kOwnsViewedBytes<Many> ||
               returnsFleeting<F, T, U>() > (call(copy, std::forward<decltype(element)>(element)), writer);
      };
      return Rdd<U>{this->source().mapped(site, expanding<T, U>(copiesOf(std::move(function)), emitFor))};
    }
  }
};

}  // namespace tindra::detail
