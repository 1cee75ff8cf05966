#include "tindra/shuffle/division.hpp"

#include <algorithm>
#include <map>

#include "tindra/serial/hash.hpp"

namespace tindra::detail {
namespace {

/// A key is frequent if it has one part in this many of a sample's bytes.
constexpr std::size_t kFrequentShare = 8;

void addFrequentHashes(const Bucket& sample, HashRecord hasher, std::vector<std::uint64_t>& frequent) {
  std::map<std::uint64_t, std::size_t> bytesByHash;
  std::size_t seen = 0;
  sample.forEachRecord([&](ByteReader& in, RecordKind kind) {
    const std::byte* const record = in.next;
    const std::uint64_t hash = hasher(in, kind);
    bytesByHash[hash] += static_cast<std::size_t>(in.next - record);
    seen += static_cast<std::size_t>(in.next - record);
    return seen < OversizedBucket::kHeadBytes;
  });
  for (const auto& [hash, bytes] : bytesByHash) {
    if (bytes * kFrequentShare >= seen) frequent.push_back(hash);
  }
}

}  // namespace

Division divideByHash(const OversizedBucket& bucket, std::span<const HashRecord> hashers) {
  std::vector<std::uint64_t> frequent;
  for (std::size_t input = 0; input < hashers.size(); ++input)
    addFrequentHashes(bucket.samples[input], hashers[input], frequent);

  std::vector<bool> isIndivisible(frequent.size(), true);
  isIndivisible.resize(frequent.size() + bucket.wantedParts, false);
  return {std::move(isIndivisible),
          [frequent, hashers, parts = bucket.wantedParts, seed = hashWord(bucket.level, kHashSeed)](
              std::size_t input, ByteReader& in, RecordKind kind) {
            const std::uint64_t hash = hashers[input](in, kind);
            const auto part = static_cast<std::size_t>(std::ranges::find(frequent, hash) - frequent.begin());
            return part < frequent.size() ? part : part + scaleHash(hashWord(hash, seed), parts);
          }};
}

}  // namespace tindra::detail
