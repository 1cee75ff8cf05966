#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tindra {

/// Where `persist` keeps an RDD's partitions. The `_SER` levels and the disk hold them encoded, which is
/// smaller and slower to read.
enum class StorageLevel : std::uint8_t {
  NONE,
  MEMORY_ONLY,  ///< What does not fit is computed again when it is needed.
  MEMORY_ONLY_SER,
  MEMORY_AND_DISK,  ///< What does not fit goes to `spark.local.dir`.
  MEMORY_AND_DISK_SER,
  DISK_ONLY,
};

/// In Spark's words, such as `Memory Deserialized 1x Replicated`.
[[nodiscard]] std::string_view description(StorageLevel level);

/// How much of a persisted RDD is stored.
struct StorageInfo {
  std::string name;
  StorageLevel level = StorageLevel::NONE;
  std::size_t numPartitions = 0;
  std::size_t numCachedPartitions = 0;
  std::size_t memoryBytes = 0;
  std::size_t diskBytes = 0;
};

}  // namespace tindra
