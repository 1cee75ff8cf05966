#include "io/cut_lines.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

// Highway leaves out its best x86 target unless asked.
#define HWY_WANT_AVX3_DL

// Highway includes this file again for each instruction set, and picks one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/cut_lines.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tindra::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kBlockSize = 64;
static_assert(std::endian::native == std::endian::little, "masks are assembled from bytes");

/// Bit i is set if `block[i]` is `wanted`.
HWY_INLINE std::uint64_t findAll(const char* block, std::uint8_t wanted) {
  const hn::CappedTag<std::uint8_t, kBlockSize> tag;
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(block);
  std::uint64_t found = 0;
  for (std::size_t i = 0; i < kBlockSize; i += hn::Lanes(tag)) {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(tag, hn::Eq(hn::LoadU(tag, bytes + i), hn::Set(tag, wanted)),
                      reinterpret_cast<std::uint8_t*>(&bits));
    found |= bits << i;
  }
  return found;
}

/// Writes the lines that end at the lowest `Count` bits of `ends`, and clears those. When the bits run out it
/// writes junk for the caller to ignore, which is cheaper than a branch that depends on the text.
template <std::size_t Count>
HWY_INLINE void writeLines(const char* block, std::uint64_t& ends, std::uint64_t pairs, const char*& line,
                           std::string_view* out) {
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Count; ++i) {
    const auto at = static_cast<std::size_t>(std::countr_zero(ends));
    out[i] = {line, static_cast<std::size_t>(block + at - line)};
    line = block + at + 1 + ((pairs >> (at % kBlockSize)) & 1);
    ends &= ends - 1;
  }
}

#if HWY_TARGET == HWY_AVX3_DL

/// Writes the `count` lines of a block and some junk, and returns the start of the next line. This target
/// turns a mask into a list of positions with one instruction, so it makes eight views at a time.
HWY_INLINE const char* writeManyLines(const char* block, std::uint64_t ends, std::uint64_t pairs,
                                      const char* line, std::string_view* out, std::size_t count) {
  const hn::Full512<std::uint8_t> bytes;
  const hn::Full512<std::uint64_t> words;
  const auto positionsOf = [&](std::uint64_t bits) HWY_ATTR {
    return hn::Compress(hn::Iota(bytes, 0),
                        hn::LoadMaskBits(bytes, reinterpret_cast<const std::uint8_t*>(&bits)));
  };
  const auto takeEight = [&](hn::Vec<decltype(bytes)>& list) HWY_ATTR {
    const auto eight = hn::LowerHalf(hn::LowerHalf(hn::LowerHalf(list)));
    const auto down = hn::IndicesFromVec(words, hn::And(hn::Iota(words, 1), hn::Set(words, 7)));
    list = hn::BitCast(bytes, hn::TableLookupLanes(hn::BitCast(words, list), down));
    return hn::PromoteTo(words, hn::PromoteTo(hn::Full256<std::uint32_t>{}, eight));
  };
  // Standard libraries differ in the order of a view's two words. This folds to a constant.
  const bool sizeFirst = std::bit_cast<std::array<std::uint64_t, 2>>(std::string_view{"x"})[0] == 1;

  // The first line may start in an earlier block. Bit 0 holds its place, and it is written separately.
  auto starts = positionsOf((ends + pairs) << 1 | 1);
  auto sizes = hn::Sub(positionsOf(ends), starts);
  for (std::size_t i = 0; i < count; i += 8) {
    const auto data = hn::Add(hn::Set(words, reinterpret_cast<std::uintptr_t>(block)), takeEight(starts));
    const auto size = takeEight(sizes);
    hn::StoreInterleaved2(sizeFirst ? size : data, sizeFirst ? data : size, words,
                          reinterpret_cast<std::uint64_t*>(out + i));
  }
  out[0] = {line, block + _tzcnt_u64(ends)};

  // Highway does not enable LZCNT, and its stand-in, BSR, is slow on AMD processors.
  const std::uint64_t last = _pdep_u64(std::uint64_t{1} << (count - 1), ends);
  return block + _tzcnt_u64(last) + ((last & pairs) != 0 ? 2 : 1);
}

#else

/// Writes the `count` lines of a block and some junk, and returns the start of the next line.
HWY_INLINE const char* writeManyLines(const char* block, std::uint64_t ends, std::uint64_t pairs,
                                      const char* line, std::string_view* out, std::size_t count) {
  writeLines<8>(block, ends, pairs, line, out);
  std::size_t written = 8;
  for (; written < count; written += 4) writeLines<4>(block, ends, pairs, line, out + written);
  // The first junk view starts where the next line does.
  out[written] = {line, line};
  return out[count].data();
}

#endif

/// Appends a line for each bit of `ends`. The bits that are in `pairs` too are endings of two bytes.
HWY_INLINE void cutBlock(const char* block, std::uint64_t ends, std::uint64_t pairs, const char*& line,
                         std::string_view*& out) {
  const auto count = static_cast<std::size_t>(std::popcount(ends));
  if (count <= 1) {
    const char* next = line;
    writeLines<1>(block, ends, pairs, next, out);
    // Arithmetic, because compilers would turn a choice into an unpredictable branch.
    line += (next - line) & -static_cast<std::ptrdiff_t>(count);
  } else {
    line = writeManyLines(block, ends, pairs, line, out, count);
  }
  out += count;
}

}  // namespace

std::size_t cutLinesByBlock(LineCursor& cursor, const char* end, std::string_view* lines,
                            std::size_t maxLines) {
  const char* line = cursor.line;
  const char* block = cursor.searched;
  std::string_view* out = lines;
  std::string_view* const full = lines + maxLines;
  // Two loops, since choosing for each block would be a branch that CRLF text keeps mispredicting.
  for (; end - block >= std::ptrdiff_t{kBlockSize} && out < full && findAll(block, '\r') == 0;
       block += kBlockSize) {
    cutBlock(block, findAll(block, '\n'), 0, line, out);
  }
  // `carry` is 1 if the block starts with the LF of a CRLF.
  for (std::uint64_t carry = 0; block < end && out < full; block += kBlockSize) {
    const std::uint64_t feeds = findAll(block, '\n');
    const std::uint64_t returns = findAll(block, '\r');
    const std::uint64_t pairs = returns & (feeds >> 1 | std::uint64_t{block[kBlockSize] == '\n'} << 63);
    std::uint64_t ends = (feeds | returns) & ~(pairs << 1 | carry);
    if (HWY_UNLIKELY(end - block < std::ptrdiff_t{kBlockSize}))
      ends &= (std::uint64_t{1} << (end - block)) - 1;
    carry = pairs >> 63;
    cutBlock(block, ends, pairs & ends, line, out);
  }
  if (out > full) {
    cursor = {full->data(), full->data()};
    return maxLines;
  }
  cursor = {line, std::max(line, std::min(block, end))};
  return static_cast<std::size_t>(out - lines);
}

}  // namespace tindra::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tindra::detail {

HWY_EXPORT(cutLinesByBlock);

std::size_t cutLines(LineCursor& cursor, const char* end, std::string_view* lines, std::size_t maxLines) {
  return HWY_DYNAMIC_DISPATCH(cutLinesByBlock)(cursor, end, lines, maxLines);
}

std::size_t cutRecords(LineCursor& cursor, const char* end, std::string_view delimiter,
                       std::string_view* lines, std::size_t maxLines) {
  std::size_t count = 0;
  for (; count < maxLines; ++count) {
    const std::string_view rest{cursor.searched, end};
    const std::size_t at = rest.find(delimiter);
    if (at == std::string_view::npos) {
      // The last bytes may turn out to start a delimiter.
      cursor.searched = end - std::min(rest.size(), delimiter.size() - 1);
      break;
    }
    lines[count] = {cursor.line, rest.data() + at};
    cursor.line = cursor.searched = rest.data() + at + delimiter.size();
  }
  return count;
}

}  // namespace tindra::detail
#endif
