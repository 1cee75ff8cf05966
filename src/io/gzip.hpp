#pragma once

#include <memory>
#include <string>

#include "io/input_stream.hpp"
#include "tindra/io/file_system.hpp"

namespace tindra::detail {

std::unique_ptr<InputStream> decodeGzip(std::unique_ptr<InputStream> source, const std::string& path);
std::unique_ptr<WritableFile> encodeGzip(std::unique_ptr<WritableFile> file);

}  // namespace tindra::detail
