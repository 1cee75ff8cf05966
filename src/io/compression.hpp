#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/input_stream.hpp"
#include "tindra/io/file_system.hpp"
#include "tindra/io/options.hpp"

namespace tindra::detail {

/// `.gz`, `.zst` or nothing.
std::string_view extensionOf(Compression compression);

/// The compression that the name of a file announces.
/// @throws IoError for one that cannot be decoded, such as `.bz2`, which would otherwise be read as garbage.
Compression compressionOf(std::string_view path);

/// Decodes every member or frame of `source`, the content of `path`. An empty source is an empty stream.
std::unique_ptr<InputStream> decompress(std::unique_ptr<InputStream> source, Compression compression,
                                        const std::string& path);

/// Encodes what is written on its way to `file`, with a checksum.
std::unique_ptr<WritableFile> compress(std::unique_ptr<WritableFile> file, Compression compression);

}  // namespace tindra::detail
