#pragma once

#include <cstddef>
#include <string_view>

namespace tindra::detail {

/// A place in a buffer of text. No line ending starts in `[line, searched)`.
struct LineCursor {
  /// The start of the first line that has not been cut.
  const char* line = nullptr;
  const char* searched = nullptr;
};

/// How many readable bytes must follow the text, and how many spare views the output, for `cutLines`.
inline constexpr std::size_t kCutSlack = 128;

/// Cuts up to `maxLines` lines whose LF, CRLF or CR starts before `end` into `lines`, moves `cursor` past
/// them and returns their number. A CR just before `end` is judged by the byte at `end`.
std::size_t cutLines(LineCursor& cursor, const char* end, std::string_view* lines, std::size_t maxLines);

/// The same for records that end in `delimiter`, which must lie wholly before `end`.
std::size_t cutRecords(LineCursor& cursor, const char* end, std::string_view delimiter,
                       std::string_view* lines, std::size_t maxLines);

}  // namespace tindra::detail
