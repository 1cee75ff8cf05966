#pragma once

// The map side of keyed operators. A keyed record is a wire key and then a value.

#include "tindra/rdd/functions.hpp"
#include "tindra/rdd/handle.hpp"

namespace tindra::detail {

/// The value of a record that is only a key.
struct Nothing {};

/// Reads a pair as a key and a value.
template <typename T>
struct ByKey {
  using Element = T;
  using Key = KeyOf<T>;
  using Value = ValueOf<T>;
  static const Key& key(const T& element) { return element.first; }
  static const Value& value(const T& element) { return element.second; }
  static T make(Key key, Value value) { return {std::move(key), std::move(value)}; }
};

/// Reads a pair as a key alone.
template <typename T>
struct ByKeyAlone : ByKey<T> {
  using Value = Nothing;
  static Nothing value(const T&) { return {}; }
};

/// Reads a whole element as a key.
template <typename T>
struct ByElement {
  using Element = T;
  using Key = T;
  using Value = Nothing;
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): it is given elements of a batch
  static const T& key(const T& element) { return element; }
  static Nothing value(const T&) { return {}; }
  static T make(T&& key, Nothing) { return std::move(key); }
};

[[noreturn]] void rejectPartitioner(const Partitioner& partitioner, const CallSite& site);
[[noreturn]] void throwBadPartition(const Partitioner& partitioner, std::size_t partition);

/// Finds the bucket of a key: its partition by the partitioner, and the bucket within that by its hash.
template <typename K>
class KeyRouter {
 public:
  /// @throws InvalidArgument if `partitioner`, which must outlive the router, is for another type of key.
  KeyRouter(const Partitioner& partitioner, BucketLayout layout, const CallSite& site)
      : custom_(dynamic_cast<const KeyPartitioner<K>*>(&partitioner)),
        buckets_(layout.buckets()),
        layout_(layout) {
    if (custom_ == nullptr && dynamic_cast<const HashPartitioner*>(&partitioner) == nullptr)
      rejectPartitioner(partitioner, site);
  }

  [[nodiscard]] bool isHash() const { return custom_ == nullptr; }

  [[nodiscard, gnu::always_inline]] std::size_t bucketOf(const WireKey<K>& key) const {
    if (custom_ == nullptr) [[likely]]
      return scaleHash(hashOf(key), buckets_);
    return customBucketOf(key);
  }

  [[nodiscard]] std::size_t partitionOf(const K& key, KeyEncoder<K>& encoder) const {
    return custom_ == nullptr ? scaleHash(hashOf(encoder(key)), layout_.partitions) : customPartitionOf(key);
  }

 private:
  [[nodiscard, gnu::noinline]] std::size_t customBucketOf(const WireKey<K>& key) const {
    return customPartitionOf(keyFromWire<K>(key)) * layout_.fanout + scaleHash(hashOf(key), layout_.fanout);
  }

  [[nodiscard]] std::size_t customPartitionOf(const K& key) const {
    const std::size_t partition = custom_->getPartition(key);
    if (partition >= layout_.partitions) throwBadPartition(*custom_, partition);
    return partition;
  }

  const KeyPartitioner<K>* custom_;
  std::size_t buckets_;
  BucketLayout layout_;
};

template <typename K, typename V>
[[gnu::always_inline]] inline void writeKeyed(RecordWriter::Appender out, const KeyRouter<K>& router,
                                              const WireKey<K>& key, const V& value) {
  std::byte* const record = out.append(router.bucketOf(key), wireSize(key) + encodedSize(value));
  encodeAt(writeWireKey(record, key), value);
}

/// Writes each element as a keyed record.
template <typename By, typename K = typename By::Key>
void scatterRaw(std::span<const typename By::Element> elements, KeyRouter<K> router, KeyEncoder<K>& encoder,
                RecordWriter& writer) {
  const auto out = writer.appender();
  encoder.template encodeAll<By>(elements, [=](std::size_t i, const WireKey<K>& key) {
    writeKeyed(out, router, key, By::value(elements[i]));
  });
}

/// Brings the keyed records of `input` to the partitions of `partitioner`.
template <typename By>
Exchange exchangeByKey(const Handle& input, const PartitionerPtr& partitioner, const CallSite& site) {
  using K = typename By::Key;
  const auto layout = BucketLayout::fine(partitioner->numPartitions());
  return input.exchange(*partitioner, layout,
                        [partitioner, router = KeyRouter<K>{*partitioner, layout, site}](
                            const Computation& computation, RecordWriter& writer) {
                          KeyEncoder<K> encoder;
                          computation.pushParent([&](Batch batch) {
                            scatterRaw<By>(batch.view<typename By::Element>(), router, encoder, writer);
                            return true;
                          });
                        });
}

/// Shuffles whole pairs, in their order, to the partitions of `partitioner`.
template <typename T>
Exchange shufflePairs(const Handle& input, const PartitionerPtr& partitioner, const CallSite& site) {
  using K = KeyOf<T>;
  const auto layout = BucketLayout::coarse(partitioner->numPartitions());
  const auto scatter = [partitioner, shared = KeyRouter<K>{*partitioner, layout, site}](
                           const Computation& computation, RecordWriter& writer) {
    KeyEncoder<K> encoder;
    computation.pushParent([&](Batch batch) {
      const auto out = writer.appender();
      const KeyRouter<K> router = shared;
      const std::span pairs = batch.view<T>();
      if (router.isHash()) {
        encoder.template encodeAll<ByKey<T>>(
            pairs, [=](std::size_t i, const WireKey<K>& key) { out.write(router.bucketOf(key), pairs[i]); });
      } else {
        for (const T& pair : pairs) out.write(router.partitionOf(pair.first, encoder), pair);
      }
      return true;
    });
  };
  return input.shuffle(layout, scatter, partitioner->summaries());
}

/// The `HashRecord` of keyed records whose raw values are `V` and whose combined ones are `State`.
template <typename K, typename V, typename State = V>
std::uint64_t hashRecord(ByteReader& in, RecordKind kind) {
  const std::uint64_t hash = hashOf(readWireKey<WireKey<K>>(in));
  if (kind == RecordKind::raw)
    skip<V>(in);
  else
    skip<State>(in);
  return hash;
}

/// About the fewest bytes that a `T` takes where most are distinct.
template <typename T>
inline constexpr std::size_t kLeastSize = Flat<T> ? kFixedSize<T> : 4;

/// The `memoryPerByte` of a table of `Entry`, which may be half empty, if each record has a key of its own.
template <typename Entry, typename K, typename... Values>
inline constexpr std::size_t kTableBytesPerByte =
    (2 * sizeof(Entry) + 16) / (kLeastSize<K> + std::min({kLeastSize<Values>...}));

/// `Exchange::forEachBucket` for keyed records. `hashers` are by exchange.
bool forEachKeyedBucket(std::span<const Exchange> exchanges, std::span<const HashRecord> hashers,
                        std::size_t memoryPerByte, const Computation& computation,
                        FunctionRef<bool(std::span<const Bucket>)> use);

/// `wanted`, or else the partitioner of `input`, or else a hash into as many partitions as it has.
PartitionerPtr ownPartitioner(const Handle& input, const Partitioning& wanted, const CallSite& site);

/// The node of a wide operator that reads `exchanges`.
Handle wideNode(const Handle& input, const char* kind, const CallSite& site,
                std::span<const Exchange> exchanges, const PartitionerPtr& partitioner, Compute compute);

/// As `wideNode` for one exchange, under the name that Spark has for it.
Handle aggregatedNode(const Handle& input, const CallSite& site, const Exchange& exchange,
                      const PartitionerPtr& partitioner, Compute compute);

}  // namespace tindra::detail
