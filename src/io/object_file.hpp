#pragma once

// The object file format, version 1. Numbers are little-endian.
//
//   file    "TINDRAOB", u64 version, then blocks
//   block   u64 count, u64 size, u64 payload checksum, u64 header checksum, then `size` bytes of payload
//
// The first block has count 1 and holds the elements' signature (serial/signature.hpp). Those that follow
// hold `count` elements each (serial/bytes.hpp). The last has count 0, and nothing follows it. Checksums are
// XXH3-64. That of a header covers its first 24 bytes and is seeded with the block's number from 0, so that a
// block that is lost or repeated shows. A file whose name ends in .gz or .zst is compressed as a whole.

#include <memory>
#include <span>
#include <string_view>

#include "io/input_stream.hpp"
#include "io/output_committer.hpp"
#include "tindra/memory/arena.hpp"

namespace tindra::detail {

class ObjectFileWriter {
 public:
  ObjectFileWriter(PartWriter& part, std::string_view signature);

  /// `count` must be positive.
  void write(std::string_view elements, std::size_t count);
  void finish() { write({}, 0); }

 private:
  PartWriter* part_;
  std::uint64_t blocks_ = 0;
};

/// All errors are `IoError`s that name the file.
class ObjectFileReader {
 public:
  /// Checks that the file holds elements with this `signature`.
  ObjectFileReader(const InputFilePtr& file, std::string_view signature);

  /// The next block, in memory from `arena`, and the number of its elements: 0 at the end.
  std::pair<std::span<const std::byte>, std::size_t> next(Arena& arena);

  [[nodiscard]] std::uint64_t bytesRead() const { return stream_->bytesRead(); }

 private:
  struct Header {
    std::uint64_t count;
    std::uint64_t size;
    std::uint64_t payloadChecksum;
    std::uint64_t checksum;
  };
  friend class ObjectFileWriter;

  bool tryRead(void* target, std::size_t size);
  Header readHeader();
  void readPayload(const Header& header, void* target);
  [[noreturn]] void fail(std::string_view reason) const;

  InputFilePtr file_;
  std::unique_ptr<InputStream> stream_;
  std::uint64_t blocks_ = 0;
};

}  // namespace tindra::detail
