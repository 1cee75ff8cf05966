#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "io/input_stream.hpp"

namespace tindra::detail {

inline constexpr std::string_view kUtf8ByteOrderMark = "\xEF\xBB\xBF";
inline constexpr std::size_t kLongestByteOrderMark = 4;

/// @throws InvalidArgument unless `name` is empty or a known encoding.
void checkEncoding(const std::string& name);

/// The encoding of text that starts with `head`: that of its byte-order mark, or else `named`.
/// Empty if there is nothing to convert.
std::string encodingToConvert(std::string_view head, const std::string& named);

/// Converts `source`, the content of `path`. Reading fails on reaching bytes that are not valid in
/// `encoding`.
std::unique_ptr<InputStream> convertToUtf8(std::unique_ptr<InputStream> source, const std::string& encoding,
                                           const std::string& path);

}  // namespace tindra::detail
