#pragma once

#include <memory>
#include <string>

#include "io/input_stream.hpp"
#include "tindra/io/file_system.hpp"

namespace tindra::detail {

std::unique_ptr<InputStream> decodeZstd(std::unique_ptr<InputStream> source, const std::string& path);
std::unique_ptr<WritableFile> encodeZstd(std::unique_ptr<WritableFile> file);

}  // namespace tindra::detail
