#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "tindra/serial/hash.hpp"
#include "tindra/serial/ownership.hpp"

namespace tindra {

/// Hashes any key that Tindra can shuffle, such as a pair or a plain struct.
struct KeyHash {
  template <typename K>
  std::size_t operator()(const K& key) const {
    return detail::hashOf(key);
  }
};

/// Compares keys field by field. 0.0 equals -0.0, and NaN equals NaN.
struct KeyEqual {
  template <typename K>
  bool operator()(const K& left, const K& right) const {
    return detail::equalKeys(left, right);
  }
};

/// A hash map with the interface of `std::unordered_map`, for any key that Tindra can shuffle. `countByKey`
/// and the like return one.
template <typename K, typename V>
using KeyMap = boost::unordered_flat_map<K, V, KeyHash, KeyEqual>;

}  // namespace tindra
