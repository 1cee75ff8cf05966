#include "tindra/rdd/split.hpp"

#include <hwy/highway.h>

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace tindra::detail {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Every processor's baseline has vectors of this size, and lines are too short to repay choosing wider ones.
using Bytes = hn::CappedTag<std::uint8_t, 16>;

/// Matches bytes from `least` to `least + range`.
std::uint64_t matchRange(const std::uint8_t* bytes, std::size_t size, std::uint8_t least,
                         std::uint8_t range) {
  const Bytes tag;
  const std::size_t lanes = hn::Lanes(tag);
  std::uint64_t matches = 0;
  if (size < lanes) {
    for (std::size_t i = 0; i < size; ++i)
      matches |= std::uint64_t{static_cast<std::uint8_t>(bytes[i] - least) <= range} << i;
    return matches;
  }
  // Loads near the end overlap, so that none reads past it and the number of them is fixed.
  for (std::size_t wanted = 0; wanted < kMatchWindow; wanted += lanes) {
    const std::size_t offset = std::min(wanted, size - lanes);
    const auto distance = hn::Sub(hn::LoadU(tag, bytes + offset), hn::Set(tag, least));
    std::uint64_t bits = 0;
    hn::StoreMaskBits(tag, hn::Eq(hn::Min(distance, hn::Set(tag, range)), distance),
                      reinterpret_cast<std::uint8_t*>(&bits));
    matches |= bits << offset;
  }
  return matches;
}

}  // namespace

std::uint64_t matchDelimiters(std::string_view text, int delimiter) noexcept {
  const bool anySpace = delimiter == kAnySpace;
  const std::uint64_t end = std::uint64_t{text.size() < kMatchWindow} << (text.size() % kMatchWindow);
  return end |
         matchRange(reinterpret_cast<const std::uint8_t*>(text.data()), std::min(text.size(), kMatchWindow),
                    anySpace ? 0 : static_cast<std::uint8_t>(delimiter), anySpace ? ' ' : 0);
}

}  // namespace tindra::detail
HWY_AFTER_NAMESPACE();
