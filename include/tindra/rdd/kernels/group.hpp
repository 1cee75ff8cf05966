#pragma once

// groupByKey and cogroup.

#include <array>

#include "tindra/rdd/kernels/scatter.hpp"
#include "tindra/shuffle/key_table.hpp"
#include "tindra/task/batch_writer.hpp"

namespace tindra::detail {

/// One group alone, a pair of two, or a tuple of more.
template <typename V, typename... Rest>
auto bundle(Group<V> first, Group<Rest>... rest) {
  if constexpr (sizeof...(Rest) == 0)
    return first;
  else if constexpr (sizeof...(Rest) == 1)
    return std::pair<Group<V>, Group<Rest>...>{std::move(first), std::move(rest)...};
  else
    return std::tuple<Group<V>, Group<Rest>...>{std::move(first), std::move(rest)...};
}

template <typename K, typename... Values>
using Grouped = std::pair<K, decltype(bundle(std::declval<Group<Values>>()...))>;

/// Lays the values of a bucket out by key, in two passes: one measures each group, and one copies into it.
template <typename K, typename... Values>
class Grouper {
 public:
  /// One input's values of one key.
  struct Run {
    std::size_t count;
    std::size_t size;
    std::byte* end;
  };
  using Table = KeyTable<WireKey<K>, std::array<Run, sizeof...(Values)>>;

  explicit Grouper(const Task& task) : memory_(task.memory()), table_(memory_) {}

  bool emitGroups(std::span<const Bucket> buckets, BatchWriter<Grouped<K, Values...>>& writer) {
    return emitGroups(buckets, writer, std::index_sequence_for<Values...>{});
  }

 private:
  template <std::size_t... Input>
  bool emitGroups(std::span<const Bucket> buckets, BatchWriter<Grouped<K, Values...>>& writer,
                  std::index_sequence<Input...>) {
    table_.clear();
    (measure<Values, Input>(buckets[Input]), ...);
    layOut();
    (fill<Values, Input>(buckets[Input]), ...);
    const Owner owner = buffer_;
    const auto make = [&owner, entries = table_.entries()](std::size_t i) {
      const auto& runs = entries[i].value;
      return Grouped<K, Values...>{
          keyFromWire<K>(entries[i].key),
          bundle(Group<Values>{
              owner, {runs[Input].end - runs[Input].size, runs[Input].size}, runs[Input].count}...)};
    };
    return writer.emitEach(table_.size(), make) && writer.flush();
  }

  template <typename V, std::size_t Input>
  void measure(const Bucket& bucket) {
    auto finder = table_.finder();
    bucket.forEachRecord([&](ByteReader& in, RecordKind) {
      const auto key = readWireKey<WireKey<K>>(in);
      auto* entry = finder.find(key);
      if (entry == nullptr) {
        entry = &table_.insert(key, {});
        finder = table_.finder();
      }
      const std::byte* const value = in.next;
      skip<V>(in);
      Run& run = entry->value[Input];
      ++run.count;
      run.size += static_cast<std::size_t>(in.next - value);
      return true;
    });
  }

  void layOut() {
    std::size_t total = 0;
    for (const auto& entry : table_.entries()) {
      for (const Run& run : entry.value) total += run.size;
    }
    // Groups of the last bucket may have been kept.
    if (buffer_.use_count() == 1)
      buffer_->clear();
    else
      buffer_ = std::make_shared<Arena>(memory_);
    std::byte* next = buffer_->allocate(total);
    for (auto& entry : table_.entries()) {
      for (Run& run : entry.value) run.end = std::exchange(next, next + run.size);
    }
  }

  template <typename V, std::size_t Input>
  void fill(const Bucket& bucket) {
    const auto finder = table_.finder();
    for (Bucket piece = bucket; const Segment& segment : bucket.segments) {
      piece.segments = {&segment, 1};
      piece.forEachRecord([finder](ByteReader& in, RecordKind) {
        Run& run = finder.find(readWireKey<WireKey<K>>(in))->value[Input];
        const std::byte* const value = in.next;
        skip<V>(in);
        const auto size = static_cast<std::size_t>(in.next - value);
        copyBytes(std::exchange(run.end, run.end + size), value, size);
        return true;
      });
      buffer_->relieve();
    }
  }

  std::shared_ptr<MemoryBudget> memory_;
  Table table_;
  std::shared_ptr<Arena> buffer_;
};

template <typename K, typename... Values>
Compute grouping(std::vector<Exchange> exchanges) {
  return [exchanges = std::move(exchanges)](const Computation& computation, Sink sink) {
    Grouper<K, Values...> grouper{computation.task};
    BatchWriter<Grouped<K, Values...>> writer{computation.task, sink};
    const std::array<HashRecord, sizeof...(Values)> hashers{hashRecord<K, Values>...};
    return forEachKeyedBucket(
        exchanges, hashers, kTableBytesPerByte<typename Grouper<K, Values...>::Table::Entry, K, Values...>,
        computation, [&](std::span<const Bucket> buckets) { return grouper.emitGroups(buckets, writer); });
  };
}

}  // namespace tindra::detail
