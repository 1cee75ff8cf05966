#pragma once

#include <cstdint>
#include <span>

namespace tindra::detail {

/// A record, and the word of its key that is being sorted on.
struct SortEntry {
  std::uint64_t word;
  const std::byte* record;
};

/// Sorts `entries` by word, stably. `scratch` is at least as large.
void sortByWord(std::span<SortEntry> entries, std::span<SortEntry> scratch);

}  // namespace tindra::detail
