#include "io/cut_lines.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

// Highway includes this file again for each instruction set, and picks one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/cut_lines.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tindra::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t blockSize = 64;
static_assert(std::endian::native == std::endian::little, "masks are assembled from bytes");

/// Bit i is set if `block[i]` is `wanted`.
HWY_INLINE std::uint64_t findAll(const char* block, std::uint8_t wanted) {
  const hn::CappedTag<std::uint8_t, blockSize> tag;
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(block);
  std::uint64_t found = 0;
  for (std::size_t i = 0; i < blockSize; i += hn::Lanes(tag)) {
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
    line = block + at + 1 + ((pairs >> (at % blockSize)) & 1);
    ends &= ends - 1;
  }
}

/// Appends a line for each bit of `ends`. The bits that are in `pairs` too are endings of two bytes.
HWY_INLINE void cutBlock(const char* block, std::uint64_t ends, std::uint64_t pairs, const char*& line,
                         std::string_view*& out) {
  const auto count = static_cast<std::size_t>(std::popcount(ends));
  const auto last = static_cast<std::size_t>(63 - std::countl_zero(ends | 1));
  const char* const next = count == 0 ? line : block + last + 1 + ((pairs >> last) & 1);
  if (count <= 2) {
    writeLines<2>(block, ends, pairs, line, out);
  } else {
    writeLines<8>(block, ends, pairs, line, out);
    for (std::size_t done = 8; done < count; done += 4) writeLines<4>(block, ends, pairs, line, out + done);
  }
  line = next;
  out += count;
}

}  // namespace

std::size_t cutLinesByBlock(LineCursor& cursor, const char* end, std::string_view* lines,
                            std::size_t maxLines) {
  const char* line = cursor.line;
  const char* block = cursor.searched;
  std::string_view* out = lines;
  std::string_view* const full = lines + maxLines;
  // 1 if the block starts with the LF of a CRLF.
  std::uint64_t carry = 0;
  for (; block < end && out < full; block += blockSize) {
    const std::uint64_t feeds = findAll(block, '\n');
    const std::uint64_t returns = findAll(block, '\r');
    const auto left = static_cast<std::size_t>(end - block);
    if (HWY_LIKELY((returns | carry) == 0 && left >= blockSize)) {
      cutBlock(block, feeds, 0, line, out);
      continue;
    }
    const std::uint64_t pairs = returns & (feeds >> 1 | std::uint64_t{block[blockSize] == '\n'} << 63);
    std::uint64_t ends = (feeds | returns) & ~(pairs << 1 | carry);
    if (HWY_UNLIKELY(left < blockSize)) ends &= (std::uint64_t{1} << left) - 1;
    carry = pairs >> 63;
    cutBlock(block, ends, pairs, line, out);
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
