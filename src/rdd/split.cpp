#include "tindra/rdd/split.hpp"

#include <algorithm>

// Highway includes this file again for each instruction set, and picks one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rdd/split.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tindra::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename Tag, typename Vector>
HWY_INLINE std::uint64_t bitsInRange(Tag tag, Vector bytes, std::uint8_t least, std::uint8_t range) {
  const auto distance = hn::Sub(bytes, hn::Set(tag, least));
  std::uint64_t bits = 0;
  hn::StoreMaskBits(tag, hn::Eq(hn::Min(distance, hn::Set(tag, range)), distance),
                    reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

}  // namespace

/// Matches those of up to `kMatchWindow` bytes that are from `least` to `least + range`.
std::uint64_t matchRange(const std::uint8_t* bytes, std::size_t size, std::uint8_t least,
                         std::uint8_t range) {
#if HWY_TARGET <= HWY_AVX3 && !HWY_MEM_OPS_MIGHT_FAULT
  const hn::ScalableTag<std::uint8_t> tag;
  const std::uint64_t present = size == kMatchWindow ? ~std::uint64_t{0} : (std::uint64_t{1} << size) - 1;
  return present & bitsInRange(tag, hn::MaskedLoad(hn::FirstN(tag, size), tag, bytes), least, range);
#else
  const hn::CappedTag<std::uint8_t, 16> tag;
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
    matches |= bitsInRange(tag, hn::LoadU(tag, bytes + offset), least, range) << offset;
  }
  return matches;
#endif
}

}  // namespace tindra::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tindra::detail {

HWY_EXPORT(matchRange);

std::uint64_t matchDelimiters(std::string_view text, int delimiter) noexcept {
  const bool anySpace = delimiter == kAnySpace;
  const std::uint64_t end = std::uint64_t{text.size() < kMatchWindow} << (text.size() % kMatchWindow);
  return end | HWY_DYNAMIC_DISPATCH(matchRange)(
                   reinterpret_cast<const std::uint8_t*>(text.data()), std::min(text.size(), kMatchWindow),
                   anySpace ? 0 : static_cast<std::uint8_t>(delimiter), anySpace ? ' ' : 0);
}

}  // namespace tindra::detail
#endif
