#pragma once

// combineByKey, on which reduceByKey, distinct and the like are built.

#include "tindra/rdd/kernels/scatter.hpp"
#include "tindra/shuffle/key_table.hpp"
#include "tindra/task/batch_writer.hpp"

namespace tindra::detail {

/// How the values of a key become one state. The mergers are as `mergeInto` takes them.
template <typename C, typename Create, typename MergeValue, typename MergeStates>
struct Aggregator {
  using State = C;
  Create create;
  MergeValue mergeValue;
  MergeStates mergeStates;
};

template <typename State, typename Create, typename MergeValue, typename MergeStates>
Aggregator<State, Create, MergeValue, MergeStates> aggregatorOf(Create create, MergeValue mergeValue,
                                                                MergeStates mergeStates) {
  return {std::move(create), std::move(mergeValue), std::move(mergeStates)};
}

/// The states of some keys, with the memory that they own charged to the budget.
template <typename K, typename State>
class StateTable : public KeyTable<WireKey<K>, Kept<State>> {
 public:
  explicit StateTable(const std::shared_ptr<MemoryBudget>& memory)
      : KeyTable<WireKey<K>, Kept<State>>(memory), heapShare_(memory) {}

  template <typename Value>
  void noteMerged(const Value& value) {
    if constexpr (kOwnsMemory) merged_ += encodedSize(value) + kAllocationOverhead;
  }

  /// Measures the states if they may have doubled.
  void checkGrowth() {
    if constexpr (kOwnsMemory) {
      if (merged_ > heapBytes_ + this->size() * kBytesPerVisit + kLeastMerged) [[unlikely]]
        measure();
    }
  }

  /// As of the last measuring.
  [[nodiscard]] std::size_t heapBytes() const { return heapBytes_; }

  void clearStates() {
    this->clear();
    merged_ = heapBytes_ = 0;
  }

 private:
  static constexpr bool kOwnsMemory = !std::is_trivially_destructible_v<Kept<State>>;
  static constexpr std::size_t kLeastMerged = std::size_t{256} << 10U;
  static constexpr std::size_t kBytesPerVisit = 32;

  void measure() {
    merged_ = heapBytes_ = 0;
    for (const auto& entry : this->entries())
      heapBytes_ += heapSizeOf(entry.value.get()) + (kBorrows<State> ? encodedSize(entry.value.get()) : 0);
    heapShare_.cover(heapBytes_);
  }

  Reservation heapShare_;
  std::size_t merged_ = 0;
  std::size_t heapBytes_ = 0;
};

/// The map side. It combines in a table that fits the processor's cache, and writes the table out when it is
/// full. If that did not at least halve the records, it writes a stretch of them raw before trying again.
/// All of this goes by counts, never by where batches end.
template <typename By, typename Aggregation>
class MapCombiner {
  using T = typename By::Element;
  using K = typename By::Key;
  using State = typename Aggregation::State;

 public:
  MapCombiner(const Task& task, Aggregation aggregation, KeyRouter<K> router, RecordWriter& writer,
              bool combines)
      : aggregation_(std::move(aggregation)),
        router_(router),
        writer_(&writer),
        table_(task.memory()),
        keyBytes_(task.memory()),
        rawLeft_(combines ? 0 : SIZE_MAX) {}

  void add(std::span<const T> elements) {
    while (!elements.empty()) {
      std::size_t taken = std::min(rawLeft_, elements.size());
      if (taken > 0) {
        scatterRaw<By>(elements.first(taken), router_, encoder_, *writer_);
        rawLeft_ -= taken;
      } else {
        taken = std::min(elements.size(), kMostKeysAtOnce - combined_ % kMostKeysAtOnce);
        combine(elements.first(taken));
        combined_ += taken;
        if (combined_ % kMostKeysAtOnce == 0 && isFull()) writeTable();
      }
      elements = elements.subspan(taken);
    }
  }

  void writeTable() {
    writer_->setKind(RecordKind::combined);
    const auto out = writer_->appender();
    const KeyRouter<K> router = router_;
    for (const auto& entry : table_.entries()) writeKeyed(out, router, entry.key, entry.value.get());
    if (combined_ < 2 * table_.size()) {
      rawLeft_ = std::exchange(rawStretch_, 4 * rawStretch_);
      writer_->setKind(RecordKind::raw);
    } else {
      rawStretch_ = kFirstRawStretch;
    }
    table_.clearStates();
    keyBytes_.clear();
    combined_ = keySize_ = 0;
  }

 private:
  static constexpr std::size_t kMostKeys = std::size_t{1} << 16U;
  static constexpr std::size_t kMostOwnedBytes = std::size_t{4} << 20U;
  static constexpr std::size_t kFirstRawStretch = 16 * kMostKeys;

  /// A table up to this size stays in the first-level cache, with hardly a collision.
  static constexpr std::size_t kFewKeys = 2048;

  static constexpr std::size_t kPrefetchDistance = 2048 / sizeof(T) + 1;

  using Entry = typename StateTable<K, State>::Entry;

  bool isFull() {
    table_.checkGrowth();
    return table_.size() > kMostKeys - kMostKeysAtOnce || keySize_ + table_.heapBytes() >= kMostOwnedBytes;
  }

  void merge(Entry& entry, const T& element) {
    entry.value.update([&](State& state) { mergeInto(aggregation_.mergeValue, state, By::value(element)); });
    table_.noteMerged(By::value(element));
  }

  /// `finder` is brought up to date.
  void mergeOrInsert(auto& finder, const WireKey<K>& key, const T& element) {
    if (Entry* entry = finder.find(key)) [[likely]] {
      merge(*entry, element);
    } else {
      insert(key, By::value(element));
      finder = table_.finder();
    }
  }

  /// Takes up to `kMostKeysAtOnce` elements.
  void combine(std::span<const T> elements) {
    auto finder = table_.finder();
    if (table_.size() < kFewKeys && (Flat<K> || table_.size() == 0)) {
      for (const T& element : elements) {
        __builtin_prefetch(&element + kPrefetchDistance);
        mergeOrInsert(finder, encoder_(By::key(element)), element);
      }
      return;
    }
    // Known keys go first, and then the others, so that neither loop has to guess. Each key keeps its order.
    WireKey<K>* const keys = keys_.get();
    std::array<std::uint32_t, kMostKeysAtOnce> homes{};
    encoder_.template encodeAll<By>(elements, [&, finder](std::size_t i, const WireKey<K>& key) {
      homes[i] = finder.prepare(key);
      std::construct_at(keys + i, key);
    });
    std::array<Entry*, kMostKeysAtOnce> found;
    finder.findPrepared({keys, elements.size()}, homes.data(), found.data());
    std::array<std::uint16_t, kMostKeysAtOnce> known;
    std::array<std::uint16_t, kMostKeysAtOnce> others;
    std::size_t knownCount = 0;
    for (std::size_t i = 0; i < elements.size(); ++i) {
      known[knownCount] = others[i - knownCount] = static_cast<std::uint16_t>(i);
      knownCount += std::size_t{found[i] != nullptr};
    }
    for (const std::size_t i : std::span{known}.first(knownCount)) merge(*found[i], elements[i]);
    for (const std::size_t i : std::span{others}.first(elements.size() - knownCount))
      mergeOrInsert(finder, keys[i], elements[i]);
  }

  void insert(const WireKey<K>& transient, const typename By::Value& value) {
    WireKey<K> key = transient;  // NOLINT(performance-unnecessary-copy-initialization): some are relocated
    if constexpr (!Flat<K>) {
      std::byte* const copy = keyBytes_.allocate(key.bytes().size());
      key.copyTo(copy);
      key.relocate(reinterpret_cast<const char*>(copy));
      keySize_ += key.bytes().size();
    }
    table_.insert(key, Kept<State>{std::invoke(aggregation_.create, value)});
    table_.noteMerged(value);
  }

  Aggregation aggregation_;
  KeyRouter<K> router_;
  RecordWriter* writer_;
  KeyEncoder<K> encoder_;
  KeyBuffer<WireKey<K>> keys_;
  StateTable<K, State> table_;
  Arena keyBytes_;
  std::size_t keySize_ = 0;
  std::size_t combined_ = 0;  // elements that went into the table
  std::size_t rawLeft_;
  std::size_t rawStretch_ = kFirstRawStretch;
};

/// The reduce side: merges all records of a bucket into `table`, whose keys then point into the bucket.
template <typename K, typename V, typename Aggregation, typename State = typename Aggregation::State>
void combineBucket(const Bucket& bucket, Aggregation& aggregation, StateTable<K, State>& table) {
  auto finder = table.finder();
  const auto add = [&](const WireKey<K>& key, auto value, auto& merge, auto&& create) {
    table.noteMerged(value);
    table.checkGrowth();
    if (auto* entry = finder.find(key)) {
      entry->value.update([&](State& state) { mergeInto(merge, state, value); });
    } else {
      table.insert(key, Kept<State>{call(create, std::move(value))});
      finder = table.finder();
    }
  };
  bucket.forEachRecord([&](ByteReader& in, RecordKind kind) {
    const auto key = readWireKey<WireKey<K>>(in);
    if (kind == RecordKind::raw)
      add(key, decode<V>(in), aggregation.mergeValue, aggregation.create);
    else
      add(key, decode<State>(in), aggregation.mergeStates, [](State state) { return state; });
    return true;
  });
}

template <typename By, typename Aggregation>
Scatter combiningScatter(const PartitionerPtr& partitioner, Aggregation aggregation, const CallSite& site,
                         bool combines = true) {
  const KeyRouter<typename By::Key> router{*partitioner, BucketLayout::fine(partitioner->numPartitions()),
                                           site};
  return [partitioner, router, combines, aggregation = std::move(aggregation)](const Computation& computation,
                                                                               RecordWriter& writer) {
    MapCombiner<By, Aggregation> combiner{computation.task, aggregation, router, writer, combines};
    computation.pushParent([&](Batch batch) {
      combiner.add(batch.view<typename By::Element>());
      return true;
    });
    combiner.writeTable();
  };
}

/// Emits `Out::make(key, state)` for each key of `exchange`, whose raw values are `V`.
template <typename Out, typename V, typename Aggregation>
Compute combining(Exchange exchange, Aggregation shared) {
  using K = typename Out::Key;
  using State = typename Aggregation::State;
  return [exchange = std::move(exchange), shared = std::move(shared)](const Computation& computation,
                                                                      Sink sink) {
    Aggregation aggregation = shared;
    StateTable<K, State> table{computation.task.memory()};
    BatchWriter<typename Out::Element> writer{computation.task, sink};
    const HashRecord hasher = hashRecord<K, V, State>;
    return forEachKeyedBucket(
        {&exchange, 1}, {&hasher, 1}, kTableBytesPerByte<typename StateTable<K, State>::Entry, K, V, State>,
        computation, [&](std::span<const Bucket> buckets) {
          table.clearStates();
          combineBucket<K, V>(buckets.front(), aggregation, table);
          const auto make = [entries = table.entries()](std::size_t i) {
            return Out::make(keyFromWire<K>(entries[i].key), std::move(entries[i].value.get()));
          };
          return writer.emitEach(table.size(), make) && writer.flush();
        });
  };
}

template <typename By, typename Out, typename Aggregation>
Handle combineByKey(const Handle& input, const PartitionerPtr& partitioner, const Aggregation& aggregation,
                    const CallSite& site, bool mapSideCombine = true) {
  const Exchange exchange =
      input.exchange(*partitioner, BucketLayout::fine(partitioner->numPartitions()),
                     combiningScatter<By>(partitioner, aggregation, site, mapSideCombine));
  return aggregatedNode(input, site, exchange, partitioner,
                        combining<Out, typename By::Value>(exchange, aggregation));
}

/// Counts the elements of each key.
inline auto countingAggregator() {
  return aggregatorOf<std::size_t>([](Nothing) { return std::size_t{1}; },
                                   [](std::size_t count, Nothing) { return count + 1; }, std::plus<>{});
}

}  // namespace tindra::detail
