#include "io/compression.hpp"

#include <fmt/core.h>

#include <utility>

#include "io/gzip.hpp"
#include "io/zstd.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {

std::string_view extensionOf(Compression compression) {
  if (compression == Compression::gzip) return ".gz";
  if (compression == Compression::zstd) return ".zst";
  return "";
}

Compression compressionOf(std::string_view path) {
  for (const Compression compression : {Compression::gzip, Compression::zstd}) {
    if (path.ends_with(extensionOf(compression))) return compression;
  }
  for (const std::string_view extension : {".bz2", ".deflate", ".lz4", ".snappy", ".xz"}) {
    if (path.ends_with(extension)) {
      throw IoError(fmt::format("cannot read '{}': {} compression is not supported, only .gz and .zst", path,
                                extension));
    }
  }
  return Compression::none;
}

std::unique_ptr<InputStream> decompress(std::unique_ptr<InputStream> source, Compression compression,
                                        const std::string& path) {
  if (compression == Compression::gzip) return decodeGzip(std::move(source), path);
  if (compression == Compression::zstd) return decodeZstd(std::move(source), path);
  return source;
}

std::unique_ptr<WritableFile> compress(std::unique_ptr<WritableFile> file, Compression compression) {
  if (compression == Compression::gzip) return encodeGzip(std::move(file));
  if (compression == Compression::zstd) return encodeZstd(std::move(file));
  return file;
}

}  // namespace tindra::detail
