#pragma once

#include <algorithm>
#include <cmath>
#include <compare>

#include "tindra/serial/fields.hpp"

namespace tindra::detail {

/// A class whose author has said how it is ordered. Standard types do not count: theirs break on NaN.
template <typename T>
concept SelfOrdered =
    kHasShape<T, Shape::aggregate, Shape::described, Shape::opaque> && requires(const T& value) {
      { value < value } -> std::convertible_to<bool>;
    };

/// The order of values: a class's own `<`, else field by field. Text goes by bytes, an empty optional comes
/// first, -0.0 ties with 0.0 as it does in a key, and NaN comes last.
template <typename T>
std::weak_ordering compareValues(const T& left, const T& right) {
  if constexpr (std::is_floating_point_v<T>) {
    if (left < right) return std::weak_ordering::less;
    if (right < left) return std::weak_ordering::greater;
    return std::isnan(left) <=> std::isnan(right);
  } else if constexpr (kHasShape<T, Shape::number, Shape::text>) {
    return left <=> right;
  } else if constexpr (SelfOrdered<T>) {
    if (left < right) return std::weak_ordering::less;
    return right < left ? std::weak_ordering::greater : std::weak_ordering::equivalent;
  } else if constexpr (Record<T>) {
    std::weak_ordering order = std::weak_ordering::equivalent;
    std::apply(
        [&](const auto&... ours) {
          std::apply(
              [&](const auto&... theirs) {
                static_cast<void>((std::is_eq(order = compareValues(ours, theirs)) && ...));
              },
              fieldsOf(right));
        },
        fieldsOf(left));
    return order;
  } else if constexpr (kHasShape<T, Shape::optional>) {
    if (left && right) return compareValues(*left, *right);
    return left.has_value() <=> right.has_value();
  } else if constexpr (kHasShape<T, Shape::variant>) {
    if (left.index() != right.index()) return left.index() <=> right.index();
    return std::visit(
        []<typename A, typename B>(const A& ours, const B& theirs) {
          if constexpr (std::same_as<A, B>)
            return compareValues(ours, theirs);
          else
            return std::weak_ordering::equivalent;
        },
        left, right);
  } else {
    return std::lexicographical_compare_three_way(left.begin(), left.end(), right.begin(), right.end(),
                                                  compareValues<typename T::value_type>);
  }
}

/// `compareValues` as a less-than predicate.
struct NaturalOrder {
  template <typename T>
  bool operator()(const T& left, const T& right) const {
    if constexpr (std::is_integral_v<T> || SelfOrdered<T>)
      return left < right;
    else
      return std::is_lt(compareValues(left, right));
  }
};

}  // namespace tindra::detail
