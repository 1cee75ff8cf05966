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

/// For each of `words`, counts those of `sorted` that are smaller. `sorted` is padded to a power of two with
/// at least one largest word.
void countSmallerWords(std::span<const std::uint64_t> sorted, std::span<const std::uint64_t> words,
                       std::uint32_t* counts);

}  // namespace tindra::detail
