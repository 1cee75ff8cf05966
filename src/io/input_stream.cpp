#include "io/input_stream.hpp"

#include <algorithm>
#include <utility>

#include "io/compression.hpp"
#include "io/encoding.hpp"

namespace tindra::detail {
namespace {

class SplitStream final : public InputStream {
 public:
  explicit SplitStream(const Split& split)
      : reader_(split.file), start_(split.start), length_(split.length) {}

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = std::min<std::uint64_t>(buffer.size(), length_ - done_);
    if (count > 0) reader_.read(start_ + done_, buffer.first(count));
    done_ += count;
    return count;
  }

  [[nodiscard]] std::uint64_t bytesRead() const override { return done_; }

 private:
  FileReader reader_;
  std::uint64_t start_;
  std::uint64_t length_;
  std::uint64_t done_ = 0;
};

/// Shows the first bytes of a stream without consuming them.
class PeekedStream final : public InputStream {
 public:
  PeekedStream(std::unique_ptr<InputStream> source, std::size_t size) : source_(std::move(source)) {
    for (char byte = 0; head_.size() < size && source_->read({&byte, 1}) == 1;) head_ += byte;
  }

  [[nodiscard]] const std::string& head() const { return head_; }

  std::size_t read(std::span<char> buffer) override {
    if (head_.empty()) return source_->read(buffer);
    const std::size_t count = head_.copy(buffer.data(), buffer.size());
    head_.erase(0, count);
    return count;
  }

  [[nodiscard]] std::uint64_t bytesRead() const override { return source_->bytesRead(); }

 private:
  std::unique_ptr<InputStream> source_;
  std::string head_;
};

std::string readAll(InputStream& stream, std::size_t expectedSize) {
  // One byte to spare lets the read that finds the end happen without growing.
  std::string bytes(expectedSize + 1, '\0');
  std::size_t size = 0;
  while (const std::size_t count = stream.read(std::span{bytes}.subspan(size))) {
    size += count;
    if (size == bytes.size()) bytes.resize(2 * size);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace

std::unique_ptr<InputStream> openBytes(const Split& split) {
  return std::make_unique<SplitStream>(split);
}

std::unique_ptr<InputStream> openText(const InputFilePtr& file, const std::string& encoding) {
  std::unique_ptr<InputStream> stream = openBytes({file, 0, file->status.size});
  std::string head = file->head;
  if (const Compression compression = compressionOf(file->path); compression != Compression::none) {
    auto peeked = std::make_unique<PeekedStream>(decompress(std::move(stream), compression, file->path),
                                                 kLongestByteOrderMark);
    head = peeked->head();
    stream = std::move(peeked);
  }
  const std::string source = encodingToConvert(head, encoding);
  if (source.empty()) return stream;
  return convertToUtf8(std::move(stream), source, file->path);
}

bool isPlainText(const InputFile& file, const std::string& encoding) {
  return compressionOf(file.path) == Compression::none && encodingToConvert(file.head, encoding).empty();
}

std::string readWholeText(const InputFilePtr& file, const std::string& encoding) {
  std::string text = readAll(*openText(file, encoding), file->status.size);
  if (text.starts_with(kUtf8ByteOrderMark)) text.erase(0, kUtf8ByteOrderMark.size());
  return text;
}

std::string readWholeBytes(const InputFilePtr& file) {
  return readAll(*openBytes({file, 0, file->status.size}), file->status.size);
}

}  // namespace tindra::detail
