#include "tindra/shuffle/word_sort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace tindra::detail {
namespace {

/// Runs up to this long are left for the closing insertion sort. One less than a power of two.
constexpr std::size_t kShortRun = 15;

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

/// The least and the greatest word. Four of each are tracked, as every comparison waits for the last.
std::pair<std::uint64_t, std::uint64_t> rangeOf(std::span<const SortEntry> entries) {
  std::array<std::uint64_t, 4> least{};
  least.fill(entries.front().word);
  std::array most = least;
  const auto take = [&](std::span<const SortEntry, 4> four) {
    for (std::size_t lane = 0; lane < four.size(); ++lane) {
      least[lane] = std::min(least[lane], four[lane].word);
      most[lane] = std::max(most[lane], four[lane].word);
    }
  };
  take(entries.last<4>());
  for (; entries.size() >= 4; entries = entries.subspan(4)) take(entries.first<4>());
  return {std::ranges::min(least), std::ranges::max(most)};
}

/// Sorts `from` by radix on the bits in which its words differ, highest first, except within short runs.
/// The result is in `from` if `staysInPlace`, and else in `other`.
void sortRoughly(std::span<SortEntry> from, SortEntry* other, bool staysInPlace) {
  if (std::ranges::is_sorted(from, {}, &SortEntry::word)) {
    if (!staysInPlace) std::ranges::copy(from, other);
    return;
  }
  const auto [least, most] = rangeOf(from);
  const auto wantedBits = static_cast<unsigned>(std::bit_width(from.size()));
  const auto differingBits = static_cast<unsigned>(std::bit_width(most - least));
  const unsigned bits = std::min(
      differingBits, wantedBits <= kMostBits + 1 ? std::min(wantedBits + 1, kMostBits) : kBitsOfLargePass);
  const unsigned shift = differingBits - bits;

  std::array<std::uint32_t, std::size_t{1} << kMostBits> storage;
  const std::span ends{storage.data(), ((most - least) >> shift) + 1};
  std::ranges::fill(ends, 0);
  for (const SortEntry& entry : from) ++ends[(entry.word - least) >> shift];
  std::uint32_t allCounts = 0;
  for (std::uint32_t start = 0; std::uint32_t& bin : ends) {
    allCounts |= bin;
    start += std::exchange(bin, start);
  }
  for (const SortEntry& entry : from) other[ends[(entry.word - least) >> shift]++] = entry;

  if (allCounts <= kShortRun || shift == 0) {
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

void countSmallerWords(std::span<const std::uint64_t> sorted, std::span<const std::uint64_t> words,
                       std::uint32_t* counts) {
  // Each step of a search waits for the last, so several advance together.
  constexpr std::size_t kLanes = 8;
  const auto search = [sorted]<std::size_t Lanes>(std::span<const std::uint64_t, Lanes> some,
                                                  std::uint32_t* results) {
    std::array<const std::uint64_t*, Lanes> firsts;
    firsts.fill(sorted.data());
    for (std::size_t step = sorted.size() / 2; step > 0; step /= 2) {
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < Lanes; ++lane)
        firsts[lane] += step & (0 - std::size_t{firsts[lane][step - 1] < some[lane]});
    }
    for (const std::uint64_t* first : firsts) *results++ = static_cast<std::uint32_t>(first - sorted.data());
  };
  for (; words.size() >= kLanes; words = words.subspan(kLanes), counts += kLanes)
    search(words.first<kLanes>(), counts);
  for (; !words.empty(); words = words.subspan(1)) search(words.first<1>(), counts++);
}

void sortByWord(std::span<SortEntry> entries, std::span<SortEntry> scratch) {
  if (entries.size() > kShortRun) sortRoughly(entries, scratch.data(), true);
  insertionSort(entries);
}

}  // namespace tindra::detail
