#pragma once

// Joins, subtraction and intersection: one input of each bucket goes into a table, and the other looks it up.

#include <array>

#include "tindra/rdd/kernels/scatter.hpp"
#include "tindra/shuffle/key_table.hpp"
#include "tindra/task/batch_writer.hpp"

namespace tindra::detail {

/// Where the values of each key lie in a bucket, in their order.
template <typename K>
class JoinTable {
 public:
  struct Link {
    const std::byte* value;
    std::uint32_t next;       ///< A position in `links`, counted from 1, or 0 at the end.
    std::uint32_t last : 31;  ///< Only in a key's first link, as is the next.
    std::uint32_t isMatched : 1;
  };

  explicit JoinTable(const std::shared_ptr<MemoryBudget>& memory) : keys(memory), share_(memory) {}

  template <typename V>
  void build(const Bucket& bucket) {
    keys.clear();
    links_.clear();
    bucket.forEachRecord([&](ByteReader& in, RecordKind) {
      const auto key = readWireKey<WireKey<K>>(in);
      if (auto* entry = keys.find(key))
        append(entry->value, in.next);
      else
        keys.insert(key, {in.next, 0, 0, 0});
      skip<V>(in);
      return true;
    });
  }

  /// Calls `use` with a reader of each value, until it returns false.
  template <typename Use>
  bool forEachValue(const Link& first, const Owner* owner, Use use) const {
    for (const Link* link = &first;; link = &links_[link->next - 1]) {
      if (!use(ByteReader{link->value, owner})) return false;
      if (link->next == 0) return true;
    }
  }

  KeyTable<WireKey<K>, Link> keys;

 private:
  void append(Link& first, const std::byte* value) {
    if (links_.size() == links_.capacity()) share_.cover(2 * links_.size() * sizeof(Link));
    links_.push_back({value, 0, 0, 0});
    const std::uint32_t position = static_cast<std::uint32_t>(links_.size()) & 0x7FFFFFFFU;
    (first.next == 0 ? first : links_[first.last - 1U]).next = position;
    first.last = position & 0x7FFFFFFFU;
  }

  Reservation share_;
  std::vector<Link> links_;  // the values after the first of each key
};

/// One input of a join. If `Outer`, its keys appear even where the other input lacks them.
template <typename V, bool Outer>
struct JoinSide {
  using Value = V;
  static constexpr bool kOuter = Outer;
};

template <typename Side, typename Other>
using JoinSlot = std::conditional_t<Other::kOuter, std::optional<typename Side::Value>, typename Side::Value>;

template <typename K, typename Left, typename Right>
using Joined = std::pair<K, std::pair<JoinSlot<Left, Right>, JoinSlot<Right, Left>>>;

/// Joins one bucket. `Probe` is the left input unless `Swapped`.
template <typename Probe, typename Build, bool Swapped, typename K, typename Out>
bool joinBucket(const Bucket& probes, const Bucket& built, JoinTable<K>& table, BatchWriter<Out>& writer) {
  using P = typename Probe::Value;
  using B = typename Build::Value;
  const auto emit = [&writer](const WireKey<K>& key, auto probe, auto build) {
    return writer.emitResultOf([&] {
      using Both = typename Out::second_type;
      if constexpr (Swapped)
        return Out{keyFromWire<K>(key), Both{build(), probe()}};
      else
        return Out{keyFromWire<K>(key), Both{probe(), build()}};
    });
  };
  // The slots are spelled out, so that a value that is itself an optional is wrapped and not converted.
  const auto probeAt = [](ByteReader at) {
    return [at]() mutable {
      if constexpr (Build::kOuter)
        return std::optional<P>{std::in_place, decode<P>(at)};
      else
        return decode<P>(at);
    };
  };
  const auto buildAt = [](ByteReader at) {
    return [at]() mutable {
      if constexpr (Probe::kOuter)
        return std::optional<B>{std::in_place, decode<B>(at)};
      else
        return decode<B>(at);
    };
  };

  table.template build<B>(built);
  const bool wantsMore = probes.forEachRecord([&, finder = table.keys.finder()](ByteReader& in, RecordKind) {
    const auto key = readWireKey<WireKey<K>>(in);
    const ByteReader value = in;
    skip<P>(in);
    if (auto* entry = finder.find(key)) {
      if constexpr (Build::kOuter) entry->value.isMatched = 1;
      return table.forEachValue(entry->value, built.owner,
                                [&](ByteReader match) { return emit(key, probeAt(value), buildAt(match)); });
    }
    if constexpr (Probe::kOuter) return emit(key, probeAt(value), [] { return std::optional<B>{}; });
    return true;
  });
  if (!wantsMore) return false;
  if constexpr (Build::kOuter) {
    for (const auto& entry : table.keys.entries()) {
      const auto emitAlone = [&](ByteReader value) {
        return emit(entry.key, [] { return std::optional<P>{}; }, buildAt(value));
      };
      if (entry.value.isMatched == 0 && !table.forEachValue(entry.value, built.owner, emitAlone))
        return false;
    }
  }
  return writer.flush();
}

template <typename K, typename Left, typename Right>
Compute joining(std::vector<Exchange> exchanges) {
  return [exchanges = std::move(exchanges)](const Computation& computation, Sink sink) {
    JoinTable<K> table{computation.task.memory()};
    BatchWriter<Joined<K, Left, Right>> writer{computation.task, sink};
    const std::array<HashRecord, 2> hashers{hashRecord<K, typename Left::Value>,
                                            hashRecord<K, typename Right::Value>};
    // The table is made of the smaller input.
    constexpr std::size_t kGrowth = kTableBytesPerByte<typename decltype(table.keys)::Entry, K,
                                                       typename Left::Value, typename Right::Value> /
                                    2;
    return forEachKeyedBucket(exchanges, hashers, kGrowth, computation, [&](std::span<const Bucket> buckets) {
      if (buckets[1].bytes <= buckets[0].bytes)
        return joinBucket<Left, Right, false>(buckets[0], buckets[1], table, writer);
      return joinBucket<Right, Left, true>(buckets[1], buckets[0], table, writer);
    });
  };
}

enum class Membership {
  absent,     ///< Keeps every element whose key the second input lacks.
  firstMatch  ///< Keeps the first element of each key that it has.
};

/// Filters the first input by the keys of the second, whose values are `Nothing`.
template <typename By>
Compute filteringByKeys(std::vector<Exchange> exchanges, Membership membership) {
  using K = typename By::Key;
  using V = typename By::Value;
  return [exchanges = std::move(exchanges), membership](const Computation& computation, Sink sink) {
    KeyTable<WireKey<K>, bool> isSeen{computation.task.memory()};
    BatchWriter<typename By::Element> writer{computation.task, sink};
    const std::array<HashRecord, 2> hashers{hashRecord<K, V>, hashRecord<K, Nothing>};
    return forEachKeyedBucket(
        exchanges, hashers, kTableBytesPerByte<typename decltype(isSeen)::Entry, K, Nothing>, computation,
        [&](std::span<const Bucket> buckets) {
          isSeen.clear();
          buckets[1].forEachRecord([&](ByteReader& in, RecordKind) {
            isSeen.findOrInsert(readWireKey<WireKey<K>>(in));
            skip<Nothing>(in);
            return true;
          });
          const auto emitIfKept = [&, finder = isSeen.finder()](ByteReader& in, RecordKind) {
            const auto key = readWireKey<WireKey<K>>(in);
            auto* entry = finder.find(key);
            if (membership == Membership::absent ? entry == nullptr
                                                 : entry != nullptr && !std::exchange(entry->value, true)) {
              return writer.emitResultOf([&] { return By::make(keyFromWire<K>(key), decode<V>(in)); });
            }
            skip<V>(in);
            return true;
          };
          return buckets[0].forEachRecord(emitIfKept) && writer.flush();
        });
  };
}

}  // namespace tindra::detail
