#pragma once

// How a reducing task splits a bucket that has grown too large to work on in one piece.

#include <functional>
#include <span>
#include <vector>

#include "tindra/base/function_ref.hpp"
#include "tindra/memory/record_writer.hpp"

namespace tindra::detail {

/// One split of a bucket into parts.
struct Division {
  /// By part: whether it can hold only keys that no further split could tell apart.
  std::vector<bool> isIndivisible;
  /// Moves past one record of an input, and returns its part.
  std::function<std::size_t(std::size_t input, ByteReader&, RecordKind)> route;
};

/// What a division is chosen from.
struct OversizedBucket {
  /// Each sample starts with this much of its bucket. Only that part is the same whatever has spilled.
  static constexpr std::size_t kHeadBytes = std::size_t{16} << 10U;

  std::span<const Bucket> samples;  ///< By input.
  std::size_t wantedParts;
  std::size_t level;  ///< How many splits have led to this bucket.
};

/// What keeps an operator's buckets to a size that it can work on.
struct Divider {
  FunctionRef<Division(const OversizedBucket&)> divide;
  /// The most working memory that one byte of records can take. Where it is high, buckets are kept smaller.
  std::size_t memoryPerByte;
};

/// Moves past one record, and returns the hash of its key.
using HashRecord = std::uint64_t (*)(ByteReader&, RecordKind);

/// Spreads keys by hash, and gives each very frequent one a part of its own. `hashers` are by input.
Division divideByHash(const OversizedBucket& bucket, std::span<const HashRecord> hashers);

}  // namespace tindra::detail
