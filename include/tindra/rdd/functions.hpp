#pragma once

// What operators ask of users' functions, and how they call them. Each check fails the build with one
// message. Callers branch on its result with `if constexpr`, so that this is the first error.

#include <concepts>
#include <functional>
#include <ranges>
#include <utility>

#include "tindra/serial/order.hpp"
#include "tindra/serial/ownership.hpp"

namespace tindra::detail {

template <typename F, typename... Args>
using ResultOf = std::decay_t<std::invoke_result_t<F&, Args...>>;

template <typename F>
consteval bool checkCopyable() {
  static_assert(std::copy_constructible<F>,
                "The function must be copyable, because each task gets a copy of its own. Capture a "
                "std::shared_ptr or a tindra::Broadcast in place of a move-only value.");
  return std::copy_constructible<F>;
}

template <typename F, typename T>
consteval bool checkCallable() {
  static_assert(std::invocable<F&, const T&>,
                "The function must take one element (for mapValues, one value) as `const T&`, `T` or `auto`, "
                "where T is shown above. Lines of a text file are std::string_view.");
  return checkCopyable<F>() && std::invocable<F&, const T&>;
}

template <typename F, typename T>
consteval bool checkMapper() {
  if constexpr (checkCallable<F, T>()) {
    static_assert(!std::is_void_v<ResultOf<F, const T&>>,
                  "The function must return a value. For side effects alone, use foreach.");
    return !std::is_void_v<ResultOf<F, const T&>>;
  } else {
    return false;
  }
}

template <typename F, typename T>
consteval bool checkPredicate() {
  if constexpr (checkCallable<F, T>()) {
    static_assert(std::constructible_from<bool, ResultOf<F, const T&>>, "The function must return bool.");
    return std::constructible_from<bool, ResultOf<F, const T&>>;
  } else {
    return false;
  }
}

template <typename Many>
consteval bool checkMany() {
  constexpr bool kIsMany = std::ranges::input_range<Many> || kIsA<Many, std::optional>;
  static_assert(
      kIsMany,
      "The function must return a range, such as a std::vector or tindra::split(...), or a std::optional.");
  return kIsMany;
}

template <typename F, typename T>
consteval bool checkFlatMapper() {
  if constexpr (checkCallable<F, T>())
    return checkMany<ResultOf<F, const T&>>();
  else
    return false;
}

template <typename T, typename... Enclosing>
consteval bool hasNaturalOrder() {
  if constexpr (SelfOrdered<T> || (std::same_as<T, Enclosing> || ...))
    return true;
  else if constexpr (!hasKnownFields<T>())
    return false;
  else
    return []<typename... Parts>(TypeList<Parts...>) {
      return (hasNaturalOrder<Parts, T, Enclosing...>() && ...);
    }(partsOf<T>());
}

template <typename Less, typename T>
consteval bool checkOrder() {
  if constexpr (std::same_as<Less, NaturalOrder>) {
    static_assert(hasNaturalOrder<T>(),
                  "This type has no order that Tindra can see. Give it an operator<, or pass a comparison.");
    return hasNaturalOrder<T>();
  }
  static_assert(std::predicate<const Less&, const T&, const T&>,
                "The order must take two values as `const T&` and return whether the first comes first.");
  return checkCopyable<Less>() && std::predicate<const Less&, const T&, const T&>;
}

/// Calls `function`, moving `argument` in if it may be moved and the function takes that.
template <typename F, typename Argument>
decltype(auto) call(F& function, Argument&& argument) {
  if constexpr (std::is_rvalue_reference_v<Argument&&> && std::invocable<F&, Argument>)
    return std::invoke(function, std::forward<Argument>(argument));
  else
    return std::invoke(function, std::as_const(argument));
}

/// Whether `F`, generic or not, visibly takes its `T` by value.
template <typename F, typename T, typename Returned = std::invoke_result_t<F&, const T&>>
concept TakesByValue = std::same_as<F, Returned (*)(T)> || requires {
  static_cast<Returned (F::*)(T) const>(&F::operator());
} || requires { static_cast<Returned (F::*)(T)>(&F::operator()); };

/// Whether the views in what `F` returns may point into state that its next call changes.
template <typename F, typename T, typename Result>
consteval bool returnsFleeting() {
  if constexpr (kBorrows<Result> && !std::is_trivially_destructible_v<T> && !kHoldsGroup<T> && !kBorrows<T>) {
    static_assert(
        !TakesByValue<F, T>,
        "The function returns views but takes its element by value, so they could point into a copy that is "
        "gone. Take it as `const auto&`, or a string as std::string_view.");
  }
  if constexpr (kBorrows<Result>)
    return kIsA<F, std::function> || !std::invocable<const F&, const T&>;
  else
    return false;
}

/// Whether a `State` can take the value of a `Result` without losing digits or dangling.
template <typename State, typename Result>
consteval bool takesWhole() {
  if constexpr (std::is_arithmetic_v<State> && std::is_arithmetic_v<Result>) {
    return sizeof(Result) <= std::max(sizeof(State), sizeof(int)) &&
           (std::is_floating_point_v<State> || std::is_integral_v<Result>);
  } else if constexpr (kHasShape<State, Shape::tuple, Shape::optional> &&
                       kHasShape<Result, Shape::tuple, Shape::optional> &&
                       std::convertible_to<Result, State>) {
    return []<typename... States, typename... Results>(TypeList<States...>, TypeList<Results...>) {
      if constexpr (sizeof...(States) == sizeof...(Results) && shapeOf<State>() == shapeOf<Result>())
        return (takesWhole<States, Results>() && ...);
      else
        return !kBorrows<State>;
    }(visiblePartsOf<State>(), visiblePartsOf<Result>());
  } else {
    return kBorrows<State> ? std::same_as<State, Result> : std::convertible_to<Result, State>;
  }
}

template <typename F, typename State, typename T>
consteval bool isMerger() {
  if constexpr (std::invocable<F&, State, const T&>)
    return takesWhole<State, ResultOf<F, State, const T&>>();
  else if constexpr (!std::invocable<F&, State&, const T&>)
    return false;
  else
    return std::is_void_v<ResultOf<F, State&, const T&>> ||
           takesWhole<State, ResultOf<F, State&, const T&>>();
}

template <typename F, typename State, typename T>
consteval bool checkMerger() {
  static_assert(
      isMerger<F, State, T>(),
      "The function must take (State, const T&) and return a State, or take (State&, const T&) and "
      "change it in place; both types are shown above. A wider number does not fit a narrower State: "
      "write a zero as 0L or 0.0. To build text, map string_views to std::string first.");
  return checkCopyable<F>() && isMerger<F, State, T>();
}

/// Merges `value` into `state`, with a function that passed `checkMerger`.
template <typename F, typename State, typename T>
void mergeInto(F& merge, State& state, const T& value) {
  // The result may refer to the state itself, so it becomes a value before it is assigned.
  if constexpr (std::invocable<F&, State, const T&>) {
    state = static_cast<State>(std::invoke(merge, std::move(state), value));
  } else if constexpr (std::is_void_v<ResultOf<F, State&, const T&>>) {
    std::invoke(merge, state, value);
  } else if constexpr (std::same_as<std::invoke_result_t<F&, State&, const T&>, State&>) {
    if (State& result = std::invoke(merge, state, value); &result != &state) state = result;
  } else {
    state = static_cast<State>(std::invoke(merge, state, value));
  }
}

/// What `KeyOf` and `ValueOf` give for an element that is no pair, so that declarations stay valid.
struct NotAPair {};

template <typename T>
struct PairParts {
  using Key = NotAPair;
  using Value = NotAPair;
};
template <typename K, typename V>
struct PairParts<std::pair<K, V>> {
  using Key = std::remove_const_t<K>;
  using Value = std::remove_const_t<V>;
};

template <typename T>
using KeyOf = typename PairParts<T>::Key;
template <typename T>
using ValueOf = typename PairParts<T>::Value;

template <typename T>
consteval bool checkPair() {
  static_assert(kIsA<T, std::pair>,
                "This operator needs elements that are std::pair<Key, Value>. Use keyBy or map first.");
  return kIsA<T, std::pair>;
}

/// Whether pairs of type `T` can be shuffled by key.
template <typename T>
consteval bool checkKeyed() {
  if constexpr (checkPair<T>())
    return kCheckKey<KeyOf<T>> && kCheckValue<ValueOf<T>>;
  else
    return false;
}

template <typename T, typename... Others>
consteval bool checkSameKeys() {
  if constexpr ((checkKeyed<T>() && ... && checkKeyed<Others>())) {
    constexpr bool kSame = (std::same_as<KeyOf<T>, KeyOf<Others>> && ...);
    static_assert(kSame,
                  "All inputs must have the same key type. Map one of them, for example from int to long or "
                  "from std::string_view to std::string.");
    return kSame;
  } else {
    return false;
  }
}

}  // namespace tindra::detail
