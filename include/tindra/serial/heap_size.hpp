#pragma once

#include "tindra/serial/fields.hpp"

namespace tindra::detail {

/// Whether `heapSizeOf` may look inside structs, which narrow operators must not ask of their elements.
enum class Reflection { off, on };

/// What a type that is not looked into is taken to own. High, so that batches of such values stay short.
inline constexpr std::size_t kAssumedHeapSize = 4096;

/// The allocator's header and rounding.
inline constexpr std::size_t kAllocationOverhead = 16;

template <Reflection Mode, typename T>
consteval bool canSeeFields() {
  if constexpr (Mode == Reflection::on)
    return hasKnownFields<T>();
  else
    return false;
}

/// The heap memory that `value` owns, beyond `sizeof(T)`. A group's bytes are counted where they are stored.
template <Reflection Mode = Reflection::on, typename T>
std::size_t heapSizeOf(const T& value) {
  const auto sum = [](const auto&... parts) { return (heapSizeOf<Mode>(parts) + ... + std::size_t{0}); };
  if constexpr (std::is_trivially_destructible_v<T> || kIsA<T, Group>) {
    return 0;
  } else if constexpr (std::same_as<T, std::string>) {
    return value.capacity() > std::string{}.capacity() ? value.capacity() + kAllocationOverhead : 0;
  } else if constexpr (kHasShape<T, Shape::tuple>) {
    return std::apply(sum, value);
  } else if constexpr (Record<T> && canSeeFields<Mode, T>()) {
    return std::apply(sum, fieldsOf(value));
  } else if constexpr (kHasShape<T, Shape::optional>) {
    return value ? sum(*value) : 0;
  } else if constexpr (kHasShape<T, Shape::variant>) {
    return std::visit(sum, value);
  } else if constexpr (Sequence<T>) {
    using Element = typename T::value_type;
    std::size_t size = 0;
    if constexpr (requires { value.capacity(); }) {
      size = value.capacity() == 0 ? 0 : value.capacity() * sizeof(Element) + kAllocationOverhead;
    } else if constexpr (!kIsArray<T>) {
      constexpr std::size_t kLinks =
          std::ranges::random_access_range<T> ? 0 : 4 * sizeof(void*) + kAllocationOverhead;
      size = value.size() * (sizeof(Element) + kLinks);
    }
    if constexpr (!std::is_trivially_destructible_v<Element>) {
      for (const Element& element : value) size += sum(element);
    }
    return size;
  } else {
    return Mode == Reflection::off ? kAssumedHeapSize : sizeof(T);
  }
}

}  // namespace tindra::detail
