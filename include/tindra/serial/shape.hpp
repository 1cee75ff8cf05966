#pragma once

// Sorts types into the few shapes that the rest of this folder handles. Nothing here instantiates
// Boost.PFR, which fails hard on some structs, so all of it is safe to ask about any type.

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "tindra/serial/value_traits.hpp"

namespace tindra {

template <typename V>
class Group;

namespace detail {

template <typename T, template <typename...> typename Template>
inline constexpr bool kIsA = false;
template <template <typename...> typename Template, typename... Args>
inline constexpr bool kIsA<Template<Args...>, Template> = true;

template <typename T>
inline constexpr bool kIsArray = false;
template <typename T, std::size_t N>
inline constexpr bool kIsArray<std::array<T, N>> = true;

template <typename T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <typename T>
concept Text = std::same_as<T, std::string> || std::same_as<T, std::string_view>;
template <typename T>
concept Described = requires(const T& value) { ValueTraits<T>::fields(value); };

/// A container in the manner of the standard library's: vector, deque, list, sets, maps.
template <typename T>
concept Container = requires(T& container, typename T::value_type element) {
  typename T::allocator_type;
  container.size();
  container.insert(container.end(), std::move(element));
};

enum class Shape {
  number,
  text,
  optional,
  variant,
  array,
  container,
  group,
  tuple,      ///< std::pair or std::tuple
  described,  ///< has ValueTraits
  aggregate,
  reference,  ///< a pointer, span or other view of memory that belongs to someone else
  opaque,     ///< any other class; it is taken to own what it holds
};

template <typename T>
consteval Shape shapeOf() {
  if constexpr (Described<T>)
    return Shape::described;
  else if constexpr (Number<T>)
    return Shape::number;
  else if constexpr (Text<T>)
    return Shape::text;
  else if constexpr (kIsA<T, std::pair> || kIsA<T, std::tuple>)
    return Shape::tuple;
  else if constexpr (kIsA<T, std::optional>)
    return Shape::optional;
  else if constexpr (kIsA<T, std::variant>)
    return Shape::variant;
  else if constexpr (kIsA<T, Group>)
    return Shape::group;
  else if constexpr (kIsArray<T>)
    return Shape::array;
  else if constexpr (Container<T>)
    return Shape::container;
  else if constexpr (std::is_pointer_v<T> || std::is_reference_v<T> || kIsA<T, std::reference_wrapper> ||
                     std::ranges::view<T>)
    return Shape::reference;
  else if constexpr (std::is_aggregate_v<T>)
    return Shape::aggregate;
  else
    return Shape::opaque;
}

template <typename T, Shape... Shapes>
inline constexpr bool kHasShape = ((shapeOf<T>() == Shapes) || ...);

/// A type with a fixed list of fields.
template <typename T>
concept Record = kHasShape<T, Shape::tuple, Shape::described, Shape::aggregate>;

/// A type with a run of elements of one type.
template <typename T>
concept Sequence = kHasShape<T, Shape::array, Shape::container>;

template <typename T>
struct Assignable {
  using Type = T;
};
template <typename K, typename V>
struct Assignable<std::pair<const K, V>> {
  using Type = std::pair<K, V>;
};

/// The element of a container, optional or group. A map's is a pair whose key is not const.
template <typename T>
using ElementOf = typename Assignable<std::remove_cv_t<typename T::value_type>>::Type;

template <typename... Types>
struct TypeList {};

template <template <typename...> typename Template, typename... Args>
TypeList<std::remove_const_t<Args>...> argumentsOf(const Template<Args...>*);
template <template <typename...> typename Template, typename... Args>
TypeList<std::remove_cvref_t<Args>...> decayedArgumentsOf(const Template<Args...>*);

/// The types directly inside a `T` that is not an aggregate.
template <typename T>
consteval auto visiblePartsOf() {
  if constexpr (kHasShape<T, Shape::described>) {
    using Fields = std::remove_cvref_t<decltype(ValueTraits<T>::fields(std::declval<const T&>()))>;
    return decltype(decayedArgumentsOf(static_cast<Fields*>(nullptr))){};
  } else if constexpr (kHasShape<T, Shape::tuple, Shape::variant>) {
    return decltype(argumentsOf(static_cast<T*>(nullptr))){};
  } else if constexpr (Sequence<T> || kHasShape<T, Shape::optional>) {
    return TypeList<ElementOf<T>>{};
  } else {
    return TypeList<>{};
  }
}

// An aggregate's members are found by asking which brace initialisers it accepts. The conversions never run,
// but Clang instantiates a member's constexpr constructor with them, and then needs their bodies.

template <typename Aggregate, std::size_t>
struct AnyMember {
  template <typename Member>
    requires(!std::same_as<Member, Aggregate>)
  operator Member() const&& {
    __builtin_unreachable();
  }
};

template <typename T, std::size_t... Index>
consteval bool acceptsMembers(std::index_sequence<Index...>) {
  return requires { T{AnyMember<T, Index>{}...}; };
}

/// Boost.PFR reflects no more than this.
inline constexpr std::size_t kMostMembers = 100;

/// The most initialisers that `T` accepts. Members without a default make the shorter lists fail too.
template <typename T, std::size_t Count = 1, std::size_t Accepted = 0>
consteval std::size_t memberCount() {
  if constexpr (std::is_empty_v<T> || Count > kMostMembers)
    return Accepted;
  else if constexpr (acceptsMembers<T>(std::make_index_sequence<Count>{}))
    return memberCount<T, Count + 1, Count>();
  else if constexpr (Accepted == 0)
    return memberCount<T, Count + 1, 0>();
  else
    return Accepted;
}

template <typename Test, typename T, typename... Enclosing>
consteval bool holds();

/// Initialises any member except one that holds what `Test` looks for.
template <typename Test, std::size_t, typename... Enclosing>
struct OtherMember {
  template <typename Member>
    requires(!holds<Test, Member, Enclosing...>())
  operator Member() const&& {
    __builtin_unreachable();
  }

  // Deleted, not absent: else brace elision would carry on inside a nested struct. Not const: else a
  // variant's own constructor would win, and take one of its other alternatives.
  template <typename Member>
    requires(holds<Test, Member, Enclosing...>())
  operator Member() && = delete;
};

template <typename Test, typename T, typename... Enclosing, std::size_t... Index>
consteval bool anyMemberHolds(std::index_sequence<Index...>) {
  return sizeof...(Index) > 0 && !requires { T{OtherMember<Test, Index, T, Enclosing...>{}...}; };
}

template <typename Test, typename... Enclosing, typename... Parts>
consteval bool anyPartHolds(TypeList<Parts...>) {
  return (holds<Test, Parts, Enclosing...>() || ...);
}

/// Whether `T`, or anything inside it, satisfies `Test::kMatches`. `Enclosing` ends recursive types.
template <typename Test, typename T, typename... Enclosing>
consteval bool holds() {
  if constexpr ((std::same_as<T, Enclosing> || ...))
    return false;
  else if constexpr (Test::template kMatches<T>)
    return true;
  else if constexpr (kHasShape<T, Shape::aggregate>)
    return anyMemberHolds<Test, T, Enclosing...>(std::make_index_sequence<memberCount<T>()>{});
  else
    return anyPartHolds<Test, T, Enclosing...>(visiblePartsOf<T>());
}

struct IsView {
  template <typename T>
  static constexpr bool kMatches = std::same_as<T, std::string_view> || kHasShape<T, Shape::reference>;
};

struct IsGroup {
  template <typename T>
  static constexpr bool kMatches = kIsA<T, Group>;
};

/// Whether a `T` points into memory that it does not keep alive.
template <typename T>
inline constexpr bool kBorrows = holds<IsView, T>();

template <typename T>
inline constexpr bool kHoldsGroup = holds<IsGroup, T>();

/// Whether copying a `T` is as cheap as moving it.
template <typename T>
inline constexpr bool kIsLight =
    std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>;

}  // namespace detail
}  // namespace tindra
