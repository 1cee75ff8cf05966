#include "io/object_file.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <array>
#include <bit>

#include "io/compression.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "object files hold numbers as they lie in memory");

constexpr std::string_view kMagic = "TINDRAOB";
constexpr std::uint64_t kVersion = 1;
constexpr std::size_t kCheckedHeaderBytes = 24;
constexpr std::size_t kLongestSignature = std::size_t{1} << 20U;

/// One element may be this large. Beyond that a size is taken for damage, before any space is found for it.
constexpr std::uint64_t kLargestBlock = std::uint64_t{1} << 38U;

template <typename T>
std::string_view bytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

ObjectFileWriter::ObjectFileWriter(PartWriter& part, std::string_view signature) : part_(&part) {
  part.write(kMagic);
  part.write(bytesOf(kVersion));
  write(signature, 1);
}

void ObjectFileWriter::write(std::string_view elements, std::size_t count) {
  ObjectFileReader::Header header{count, elements.size(), XXH3_64bits(elements.data(), elements.size()), 0};
  header.checksum = XXH3_64bits_withSeed(&header, kCheckedHeaderBytes, blocks_++);
  part_->write(bytesOf(header));
  part_->write(elements);
}

ObjectFileReader::ObjectFileReader(const InputFilePtr& file, std::string_view signature)
    : file_(file),
      stream_(decompress(openBytes({file, 0, file->status.size}), compressionOf(file->path), file->path)) {
  std::array<char, kMagic.size()> magic{};
  if (!tryRead(magic.data(), magic.size()) || std::string_view{magic.data(), magic.size()} != kMagic)
    fail("it is not an object file of Tindra");
  std::uint64_t version = 0;
  if (!tryRead(&version, sizeof version)) fail("it is cut short");
  if (version != kVersion)
    fail(fmt::format("it has format version {}, and this Tindra reads up to {}", version, kVersion));

  const Header header = readHeader();
  if (header.size > kLongestSignature) fail("it is damaged");
  std::string stored(header.size, '\0');
  readPayload(header, stored.data());
  if (stored != signature) fail(fmt::format("it holds elements of the type {}, not {}", stored, signature));
}

std::pair<std::span<const std::byte>, std::size_t> ObjectFileReader::next(Arena& arena) {
  const Header header = readHeader();
  std::byte* const payload = arena.allocate(header.size);
  readPayload(header, payload);
  if (char extra = 0; header.count == 0 && tryRead(&extra, 1)) fail("something follows its end");
  return {{payload, header.size}, header.count};
}

bool ObjectFileReader::tryRead(void* target, std::size_t size) {
  for (std::span rest{static_cast<char*>(target), size}; !rest.empty();) {
    const std::size_t count = stream_->read(rest);
    if (count == 0) return false;
    rest = rest.subspan(count);
  }
  return true;
}

ObjectFileReader::Header ObjectFileReader::readHeader() {
  Header header{};
  if (!tryRead(&header, sizeof header)) fail("it is cut short");
  if (header.checksum != XXH3_64bits_withSeed(&header, kCheckedHeaderBytes, blocks_++) ||
      header.size > kLargestBlock)
    fail("it is damaged");
  return header;
}

void ObjectFileReader::readPayload(const Header& header, void* target) {
  if (!tryRead(target, header.size)) fail("it is cut short");
  if (header.payloadChecksum != XXH3_64bits(target, header.size)) fail("it is damaged");
}

void ObjectFileReader::fail(std::string_view reason) const {
  throw IoError(fmt::format("cannot read '{}': {}", file_->path, reason));
}

}  // namespace tindra::detail
