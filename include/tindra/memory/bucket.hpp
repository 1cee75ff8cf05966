#pragma once

// Encoded records, as shuffles and serialized caches hold them.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tindra/serial/bytes.hpp"

namespace tindra::detail {

/// How records are divided. Each partition has `fanout` buckets, which the reducing task works through one
/// by one, so that its hash table or sort fits the CPU cache whatever the partition count.
struct BucketLayout {
  /// Few enough that a map task's write positions stay in the first-level cache.
  static constexpr std::size_t kTargetBuckets = 256;

  std::size_t partitions = 1;
  std::size_t fanout = 1;

  /// One bucket per partition, which keeps the order of the input.
  static constexpr BucketLayout coarse(std::size_t partitions) { return {partitions, 1}; }
  static constexpr BucketLayout fine(std::size_t partitions) {
    return {partitions, std::max<std::size_t>(1, kTargetBuckets / std::max<std::size_t>(1, partitions))};
  }

  [[nodiscard]] constexpr std::size_t buckets() const { return partitions * fanout; }
};

/// Whether a record holds a value as it came, or several that the map task has combined.
enum class RecordKind : std::uint8_t { raw, combined };

/// A run of whole records of one kind.
struct Segment {
  const std::byte* begin;
  const std::byte* end;
  RecordKind kind;
};

/// Records that are ready to read: by map task, then in the order of writing. That order is the same in every
/// run, which is what makes results independent of timing. Where segments end is not.
struct Bucket {
  std::span<const Segment> segments;
  const Owner* owner = nullptr;  ///< Keeps the segments alive.
  std::size_t bytes = 0;
  /// Set if the bucket is oversized because no finer split could part its keys.
  bool isIndivisible = false;
  /// If set, it is called after each segment, and throws to end a long scan.
  void (*checkProgress)() = nullptr;

  /// Calls `read(ByteReader&, RecordKind)`, which moves past one record and returns whether to go on.
  template <typename Read>
  bool forEachRecord(Read read) const {
    for (const Segment segment : segments) {
      for (ByteReader in{segment.begin, owner}; in.next != segment.end;) {
        if (!read(in, segment.kind)) return false;
      }
      (*owner)->relieve();
      if (checkProgress != nullptr) checkProgress();
    }
    return true;
  }
};

}  // namespace tindra::detail
