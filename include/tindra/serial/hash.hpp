#pragma once

// Hashes and equality of keys. Both go field by field and depend on no address or seed, so every process
// agrees on them. 0.0 equals -0.0, and NaN equals NaN.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "tindra/serial/bytes.hpp"

namespace tindra::detail {

__extension__ using Uint128 = unsigned __int128;

inline constexpr std::uint64_t kHashSeed = 0x243F6A8885A308D3;        // the fraction of pi
inline constexpr std::uint64_t kHashMultiplier = 0x6A09E667F3BCC909;  // that of the root of 2

/// Multiplies to 128 bits and folds the halves, which mixes into both the high and the low bits.
constexpr std::uint64_t foldedProduct(std::uint64_t left, std::uint64_t right) {
  const Uint128 product = Uint128{left} * right;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
}

constexpr std::uint64_t hashWord(std::uint64_t word, std::uint64_t seed) {
  return foldedProduct(word ^ seed, kHashMultiplier);
}

/// Maps a hash evenly onto [0, count) by its high bits.
constexpr std::size_t scaleHash(std::uint64_t hash, std::size_t count) {
  return static_cast<std::size_t>((Uint128{hash} * count) >> 64U);
}

std::uint64_t hashLongBytes(std::string_view bytes) noexcept;

/// A run of bytes with a two-word digest. Up to 16 bytes the digest holds every byte, so short keys, which
/// most are, compare without touching their text and with hardly a branch on their length.
class ByteKey {
 public:
  ByteKey() = default;
  [[gnu::always_inline]] explicit ByteKey(std::string_view bytes) : bytes_(bytes) {
    const std::size_t size = bytes.size();
    if (size - 1 >= kDigestBytes) {
      if (size > 2 * kDigestBytes) {
        head_ = hashLongBytes(bytes);
      } else if (size > 0) {
        head_ = hashWord(load64(bytes.data()), kHashSeed) + load64(bytes.data() + 8);
        tail_ = hashWord(load64(bytes.data() + size - 8), ~kHashSeed) + load64(bytes.data() + size - 16);
      }
      return;
    }
    // Four overlapping words cover 4 to 16 bytes, and three single bytes cover fewer. Both are read, the
    // words of a tiny key from zeros, since a branch on the length of words in a text is often mispredicted.
    static constexpr std::uint32_t kZeros = 0;
    const std::uintptr_t isTiny = 0 - std::uintptr_t{size < 4};
    const auto* words = select<const char>(isTiny, &kZeros, bytes.data());
    const std::size_t last = (size - 4) & ~isTiny;
    const std::size_t step = (size >> 3U) << 2U;
    head_ = load32(words) << 32U | load32(words + step) |
            ((load8(0) << 16U | load8(size / 2) << 8U | load8(size - 1)) & isTiny);
    tail_ = load32(words + last) << 32U | load32(words + last - step);
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  /// Writes the bytes. Those of a short key come from the digest, which saves a call of `memcpy`.
  void copyTo(std::byte* target) const {
    const std::size_t size = bytes_.size();
    if (size - 1 >= kDigestBytes) {
      copyBytes(target, bytes_.data(), size);
      return;
    }
    target[0] = static_cast<std::byte>(head_ >> 16U);
    target[size / 2] = static_cast<std::byte>(head_ >> 8U);
    target[size - 1] = static_cast<std::byte>(head_);
    std::uint32_t discarded = 0;
    const std::uintptr_t isTiny = 0 - std::uintptr_t{size < 4};
    auto* words = select<std::byte>(isTiny, &discarded, target);
    const std::size_t last = (size - 4) & ~isTiny;
    const std::size_t step = (size >> 3U) << 2U;
    store32(words, head_ >> 32U);
    store32(words + step, head_);
    store32(words + last, tail_ >> 32U);
    store32(words + last - step, tail_);
  }

  /// Points at another copy of the same bytes.
  void relocate(const char* copy) { bytes_ = {copy, bytes_.size()}; }

  /// The digest in one word, for a hash table to mix further.
  [[nodiscard]] std::uint64_t word() const { return hashWord(head_, kHashSeed) + (tail_ ^ bytes_.size()); }
  [[nodiscard]] std::uint64_t hash(std::uint64_t seed = kHashSeed) const { return hashWord(word(), seed); }

  /// Branches on the length alone, not on the outcome.
  [[gnu::always_inline]] bool operator==(const ByteKey& other) const {
    const std::size_t size = bytes_.size();
    const bool sameDigest =
        ((head_ ^ other.head_) | (tail_ ^ other.tail_) | (size ^ other.bytes_.size())) == 0;
    if (size <= kDigestBytes) return sameDigest;
    const char* const ours = bytes_.data();
    const char* const theirs = select<const char>(0 - std::uintptr_t{sameDigest}, other.bytes_.data(), ours);
    if (size > 2 * kDigestBytes) return sameDigest && std::memcmp(ours, theirs, size) == 0;
    // With equal digests, two of the four words imply the other two.
    const std::uint64_t difference =
        (load64(ours) ^ load64(theirs)) | (load64(ours + size - 8) ^ load64(theirs + size - 8));
    return (difference | std::uint64_t{!sameDigest}) == 0;
  }

 private:
  static constexpr std::size_t kDigestBytes = 16;

  [[nodiscard]] std::uint64_t load8(std::size_t offset) const {
    return static_cast<std::uint8_t>(bytes_[offset]);
  }
  static std::uint64_t load32(const char* source) {
    std::uint32_t word = 0;
    std::memcpy(&word, source, sizeof word);
    return word;
  }

  /// `first` if all bits of `mask` are set, and `second` if none is.
  template <typename Byte>
  static Byte* select(std::uintptr_t mask, const void* first, const void* second) {
    return reinterpret_cast<Byte*>((reinterpret_cast<std::uintptr_t>(first) & mask) |
                                   (reinterpret_cast<std::uintptr_t>(second) & ~mask));
  }

  static std::uint64_t load64(const char* source) {
    std::uint64_t word = 0;
    std::memcpy(&word, source, sizeof word);
    return word;
  }

  static void store32(std::byte* target, std::uint64_t value) {
    const auto word = static_cast<std::uint32_t>(value);
    std::memcpy(target, &word, sizeof word);
  }

  std::uint64_t head_ = 0;
  std::uint64_t tail_ = 0;
  std::string_view bytes_;
};

/// Integers of different widths hash alike, as do `std::string` and `std::string_view`.
template <typename T>
std::uint64_t hashOf(const T& value, std::uint64_t seed = kHashSeed) {
  if constexpr (std::same_as<T, ByteKey>) {
    return value.hash(seed);
  } else if constexpr (requires { ValueTraits<T>::hash(value); }) {
    return hashWord(ValueTraits<T>::hash(value), seed);
  } else if constexpr (std::is_floating_point_v<T>) {
    return hashWord(std::bit_cast<std::uint64_t>(canonical(static_cast<double>(value))), seed);
  } else if constexpr (kHasShape<T, Shape::number>) {
    if constexpr (sizeof(T) > 8)
      seed = hashWord(static_cast<std::uint64_t>(static_cast<Uint128>(value) >> 64U), seed);
    return hashWord(static_cast<std::uint64_t>(value), seed);
  } else if constexpr (kHasShape<T, Shape::text>) {
    return ByteKey{value}.hash(seed);
  } else if constexpr (Record<T>) {
    std::apply([&](const auto&... fields) { ((seed = hashOf(fields, seed)), ...); }, fieldsOf(value));
    return seed;
  } else if constexpr (kHasShape<T, Shape::optional>) {
    return value ? hashOf(*value, seed) : ~seed;
  } else if constexpr (kHasShape<T, Shape::variant>) {
    return std::visit([&](const auto& choice) { return hashOf(choice, hashWord(value.index(), seed)); },
                      value);
  } else {
    for (const typename T::value_type& element : value) seed = hashOf(element, seed);
    return hashWord(value.size(), seed);
  }
}

[[gnu::always_inline]] inline bool equalKeys(const ByteKey& left, const ByteKey& right) {
  return left == right;
}

template <typename T>
bool equalKeys(const T& left, const T& right) {
  if constexpr (std::is_floating_point_v<T>) {
    return left == right || (left != left && right != right);
  } else if constexpr (kHasShape<T, Shape::number, Shape::text>) {
    return left == right;
  } else if constexpr (Record<T>) {
    return std::apply(
        [&](const auto&... ours) {
          return std::apply([&](const auto&... theirs) { return (equalKeys(ours, theirs) && ...); },
                            fieldsOf(right));
        },
        fieldsOf(left));
  } else if constexpr (kHasShape<T, Shape::optional>) {
    return left && right ? equalKeys(*left, *right) : !left && !right;
  } else if constexpr (kHasShape<T, Shape::variant>) {
    return left.index() == right.index() && std::visit(
                                                []<typename A, typename B>(const A& ours, const B& theirs) {
                                                  if constexpr (std::same_as<A, B>)
                                                    return equalKeys(ours, theirs);
                                                  else
                                                    return false;
                                                },
                                                left, right);
  } else {
    return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                      equalKeys<typename T::value_type>);
  }
}

}  // namespace tindra::detail
