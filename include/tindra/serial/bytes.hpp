#pragma once

// The bytes of a value: numbers as they lie in memory, lengths as base-128 varints, fields one after
// another without padding. Shuffle pages and groups hold values in this form.

#include <cstdint>
#include <cstring>
#include <limits>

#include "tindra/base/copy_bytes.hpp"
#include "tindra/serial/fields.hpp"
#include "tindra/serial/owner.hpp"

namespace tindra::detail {

/// x87's long double has six bytes of padding.
template <Number T>
inline constexpr std::size_t kNumberSize =
    std::is_floating_point_v<T> && std::numeric_limits<T>::digits == 64 ? 10 : sizeof(T);

inline constexpr std::size_t kVariableSize = std::numeric_limits<std::size_t>::max();

/// A value with nothing in it still takes a byte, so that a run of them has a length.
template <typename T>
concept Blank = (Record<T> && std::same_as<decltype(partsOf<T>()), TypeList<>>) ||
                (kIsArray<T> && std::tuple_size<T>::value == 0);

template <typename T>
consteval std::size_t fixedSizeOf() {
  if constexpr (Blank<T>) {
    return 1;
  } else if constexpr (kHasShape<T, Shape::number>) {
    return kNumberSize<T>;
  } else if constexpr (Record<T> || kHasShape<T, Shape::array>) {
    return []<typename... Parts>(TypeList<Parts...>) {
      if (((fixedSizeOf<Parts>() == kVariableSize) || ...)) return kVariableSize;
      const std::size_t size = (fixedSizeOf<Parts>() + ... + 0);
      if constexpr (kIsArray<T>)
        return size * std::tuple_size_v<T>;
      else
        return size;
    }(partsOf<T>());
  } else {
    return kVariableSize;
  }
}

template <typename T>
inline constexpr std::size_t kFixedSize = fixedSizeOf<T>();

/// A type whose every leaf is a number or an enum.
template <typename T>
concept Flat = (kFixedSize<T> != kVariableSize);

/// Whether the bytes of a `T` are those of the object, so that a run moves by one `memcpy`.
template <typename T>
consteval bool isItsOwnBytes() {
  if constexpr (kFixedSize<T> != sizeof(T) || Blank<T> || kIsA<T, std::tuple> || Described<T> ||
                std::same_as<T, bool>)
    return false;
  else
    return
        []<typename... Parts>(TypeList<Parts...>) { return (isItsOwnBytes<Parts>() && ...); }(partsOf<T>());
}

template <typename T>
concept ContiguousRun = Sequence<T> && std::ranges::contiguous_range<T> && isItsOwnBytes<ElementOf<T>>();

/// Makes equal floating-point keys identical: one zero and one NaN.
template <Number T>
constexpr T canonical(T number) {
  if constexpr (std::is_floating_point_v<T>) {
    if (number != number) return std::numeric_limits<T>::quiet_NaN();
    return number == 0 ? T{0} : number;
  } else {
    return number;
  }
}

/// An output of `encode` that only measures.
struct ByteCounter {
  static constexpr bool kCanonical = false;
  std::size_t size = 0;
  void write(const void*, std::size_t count) { size += count; }
};

/// An output of `encode` into memory known to be large enough. As a key, equal values give equal bytes.
template <Role Use>
struct ByteWriter {
  static constexpr bool kCanonical = Use == Role::key;
  std::byte* next;
  [[gnu::always_inline]] void write(const void* source, std::size_t count) {
    copyBytes(std::exchange(next, next + count), source, count);
  }
};

/// The input of `decode`, over bytes that `encode` wrote. Decoded views point into those bytes.
struct ByteReader {
  const std::byte* next = nullptr;
  const Owner* owner = nullptr;  ///< What a decoded `Group` holds on to.

  const std::byte* take(std::size_t count) { return std::exchange(next, next + count); }

  // Checks that a reader of untrusted bytes makes.
  static void expectElements(std::size_t) {}
  static void expectIndexBelow(std::size_t, std::size_t) {}
};

template <typename Out>
void encodeLength(std::size_t length, Out& out) {
  for (; length >= 0x80; length >>= 7U) {
    const auto part = static_cast<std::uint8_t>(length | 0x80U);
    out.write(&part, 1);
  }
  const auto last = static_cast<std::uint8_t>(length);
  out.write(&last, 1);
}

template <typename In>
std::size_t decodeLength(In& in) {
  std::size_t length = 0;
  for (unsigned shift = 0;; shift += 7) {
    const auto part = static_cast<std::size_t>(*in.take(1));
    length |= (part & 0x7FU) << (shift % 64);
    if (part < 0x80) [[likely]]
      return length;
  }
}

template <typename T, typename Out>
void encode(const T& value, Out& out) {
  if constexpr (Blank<T>) {
    encode(false, out);
  } else if constexpr (kHasShape<T, Shape::number>) {
    const T number = Out::kCanonical ? canonical(value) : value;
    out.write(&number, kNumberSize<T>);
  } else if constexpr (kHasShape<T, Shape::text>) {
    encodeLength(value.size(), out);
    out.write(value.data(), value.size());
  } else if constexpr (Record<T>) {
    std::apply([&](const auto&... fields) { (encode(fields, out), ...); }, fieldsOf(value));
  } else if constexpr (kHasShape<T, Shape::optional>) {
    encode(value.has_value(), out);
    if (value) encode(*value, out);
  } else if constexpr (kHasShape<T, Shape::variant>) {
    encodeLength(value.index(), out);
    std::visit([&](const auto& alternative) { encode(alternative, out); }, value);
  } else if constexpr (kHasShape<T, Shape::group>) {
    encodeLength(value.size(), out);
    encodeLength(value.bytes().size(), out);
    value.forEachPiece([&](auto piece) { out.write(piece.data(), piece.size()); });
  } else {
    if constexpr (!kIsArray<T>) encodeLength(value.size(), out);
    if constexpr (ContiguousRun<T> && !Out::kCanonical) {
      out.write(value.data(), value.size() * sizeof(ElementOf<T>));
    } else {
      for (const typename T::value_type& element : value) encode(element, out);
    }
  }
}

template <typename T>
std::size_t encodedSize(const T& value) {
  if constexpr (Flat<T>) {
    return kFixedSize<T>;
  } else {
    ByteCounter counter;
    encode(value, counter);
    return counter.size;
  }
}

/// Writes `value` at `target`, and returns the end of what it wrote.
template <Role Use = Role::value, typename T>
std::byte* encodeAt(std::byte* target, const T& value) {
  ByteWriter<Use> out{target};
  encode(value, out);
  return out.next;
}

template <typename T, typename In>
T decode(In& in);

template <typename T, typename In, typename... Fields>
T decodeRecord(In& in, TypeList<Fields...>) {
  // Braces fix the order of evaluation; function arguments have none.
  if constexpr (Described<T>) {
    return std::apply([](Fields&&... fields) { return fromFields<T>(std::move(fields)...); },
                      std::tuple<Fields...>{decode<Fields>(in)...});
  } else {
    return T{decode<Fields>(in)...};
  }
}

template <typename T, std::size_t Index = 0, typename In>
T decodeAlternative(In& in, std::size_t index) {
  if constexpr (Index + 1 < std::variant_size_v<T>) {
    if (index != Index) return decodeAlternative<T, Index + 1>(in, index);
  }
  return T{std::in_place_index<Index>, decode<std::variant_alternative_t<Index, T>>(in)};
}

template <typename T, typename In>
T decodeSequence(In& in) {
  using Element = ElementOf<T>;
  T result{};
  std::size_t count = result.size();
  if constexpr (!kIsArray<T>) {
    count = decodeLength(in);
    in.expectElements(count);
  }
  if constexpr (ContiguousRun<T> && std::is_default_constructible_v<Element>) {
    const std::byte* source = in.take(count * sizeof(Element));
    if constexpr (!kIsArray<T>) result.resize(count);
    if (count != 0) std::memcpy(static_cast<void*>(result.data()), source, count * sizeof(Element));
  } else if constexpr (kIsArray<T>) {
    for (Element& element : result) element = decode<Element>(in);
  } else {
    if constexpr (requires { result.reserve(count); }) result.reserve(count);
    for (; count > 0; --count) {
      if constexpr (requires { result.push_back(decode<Element>(in)); })
        result.push_back(decode<Element>(in));
      else
        result.insert(result.end(), decode<Element>(in));
    }
  }
  return result;
}

template <typename T, typename In>
T decode(In& in) {
  if constexpr (Blank<T>) {
    in.take(1);
    return T{};
  } else if constexpr (std::same_as<T, bool>) {
    return *in.take(1) != std::byte{0};
  } else if constexpr (kHasShape<T, Shape::number>) {
    T number{};
    std::memcpy(&number, in.take(kNumberSize<T>), kNumberSize<T>);
    return number;
  } else if constexpr (kHasShape<T, Shape::text>) {
    const std::size_t size = decodeLength(in);
    return T(reinterpret_cast<const char*>(in.take(size)), size);
  } else if constexpr (Record<T>) {
    return decodeRecord<T>(in, partsOf<T>());
  } else if constexpr (kHasShape<T, Shape::optional>) {
    return decode<bool>(in) ? T{std::in_place, decode<ElementOf<T>>(in)} : T{};
  } else if constexpr (kHasShape<T, Shape::variant>) {
    const std::size_t index = decodeLength(in);
    in.expectIndexBelow(index, std::variant_size_v<T>);
    return decodeAlternative<T>(in, index);
  } else if constexpr (kHasShape<T, Shape::group>) {
    const std::size_t count = decodeLength(in);
    const std::size_t size = decodeLength(in);
    if constexpr (!std::same_as<In, ByteReader>) {
      // A group reads its bytes unchecked.
      In ahead = in;
      for (std::size_t left = count; left > 0; --left) decode<ElementOf<T>>(ahead);
      in.expectIndexBelow(static_cast<std::size_t>(ahead.next - in.next) ^ size, 1);
    }
    return T{*in.owner, {in.take(size), size}, count};
  } else {
    return decodeSequence<T>(in);
  }
}

/// Moves past a `T` without building it.
template <typename T, typename In>
void skip(In& in) {
  if constexpr (Flat<T>) {
    in.take(kFixedSize<T>);
  } else if constexpr (kHasShape<T, Shape::text>) {
    in.take(decodeLength(in));
  } else if constexpr (Record<T>) {
    [&]<typename... Fields>(TypeList<Fields...>) { (skip<Fields>(in), ...); }(partsOf<T>());
  } else if constexpr (kHasShape<T, Shape::optional>) {
    if (decode<bool>(in)) skip<ElementOf<T>>(in);
  } else if constexpr (kHasShape<T, Shape::variant>) {
    [&]<typename... Choices>(TypeList<Choices...>, std::size_t index) {
      ((index-- == 0 ? skip<Choices>(in) : void()), ...);
    }(partsOf<T>(), decodeLength(in));
  } else if constexpr (kHasShape<T, Shape::group>) {
    decodeLength(in);
    in.take(decodeLength(in));
  } else if constexpr (kIsArray<T>) {
    for (std::size_t i = 0; i < std::tuple_size_v<T>; ++i) skip<ElementOf<T>>(in);
  } else if constexpr (Flat<ElementOf<T>>) {
    in.take(decodeLength(in) * kFixedSize<ElementOf<T>>);
  } else {
    for (std::size_t count = decodeLength(in); count > 0; --count) skip<ElementOf<T>>(in);
  }
}

}  // namespace tindra::detail
