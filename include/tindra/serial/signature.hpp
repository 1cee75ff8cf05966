#pragma once

#include <string>

#include "tindra/serial/bytes.hpp"

namespace tindra::detail {

/// Describes the bytes of a `T`, for example `(text,[i64])`. Types with one signature read each other's
/// bytes. Object files store it, so the spelling cannot change.
template <typename T, typename... Enclosing>
std::string signatureOf() {
  // Generic, so that it is not instantiated where a recursive type ends.
  const auto joined = []<typename... Parts>(TypeList<Parts...>, [[maybe_unused]] char separator) {
    std::string list;
    (((list += signatureOf<Parts, T, Enclosing...>()) += separator), ...);
    if (!list.empty()) list.pop_back();
    return list;
  };
  const auto enclose = [](std::string text, const std::string& middle, const std::string& end) {
    return text.append(middle).append(end);
  };
  if constexpr ((std::same_as<T, Enclosing> || ...)) {
    std::size_t levelsUp = 0;
    static_cast<void>(((++levelsUp, std::same_as<T, Enclosing>) || ...));
    return enclose("^", std::to_string(levelsUp), "");
  } else if constexpr (std::is_enum_v<T>) {
    return signatureOf<std::underlying_type_t<T>>();
  } else if constexpr (std::same_as<T, bool>) {
    return "bool";
  } else if constexpr (std::same_as<T, char>) {
    return "char";
  } else if constexpr (kHasShape<T, Shape::number>) {
    return enclose(std::is_floating_point_v<T> ? "f"
                   : std::is_signed_v<T>       ? "i"
                                               : "u",
                   std::to_string(8 * kNumberSize<T>), "");
  } else if constexpr (kHasShape<T, Shape::text>) {
    return "text";
  } else if constexpr (Record<T>) {
    return enclose("(", joined(partsOf<T>(), ','), ")");
  } else if constexpr (kHasShape<T, Shape::variant>) {
    return enclose("<", joined(partsOf<T>(), '|'), ">");
  } else if constexpr (kHasShape<T, Shape::optional>) {
    return enclose("", joined(partsOf<T>(), ','), "?");
  } else if constexpr (kIsArray<T>) {
    return enclose("[", joined(partsOf<T>(), ','), enclose(";", std::to_string(std::tuple_size_v<T>), "]"));
  } else if constexpr (kHasShape<T, Shape::group>) {
    return enclose("{", joined(partsOf<T>(), ','), "}");
  } else {
    return enclose("[", joined(partsOf<T>(), ','), "]");
  }
}

}  // namespace tindra::detail
