#pragma once

// Cuts the range of a sort's keys into buckets, from a sample of them.

#include <algorithm>
#include <bit>

#include "tindra/base/stable_sort.hpp"
#include "tindra/lineage/summary.hpp"
#include "tindra/rdd/functions.hpp"
#include "tindra/rdd/handle.hpp"
#include "tindra/rdd/kernels/random.hpp"
#include "tindra/serial/order_words.hpp"
#include "tindra/shuffle/word_sort.hpp"

namespace tindra::detail {

template <typename Less>
struct KeyOrder {
  /// Only the natural order can be spelled in words.
  static constexpr bool kIsNatural = std::same_as<Less, NaturalOrder>;

  Less less;
  bool isDescending = false;

  template <typename K>
  bool operator()(const K& left, const K& right) const {
    return isDescending ? less(right, left) : less(left, right);
  }

  template <typename K>
  [[nodiscard]] OrderWord wordOf(const K& key, std::size_t index) const {
    if constexpr (kIsNatural) {
      const OrderWord found = orderWordOf(key, index);
      return {found.state, found.word ^ (0 - std::uint64_t{isDescending})};
    } else {
      return {OrderWord::State::opaque};
    }
  }
};

/// Sorted bounds, searched by one word of a key where that is enough.
template <typename K, typename Order>
class RangeTable {
 public:
  RangeTable(std::vector<Kept<K>> bounds, Order order)
      : bounds_(std::move(bounds)), order_(std::move(order)) {
    while (!OneWord<K> && bounds_.size() > 1 && sharedWords_.size() < kMostSharedWords) {
      const OrderWord least = order_.wordOf(bounds_.front().get(), sharedWords_.size());
      if (least.word != order_.wordOf(bounds_.back().get(), sharedWords_.size()).word ||
          order_.wordOf(bounds_.front().get(), sharedWords_.size() + 1).state != OrderWord::State::found)
        break;
      sharedWords_.push_back(least.word);
    }
    for (const Kept<K>& bound : bounds_) words_.push_back(wordOf(bound.get()));
    for (const std::uint64_t word : words_)
      tieEnds_.push_back(static_cast<std::size_t>(std::ranges::upper_bound(words_, word) - words_.begin()));
    tieEnds_.push_back(bounds_.size());
    words_.resize(std::bit_ceil(bounds_.size() + 1), UINT64_MAX);
  }

  /// The number of bounds that come before `key`.
  [[nodiscard]] std::size_t find(const K& key) const {
    const std::uint64_t word = wordOf(key);
    std::size_t first = 0;
    for (std::size_t step = words_.size() / 2; step > 0; step /= 2)
      first += step & (0 - std::size_t{words_[first + step - 1] < word});
    return amongTies(key, word, first);
  }

  /// Calls `use(pair, find(pair.first))` for each of `pairs`. Many searches run side by side, which is much
  /// faster.
  template <typename T, typename Use>
  void findEach(std::span<const T> pairs, Use use) const {
    if constexpr (!Order::kIsNatural) {
      // Input that is sorted already stays between two bounds for long.
      for (std::size_t last = 0, streak = 0; const T& pair : pairs) {
        const bool stays = streak > 1 && (last == 0 || order_(bounds_[last - 1].get(), pair.first)) &&
                           (last == bounds_.size() || !order_(bounds_[last].get(), pair.first));
        const std::size_t position = stays ? last : amongTies(pair.first, words_.front(), 0);
        streak = position == std::exchange(last, position) ? streak + 1 : 0;
        use(pair, position);
      }
      return;
    }
    std::array<std::uint64_t, kWordsAtOnce> words{};
    std::array<std::uint32_t, kWordsAtOnce> firsts;
    while (!pairs.empty()) {
      const std::span some = pairs.first(std::min(pairs.size(), kWordsAtOnce));
      for (std::size_t i = 0; i < some.size(); ++i) words[i] = wordOf(some[i].first);
      countSmallerWords(words_, std::span{words}.first(some.size()), firsts.data());
      for (std::size_t i = 0; i < some.size(); ++i)
        use(some[i], amongTies(some[i].first, words[i], firsts[i]));
      pairs = pairs.subspan(some.size());
    }
  }

  /// Whether `key` ties with the bound at `find(key)`.
  [[nodiscard]] bool isBound(const K& key, std::size_t position) const {
    return position < bounds_.size() && !order_(key, bounds_[position].get());
  }

 private:
  static constexpr std::size_t kWordsAtOnce = 256;

  static constexpr std::size_t kMostSharedWords = 8;

  /// The word after those that all bounds share, as URLs do. A key that lacks them gets the least or the
  /// greatest.
  [[nodiscard]] std::uint64_t wordOf(const K& key) const {
    if constexpr (OneWord<K> || !Order::kIsNatural) return order_.wordOf(key, 0).word;
    for (std::size_t index = 0;; ++index) {
      const std::uint64_t word = order_.wordOf(key, index).word;
      if (index == sharedWords_.size()) return word;
      if (word != sharedWords_[index]) return word < sharedWords_[index] ? 0 : UINT64_MAX;
    }
  }

  /// `first` is the number of bounds whose word is smaller than `word`, that of `key`.
  [[nodiscard]] std::size_t amongTies(const K& key, std::uint64_t word, std::size_t first) const {
    if ((Order::kIsNatural && OneWord<K>) || words_[first] != word) return first;
    const std::span tied{bounds_.data() + first, bounds_.data() + tieEnds_[first]};
    return first + static_cast<std::size_t>(
                       std::ranges::partition_point(
                           tied, [&](const Kept<K>& bound) { return order_(bound.get(), key); }) -
                       tied.begin());
  }

  std::vector<Kept<K>> bounds_;
  Order order_;
  std::vector<std::uint64_t> sharedWords_;
  std::vector<std::uint64_t> words_;  // padded to a power of two
  std::vector<std::size_t> tieEnds_;  // by bound: the first with a larger word
};

/// Keys from all over one partition.
template <typename K>
struct KeySample {
  std::vector<Kept<K>> keys;
  std::size_t elements = 0;
};

/// Takes one key at random from each stretch of a partition. When it has twice `wanted`, or `mostBytes`, the
/// stretches double.
template <typename T>
KeySample<KeyOf<T>> sampleKeys(const Computation& computation, std::size_t wanted, std::size_t mostBytes) {
  KeySample<KeyOf<T>> sample;
  auto& keys = sample.keys;
  Random random{0, computation.partition};
  std::size_t stretch = 1;
  std::size_t bytes = 0;
  std::size_t next = 0;
  computation.pushParent([&](Batch batch) {
    for (; next < sample.elements + batch.size; next = keys.size() * stretch + random.below(stretch)) {
      keys.emplace_back(batch.elements<T>()[next - sample.elements].first);
      bytes += encodedSize(keys.back().get());
      if (keys.size() % 2 != 0 || (keys.size() < 2 * wanted && (bytes < mostBytes || keys.size() < 4)))
        continue;
      const std::size_t half = keys.size() / 2;
      bytes = 0;
      for (std::size_t i = 0; i < half; ++i) {
        std::swap(keys[i], keys[2 * i + random.below(2)]);
        bytes += encodedSize(keys[i].get());
      }
      keys.erase(keys.begin() + static_cast<std::ptrdiff_t>(half), keys.end());
      stretch *= 2;
    }
    sample.elements += batch.size;
    return true;
  });
  return sample;
}

/// Enough to keep buckets within about a third of their mean size.
inline constexpr std::size_t kSamplesPerBucket = 32;

/// Bounds that cut the sampled keys into `buckets` of equal weight. Each bucket includes its upper bound.
template <typename K, typename Order>
std::vector<Kept<K>> chooseBounds(std::span<const KeySample<K>* const> samples, std::size_t buckets,
                                  const Order& order) {
  double total = 0;
  for (const auto* sample : samples) total += static_cast<double>(sample->elements);
  std::vector<std::pair<const Kept<K>*, double>> weighted;
  for (const auto* sample : samples) {
    // A small partition needs few of its keys.
    const auto elements = static_cast<double>(sample->elements);
    const std::size_t share = 1 + static_cast<std::size_t>(elements / std::max(total, 1.0) *
                                                           static_cast<double>(kSamplesPerBucket * buckets));
    const std::size_t count = std::min(share, sample->keys.size());
    for (std::size_t i = 0; i < count; ++i)
      weighted.emplace_back(&sample->keys[i * sample->keys.size() / count],
                            elements / static_cast<double>(count));
  }
  const auto sorted = sortedPointers(std::span{weighted}, [&](const auto& left, const auto& right) {
    return order(left.first->get(), right.first->get());
  });

  std::vector<Kept<K>> bounds;
  double weightSoFar = 0;
  for (const auto* entry : sorted) {
    const auto& [key, weight] = *entry;
    weightSoFar += weight;
    while (bounds.size() + 1 < buckets &&
           weightSoFar * static_cast<double>(buckets) >= total * static_cast<double>(bounds.size() + 1))
      bounds.push_back(*key);
  }
  return bounds;
}

/// What operators need of a range partitioner without knowing its order.
template <typename K>
class RangePartitionerBase : public KeyPartitioner<K> {
 public:
  [[nodiscard]] virtual bool isNatural() const = 0;
  [[nodiscard]] std::string toString() const override {
    return std::string{"Range("}.append(std::to_string(this->numPartitions())).append(")");
  }
};

/// Puts keys into partitions in their order. Its bounds come from a stage that runs with the first action.
template <typename K, typename Order>
class RangePartitioner final : public RangePartitionerBase<K> {
 public:
  using Table = RangeTable<K, Order>;

  RangePartitioner(BucketLayout layout, Summary table) : layout_(layout), table_(std::move(table)) {}

  [[nodiscard]] std::size_t numPartitions() const override { return layout_.partitions; }
  [[nodiscard]] std::size_t getPartition(const K& key) const override {
    return table().find(key) / layout_.fanout;
  }
  [[nodiscard]] std::vector<Dependency> summaries() const override { return table_.dependencies(); }
  [[nodiscard]] bool isNatural() const override { return Order::kIsNatural; }

  [[nodiscard]] BucketLayout layout() const { return layout_; }
  [[nodiscard]] const Table& table() const { return table_.get<Table>(); }

 private:
  BucketLayout layout_;
  Summary table_;
};

template <typename T, typename Order>
auto makeRangePartitioner(const Handle& input, std::size_t partitions, const Order& order) {
  using K = KeyOf<T>;
  // One partition needs no bounds, which saves computing the input twice.
  const BucketLayout layout = partitions == 1 ? BucketLayout::coarse(1) : BucketLayout::fine(partitions);
  const std::size_t sampled = partitions == 1 ? 0 : input.numPartitions();
  // One input partition may hold most of the data, so each keeps as many keys as memory allows.
  constexpr std::size_t kKeysInAll = std::size_t{1} << 17U;
  constexpr std::size_t kBytesInAll = std::size_t{16} << 20U;
  const std::size_t needed = kSamplesPerBucket * layout.buckets();
  const std::size_t wanted =
      std::clamp(std::max(kKeysInAll, needed) / (sampled + 1), kSamplesPerBucket / 4, needed / 2);
  return std::make_shared<const RangePartitioner<K, Order>>(
      layout, Summary::of(
                  input.node(), sampled,
                  [wanted, sampled](const Computation& computation) {
                    return sampleKeys<T>(computation, wanted, kBytesInAll / sampled);
                  },
                  [layout, order](const std::vector<const KeySample<K>*>& samples) {
                    return RangeTable<K, Order>{chooseBounds<K>(samples, layout.buckets(), order), order};
                  }));
}

}  // namespace tindra::detail
