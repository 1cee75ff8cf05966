#include "tindra/shuffle/word_sort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace tindra::detail {
namespace {

/// Runs up to this long are left for the closing insertion sort.
constexpr std::size_t kShortRun = 16;

/// A pass over entries that fit the second-level cache can use many bins. A larger one writes to few places.
constexpr unsigned kMostBits = 12;
constexpr unsigned kBitsOfLargePass = 7;

void insertionSort(std::span<SortEntry> entries) {
  for (std::size_t next = 1; next < entries.size(); ++next) {
    if (entries[next - 1].word <= entries[next].word) continue;
    const SortEntry entry = entries[next];
    std::size_t hole = next;
    for (; hole > 0 && entries[hole - 1].word > entry.word; --hole) entries[hole] = entries[hole - 1];
    entries[hole] = entry;
  }
}

/// Sorts `from` by radix on the bits in which its words differ, highest first, except within short runs.
/// The result is in `from` if `staysInPlace`, and else in `other`.
void sortRoughly(std::span<SortEntry> from, SortEntry* other, bool staysInPlace) {
  std::uint64_t least = UINT64_MAX;
  std::uint64_t most = 0;
  bool isSorted = true;
  for (const SortEntry& entry : from) {
    isSorted &= entry.word >= most;
    least = std::min(least, entry.word);
    most = std::max(most, entry.word);
  }
  if (isSorted) {
    if (!staysInPlace) std::ranges::copy(from, other);
    return;
  }
  const auto wantedBits = static_cast<unsigned>(std::bit_width(from.size()));
  const auto differingBits = static_cast<unsigned>(std::bit_width(most - least));
  const unsigned bits = std::min(
      differingBits, wantedBits <= kMostBits + 1 ? std::min(wantedBits + 1, kMostBits) : kBitsOfLargePass);
  const unsigned shift = differingBits - bits;

  std::array<std::uint32_t, std::size_t{1} << kMostBits> storage;
  const std::span ends{storage.data(), ((most - least) >> shift) + 1};
  std::ranges::fill(ends, 0);
  for (const SortEntry& entry : from) ++ends[(entry.word - least) >> shift];
  std::uint32_t longest = 0;
  for (std::uint32_t start = 0; std::uint32_t& bin : ends) {
    longest = std::max(longest, bin);
    start += std::exchange(bin, start);
  }
  for (const SortEntry& entry : from) other[ends[(entry.word - least) >> shift]++] = entry;

  if (longest <= kShortRun || shift == 0) {
    if (staysInPlace) std::copy_n(other, from.size(), from.data());
    return;
  }
  for (std::size_t start = 0; const std::size_t end : ends) {
    if (end - start > kShortRun)
      sortRoughly({other + start, other + end}, from.data() + start, !staysInPlace);
    else if (staysInPlace)
      std::copy(other + start, other + end, from.data() + start);
    start = end;
  }
}

}  // namespace

void sortByWord(std::span<SortEntry> entries, std::span<SortEntry> scratch) {
  if (entries.size() > kShortRun) sortRoughly(entries, scratch.data(), true);
  insertionSort(entries);
}

}  // namespace tindra::detail
