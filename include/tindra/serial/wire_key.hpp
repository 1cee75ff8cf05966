#pragma once

// The form in which shuffles hash, compare and store a key. A key of numbers is itself. Any other is its
// canonical bytes, so that no hash table copies a string or takes a struct apart.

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

 private:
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
Wire readWireKey(ByteReader& in) {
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
