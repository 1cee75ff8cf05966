#include "tindra/storage/storage_level.hpp"

namespace tindra {

std::string_view description(StorageLevel level) {
  switch (level) {
    case StorageLevel::MEMORY_ONLY:
      return "Memory Deserialized 1x Replicated";
    case StorageLevel::MEMORY_ONLY_SER:
      return "Memory Serialized 1x Replicated";
    case StorageLevel::MEMORY_AND_DISK:
      return "Disk Memory Deserialized 1x Replicated";
    case StorageLevel::MEMORY_AND_DISK_SER:
      return "Disk Memory Serialized 1x Replicated";
    case StorageLevel::DISK_ONLY:
      return "Disk Serialized 1x Replicated";
    case StorageLevel::NONE:
      break;
  }
  return "Serialized 1x Replicated";
}

}  // namespace tindra
