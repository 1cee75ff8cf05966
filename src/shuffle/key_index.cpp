#include "tindra/shuffle/key_table.hpp"

#include <algorithm>
#include <bit>

namespace tindra::detail {
namespace {

constexpr std::size_t kLeastCapacity = 32;
constexpr std::ptrdiff_t kFirstCredit = 64;

/// Keys with equal hashes cluster under every multiplier.
constexpr unsigned kMostMultipliers = 8;

/// A collision costs a mispredicted branch, so an index is as sparse as the processor's cache allows.
std::size_t slotsPerEntry(std::size_t capacity) {
  if (capacity <= 4096) return 8;
  return capacity <= 65536 ? 4 : 2;
}

}  // namespace

void KeyIndex::reset(std::size_t entries) {
  capacity_ = std::max(kLeastCapacity, std::bit_ceil(entries));
  slots_.assign(capacity_ * slotsPerEntry(capacity_), 0);
  view_ = {slots_.data(), slots_.size() - 1, view_.multiplier,
           static_cast<unsigned>(std::countl_zero(std::uint64_t{slots_.size() - 1}))};
  room_ = capacity_ + 1;
  credit_ = multipliersTried_ < kMostMultipliers ? kFirstCredit : PTRDIFF_MAX / 2;
}

void KeyIndex::prepareRebuild(std::size_t entries) {
  if (credit_ < 0) view_.multiplier = hashWord(view_.multiplier, ++multipliersTried_) | 1U;
  reset(std::max(entries, capacity_));
  room_ -= entries;
}

}  // namespace tindra::detail
