#pragma once

// The reduce side of a sort. Its records are whole pairs, and equal keys keep their order.

#include "tindra/base/error.hpp"
#include "tindra/rdd/kernels/range_partitioner.hpp"
#include "tindra/rdd/kernels/scatter.hpp"
#include "tindra/shuffle/word_sort.hpp"
#include "tindra/task/records.hpp"

namespace tindra::detail {

template <typename T, typename Order>
class BucketSorter {
  using Key = std::conditional_t<Order::kIsNatural, ViewOf<KeyOf<T>>, KeyOf<T>>;

 public:
  BucketSorter(const Task& task, Order order) : order_(std::move(order)), share_(task.memory()) {}

  bool emitSorted(const Bucket& bucket, BatchWriter<T>& writer) {
    if (bucket.isIndivisible) return emitRecords(bucket, writer);
    const std::span<SortEntry> entries = listRecords(bucket);
    sortByWord(entries, scratch_);
    if constexpr (!(Order::kIsNatural && OneWord<Key>)) breakTies(entries);
    const auto make = [next = entries.data(), owner = bucket.owner](std::size_t i) {
      __builtin_prefetch(next[i + kPrefetchDistance].record);
      ByteReader in{next[i].record, owner};
      return decode<T>(in);
    };
    return writer.emitEach(entries.size(), make) && writer.flush();
  }

  /// Splits at sampled keys. Each of those gets a part of its own, so a split always makes progress.
  [[nodiscard]] Division divide(const OversizedBucket& bucket) const {
    constexpr std::size_t kKeysPerSegment = 64;
    KeySample<Key> sample;
    for (const Segment& segment : bucket.samples.front().segments) {
      ByteReader in{segment.begin};
      for (std::size_t taken = 0; in.next != segment.end && taken < kKeysPerSegment; ++taken)
        sample.keys.emplace_back(readKey(in));
    }
    sample.elements = sample.keys.size();
    const std::array<const KeySample<Key>*, 1> samples{&sample};
    std::vector<Kept<Key>> bounds =
        chooseBounds<Key>(samples, std::max<std::size_t>(2, bucket.wantedParts), order_);
    if (std::ranges::any_of(bounds,
                            [&](const Kept<Key>& bound) { return order_(bound.get(), bound.get()); })) {
      throw InvalidArgument("the order puts a key before itself; compare with < or >, not <= or >=");
    }
    std::vector<bool> isIndivisible(2 * bounds.size() + 1);
    for (std::size_t part = 1; part < isIndivisible.size(); part += 2) isIndivisible[part] = true;
    return {std::move(isIndivisible), [table = RangeTable<Key, Order>{std::move(bounds), order_}](
                                          std::size_t, ByteReader& in, RecordKind) {
              const Key key = readKey(in);
              const std::size_t position = table.find(key);
              return 2 * position + std::size_t{table.isBound(key, position)};
            }};
  }

 private:
  static constexpr std::size_t kPrefetchDistance = 16;

  /// Moves past a record.
  static Key readKey(ByteReader& in) {
    Key key = decode<Key>(in);
    skip<ValueOf<T>>(in);
    return key;
  }

  static Key keyOf(const SortEntry& entry) {
    ByteReader in{entry.record};
    return decode<Key>(in);
  }

  std::span<SortEntry> listRecords(const Bucket& bucket) {
    SortEntry* next = entries_.data();
    SortEntry* end = next + scratch_.size();
    bucket.forEachRecord([&](ByteReader& in, RecordKind) {
      if (next == end) [[unlikely]] {
        next = grow();
        end = entries_.data() + scratch_.size();
      }
      const std::byte* const record = in.next;
      *next++ = {order_.wordOf(readKey(in), 0).word, record};
      return true;
    });
    return {entries_.data(), next};
  }

  /// Returns the first new entry.
  SortEntry* grow() {
    const std::size_t before = scratch_.size();
    const std::size_t size = before + before / 2 + 1024;
    share_.cover(2 * size * sizeof(SortEntry));
    entries_.reserve(size + kPrefetchDistance);
    entries_.resize(size + kPrefetchDistance);
    scratch_ = std::vector<SortEntry>(size);
    return entries_.data() + before;
  }

  /// Sorts each run of equal words by the words that follow.
  void breakTies(std::span<SortEntry> all) {
    // Each is sorted by the word at its index, and has yet to be searched for runs.
    std::vector<std::pair<std::span<SortEntry>, std::size_t>> pending{{all, 0}};
    while (!pending.empty()) {
      const auto [entries, index] = pending.back();
      pending.pop_back();
      const auto first = std::ranges::adjacent_find(entries, {}, &SortEntry::word);
      if (first == entries.end()) continue;
      const std::span<SortEntry> run{first, std::find_if(first, entries.end(), [&](const SortEntry& entry) {
                                       return entry.word != first->word;
                                     })};
      if (run.end() != entries.end()) pending.emplace_back(std::span{run.end(), entries.end()}, index);

      const OrderWord::State state = order_.wordOf(keyOf(run.front()), index + 1).state;
      if (state == OrderWord::State::opaque) sortByComparing(run);
      if (state != OrderWord::State::found) continue;
      for (SortEntry& entry : run) entry.word = order_.wordOf(keyOf(entry), index + 1).word;
      sortByWord(run, scratch_);
      pending.emplace_back(run, index + 1);
    }
  }

  void sortByComparing(std::span<SortEntry> run) {
    share_.cover(2 * scratch_.size() * sizeof(SortEntry) + run.size() * (sizeof(Key) + 3 * sizeof(void*)));
    std::vector<std::pair<Key, const std::byte*>> keyed;
    keyed.reserve(run.size());
    for (const SortEntry& entry : run) keyed.emplace_back(keyOf(entry), entry.record);
    const auto sorted = sortedPointers(std::span{keyed}, [&](const auto& left, const auto& right) {
      return order_(left.first, right.first);
    });
    for (std::size_t i = 0; i < run.size(); ++i) run[i].record = sorted[i]->second;
  }

  Order order_;
  Reservation share_;
  std::vector<SortEntry> entries_;
  std::vector<SortEntry> scratch_;
};

/// Sorts each partition of `exchange`, whose buckets are in the order of their keys.
template <typename T, typename Order>
Compute sorting(Exchange exchange, Order order) {
  return
      [exchange = std::move(exchange), order = std::move(order)](const Computation& computation, Sink sink) {
        BucketSorter<T, Order> sorter{computation.task, order};
        BatchWriter<T> writer{computation.task, sink};
        constexpr std::size_t kPerRecord =
            3 * sizeof(SortEntry) + (Order::kIsNatural ? 0 : sizeof(KeyOf<T>) + 3 * sizeof(void*));
        constexpr std::size_t kMemoryPerByte = kPerRecord / (kLeastSize<KeyOf<T>> + kLeastSize<ValueOf<T>>);
        return Exchange::forEachBucket(
            {&exchange, 1}, computation,
            {[&](const OversizedBucket& bucket) { return sorter.divide(bucket); }, kMemoryPerByte},
            [&](std::span<const Bucket> buckets) { return sorter.emitSorted(buckets.front(), writer); });
      };
}

template <typename T, typename Order>
Handle sortByKey(const Handle& input, PartitionCount count, const Order& order, const CallSite& site) {
  const auto partitioner = makeRangePartitioner<T>(
      input, count.checkedOr(std::max<std::size_t>(1, input.numPartitions()), site), order);
  const auto scatter = [partitioner](const Computation& computation, RecordWriter& writer) {
    const auto& table = partitioner->table();
    computation.pushParent([&](Batch batch) {
      table.findEach(batch.view<T>(), [out = writer.appender()](const T& element, std::size_t bucket) {
        out.write(bucket, element);
      });
      return true;
    });
  };
  const Exchange exchange = input.shuffle(partitioner->layout(), scatter, partitioner->summaries());
  return input.derive({"ShuffledRDD",
                       site,
                       partitioner->numPartitions(),
                       {exchange.dependency()},
                       sorting<T>(exchange, order),
                       partitioner});
}

}  // namespace tindra::detail
