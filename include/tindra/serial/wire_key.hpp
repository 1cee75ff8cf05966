#pragma once

// The form in which shuffles hash, compare and store a key. A key of numbers is itself. Any other is its
// canonical bytes, so that no hash table copies a string or takes a struct apart.

#include <span>
#include <vector>

#include "tindra/serial/hash.hpp"

namespace tindra::detail {

template <typename K>
using WireKey = std::conditional_t<Flat<K>, K, ByteKey>;

/// Makes wire keys, each valid while its key is and until the next is made.
template <typename K>
class KeyEncoder {
 public:
  WireKey<K> operator()(const K& key) {
    if constexpr (Flat<K>) {
      return key;
    } else if constexpr (Text<K>) {
      return ByteKey{key};
    } else {
      const std::size_t size = encodedSize(key);
      if (size > buffer_.size()) buffer_.resize(2 * size);
      encodeAt<Role::key>(buffer_.data(), key);
      return ByteKey{{reinterpret_cast<const char*>(buffer_.data()), size}};
    }
  }

  /// Calls `use(index, wire)` with the wire key of `By::key(element)` for each element. All stay valid
  /// together.
  template <typename By, typename T, typename Use>
  void encodeAll(std::span<const T> elements, Use use) {
    if constexpr (Flat<K> || Text<K>) {
      for (std::size_t i = 0; i < elements.size(); ++i) use(i, (*this)(By::key(elements[i])));
    } else {
      ends_.resize(elements.size());
      std::size_t size = 0;
      for (std::size_t i = 0; i < elements.size(); ++i) ends_[i] = size += encodedSize(By::key(elements[i]));
      if (size > buffer_.size()) buffer_.resize(size + size / 2);
      // Two passes, because reading bytes just after they were written in other pieces stalls the processor.
      for (std::byte* next = buffer_.data(); const T& element : elements)
        next = encodeAt<Role::key>(next, By::key(element));
      for (std::size_t i = 0, start = 0; i < elements.size(); start = ends_[i++])
        use(i, ByteKey{{reinterpret_cast<const char*>(buffer_.data()) + start, ends_[i] - start}});
    }
  }

 private:
  std::vector<std::size_t> ends_;
  std::vector<std::byte> buffer_;
};

template <typename Wire>
std::size_t wireSize(const Wire& key) {
  if constexpr (std::same_as<Wire, ByteKey>)
    return encodedSize(key.bytes());
  else
    return kFixedSize<Wire>;
}

template <typename Wire>
std::byte* writeWireKey(std::byte* target, const Wire& key) {
  if constexpr (std::same_as<Wire, ByteKey>) {
    ByteWriter<Role::value> out{target};
    encodeLength(key.bytes().size(), out);
    key.copyTo(out.next);
    return out.next + key.bytes().size();
  } else {
    return encodeAt(target, key);
  }
}

template <typename Wire>
[[gnu::always_inline]] inline Wire readWireKey(ByteReader& in) {
  if constexpr (std::same_as<Wire, ByteKey>)
    return ByteKey{decode<std::string_view>(in)};
  else
    return decode<Wire>(in);
}

/// The key that `wire` stands for. Its views point into the bytes of `wire`.
template <typename K>
K keyFromWire(const WireKey<K>& wire) {
  if constexpr (Flat<K>) {
    return wire;
  } else if constexpr (Text<K>) {
    return K{wire.bytes()};
  } else {
    ByteReader in{reinterpret_cast<const std::byte*>(wire.bytes().data())};
    return decode<K>(in);
  }
}

}  // namespace tindra::detail
