#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "io/input_file.hpp"

namespace tindra::detail {

/// Bytes that are read once, in order.
class InputStream {
 public:
  virtual ~InputStream() = default;

  /// Reads into `buffer`, which must not be empty, and returns the number of bytes: 0 only at the end.
  /// @throws IoError that names the file if it is unreadable, damaged or changed.
  virtual std::size_t read(std::span<char> buffer) = 0;

  /// How many stored bytes have been fetched from the file.
  [[nodiscard]] virtual std::uint64_t bytesRead() const = 0;
};

/// The bytes of `split` as they are stored. Every read but the last fills its buffer.
std::unique_ptr<InputStream> openBytes(const Split& split);

/// A whole file as text: decompressed as its name says, and converted to UTF-8 as its byte-order mark or else
/// `encoding` says. A byte-order mark is still there, in its UTF-8 form.
std::unique_ptr<InputStream> openText(const InputFilePtr& file, const std::string& encoding);

/// Whether `openText` gives the stored bytes, so that reading can start in the middle of the file.
bool isPlainText(const InputFile& file, const std::string& encoding);

/// All of `openText`, without a byte-order mark.
std::string readWholeText(const InputFilePtr& file, const std::string& encoding);

/// All of the stored bytes.
std::string readWholeBytes(const InputFilePtr& file);

}  // namespace tindra::detail
