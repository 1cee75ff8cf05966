#pragma once

// Takes records apart and puts them together, and checks at compile time that a type can be stored.

#include <boost/pfr/core.hpp>

#include "tindra/serial/shape.hpp"

namespace tindra::detail {

/// The fields of a record, as something that `std::apply` and `std::get` accept.
template <Record T>
constexpr decltype(auto) fieldsOf(const T& value) {
  if constexpr (kHasShape<T, Shape::tuple>)
    return value;
  else if constexpr (kHasShape<T, Shape::described>)
    return ValueTraits<T>::fields(value);
  else
    return boost::pfr::structure_tie(value);
}

template <Record T, typename... Fields>
constexpr T fromFields(Fields&&... fields) {
  if constexpr (requires { ValueTraits<T>::make(std::forward<Fields>(fields)...); }) {
    return ValueTraits<T>::make(std::forward<Fields>(fields)...);
  } else {
    return T{std::forward<Fields>(fields)...};
  }
}

/// The types directly inside a `T`.
template <typename T>
consteval auto partsOf() {
  if constexpr (kHasShape<T, Shape::aggregate>) {
    using Fields = decltype(boost::pfr::structure_tie(std::declval<const T&>()));
    return decltype(decayedArgumentsOf(static_cast<Fields*>(nullptr))){};
  } else if constexpr (kHasShape<T, Shape::group>) {
    return TypeList<ElementOf<T>>{};
  } else {
    return visiblePartsOf<T>();
  }
}

template <typename Derived>
struct AnyBase {
  template <typename Base>
    requires(std::is_base_of_v<Base, Derived> && !std::same_as<Base, Derived>)
  operator Base() const&& {
    __builtin_unreachable();
  }
};

/// Whether Boost.PFR can take the aggregate `T` apart. It cannot if there is a base class or a C array.
template <typename T, std::size_t... Index>
consteval bool isReflectable(std::index_sequence<0, Index...>) {
  constexpr bool kHasBase = requires { T{AnyBase<T>{}, AnyMember<T, Index>{}...}; };
  // Parentheses, unlike braces, do not reach into an array.
  return !kHasBase && !std::is_union_v<T> &&
         std::is_constructible_v<T, AnyMember<T, 0>, AnyMember<T, Index>...>;
}
template <typename T>
consteval bool isReflectable(std::index_sequence<>) {
  return std::is_empty_v<T>;
}

template <typename T>
consteval bool hasKnownFields() {
  if constexpr (kHasShape<T, Shape::aggregate>)
    return isReflectable<T>(std::make_index_sequence<memberCount<T>()>{});
  else
    return !kHasShape<T, Shape::opaque, Shape::reference>;
}

enum class Role { value, key };

template <Role Use, typename T, typename... Enclosing>
consteval bool checkStorable();

template <Role Use, typename... Enclosing, typename... Parts>
consteval bool checkStorableParts(TypeList<Parts...>) {
  return (checkStorable<Use, Parts, Enclosing...>() && ...);
}

/// Fails the build, saying what to change, unless `T` has bytes, a size and, for a key, a hash.
/// Callers branch on the result with `if constexpr`, so that this is the only error.
template <Role Use, typename T, typename... Enclosing>
consteval bool checkStorable() {
  constexpr bool kPointsElsewhere = kHasShape<T, Shape::reference>;
  constexpr bool kHasNoOrder = requires { typename T::hasher; };
  constexpr bool kBadKey = Use == Role::key && (kHasNoOrder || kIsA<T, Group>);
  static_assert(!kPointsElsewhere,
                "Tindra cannot store a pointer, span or range view, since it could dangle. Hold the data by "
                "value: std::string_view or std::string for text, std::vector for a run of values.");
  static_assert(kPointsElsewhere || hasKnownFields<T>(),
                "Tindra cannot see the fields of this type, so it cannot store, hash or compare it. Make it "
                "a plain struct (no base class, no C array), or specialise tindra::ValueTraits for it.");
  static_assert(
      !kBadKey,
      "A key cannot hold an unordered container or a Group. Use std::set, std::map or std::vector.");
  if constexpr (!hasKnownFields<T>() || kBadKey)
    return false;
  else if constexpr ((std::same_as<T, Enclosing> || ...))
    return true;
  else
    return checkStorableParts<Use, T, Enclosing...>(partsOf<T>());
}

template <typename T>
inline constexpr bool kCheckValue = checkStorable<Role::value, T>();
template <typename T>
inline constexpr bool kCheckKey = checkStorable<Role::key, T>();

}  // namespace tindra::detail
