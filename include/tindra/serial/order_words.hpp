#pragma once

// Spells a key as a sequence of 64-bit words that compare as the key does, so that sorts can go by radix.

#include <bit>
#include <cstdint>
#include <cstring>

#include "tindra/serial/bytes.hpp"
#include "tindra/serial/order.hpp"

namespace tindra::detail {

template <typename T>
struct Viewing {
  using Type = T;
};

/// A type with the bytes and the order of `T` that decodes without allocating, as far as there is one.
template <typename T>
using ViewOf = typename Viewing<T>::Type;

template <>
struct Viewing<std::string> {
  using Type = std::string_view;
};
template <typename T>
struct Viewing<std::optional<T>> {
  using Type = std::optional<ViewOf<T>>;
};
template <typename... Fields>
std::tuple<ViewOf<Fields>...> viewOfFields(TypeList<Fields...>);
template <Record T>
  requires(!SelfOrdered<T> && !Flat<T>)
struct Viewing<T> {
  using Type = decltype(viewOfFields(partsOf<T>()));
};

/// The outcome of looking for a word. Keys that agree in all words before it get the same state.
struct OrderWord {
  enum class State {
    found,
    ended,   ///< The key has no more words, so such keys are equal.
    opaque,  ///< What remains of the key can only be compared.
  };
  State state;
  std::uint64_t word = 0;
};

template <typename T>
concept OneWord = kHasShape<T, Shape::number> && sizeof(T) <= sizeof(std::uint64_t);

template <OneWord T>
std::uint64_t wordOfNumber(T number) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63U;
  if constexpr (std::is_enum_v<T>) {
    return wordOfNumber(static_cast<std::underlying_type_t<T>>(number));
  } else if constexpr (std::is_floating_point_v<T>) {
    const auto bits = std::bit_cast<std::uint64_t>(canonical(static_cast<double>(number)));
    return (bits & kSign) != 0 ? ~bits : bits | kSign;
  } else if constexpr (std::is_signed_v<T>) {
    return static_cast<std::uint64_t>(std::int64_t{number}) ^ kSign;
  } else {
    return number;
  }
}

inline constexpr std::size_t kTextBytesPerWord = 7;

/// The first seven bytes, then their number, or 8 if there are more.
inline std::uint64_t wordOfText(std::string_view text) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t word = 0;
  if (text.size() > kTextBytesPerWord) {
    std::memcpy(&word, text.data(), sizeof word);
    return (__builtin_bswap64(word) & ~std::uint64_t{0xFF}) | sizeof word;
  }
  const auto at = [&]<typename Part>(std::size_t offset, Part part) {
    std::memcpy(&part, text.data() + offset, sizeof part);
    return std::uint64_t{part} << (8 * offset);
  };
  if (text.size() >= 4)
    word = at(0, std::uint32_t{}) | at(text.size() - 4, std::uint32_t{});
  else if (!text.empty())
    word = at(0, std::uint8_t{}) | at(text.size() / 2, std::uint8_t{}) | at(text.size() - 1, std::uint8_t{});
  return __builtin_bswap64(word) | text.size();
}

/// The word of `key` at `index`. If the key ends before that, `index` is reduced by its number of words.
template <typename T>
OrderWord findOrderWord(const T& key, std::size_t& index) {
  using enum OrderWord::State;
  if constexpr (OneWord<T>) {
    if (index == 0) return {found, wordOfNumber(key)};
    --index;
    return {ended};
  } else if constexpr (kHasShape<T, Shape::text>) {
    const std::string_view text = key;
    if (index == 0 || index * kTextBytesPerWord < text.size())
      return {found, wordOfText(text.substr(index * kTextBytesPerWord))};
    index -= std::max<std::size_t>(1, (text.size() + kTextBytesPerWord - 1) / kTextBytesPerWord);
    return {ended};
  } else if constexpr (Record<T> && !SelfOrdered<T>) {
    OrderWord result{ended};
    std::apply(
        [&](const auto&... fields) {
          static_cast<void>((((result = findOrderWord(fields, index)).state == ended) && ...));
        },
        fieldsOf(key));
    return result;
  } else if constexpr (kHasShape<T, Shape::optional>) {
    const OrderWord presence = findOrderWord(key.has_value(), index);
    return presence.state == ended && key ? findOrderWord(*key, index) : presence;
  } else {
    return {opaque};
  }
}

template <typename T>
OrderWord orderWordOf(const T& key, std::size_t index) {
  return findOrderWord(key, index);
}

}  // namespace tindra::detail
