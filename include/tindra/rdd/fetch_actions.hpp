#pragma once

#include "tindra/rdd/aggregate_ops.hpp"
#include "tindra/rdd/kernels/best.hpp"
#include "tindra/rdd/kernels/gather.hpp"
#include "tindra/rdd/kernels/scatter.hpp"
#include "tindra/rdd/kernels/transform.hpp"
#include "tindra/rdd/key_map.hpp"
#include "tindra/rdd/local_iterator.hpp"
#include "tindra/serial/order.hpp"

namespace tindra::detail {

[[noreturn]] void throwEmpty(const CallSite& site);

/// Calls `scan(partitions, missing)`, which returns how many elements it found, on ever more partitions until
/// `wanted` are found or none is left.
void scanUntil(const Handle& input, std::size_t wanted,
               FunctionRef<std::size_t(std::vector<std::size_t>, std::size_t)> scan);

bool isEmpty(const Handle& input, const CallSite& site);

template <typename T>
std::vector<Owned<T>> collectAll(const Handle& input, const CallSite& site) {
  auto parts = input.resultsOf(site, [](const Computation& computation) { return Gathered<T>{computation}; });
  return concatenate(parts);
}

/// The pairs of an RDD whose keys are distinct.
template <typename T>
auto collectMap(const Handle& input, const CallSite& site) {
  auto parts = input.resultsOf(site, [](const Computation& computation) { return Gathered<T>{computation}; });
  KeyMap<Owned<KeyOf<T>>, Owned<ValueOf<T>>> map;
  map.reserve(sizeOf(parts));
  for (auto& part : parts) {
    part->drain([&](std::vector<Owned<T>>& chunk) {
      for (auto& [key, value] : chunk) map.try_emplace(std::move(key), std::move(value));
    });
  }
  return map;
}

/// Actions that bring elements to the caller, as `Owned<T>`: `std::string` for `std::string_view`, and
/// `std::vector` for `Group`. A result that exceeds the memory budget fails the job.
template <typename T>
class FetchActions : public Operators<FetchActions<T>, T> {
 public:
  /// All elements, in the order of the partitions.
  [[nodiscard]] auto collect(Where where = Where::current()) const {
    if constexpr (checkOwning<Owned<T>>()) return collectAll<T>(this->source(), {"collect", where});
  }

  /// The first `count` elements, or all if there are fewer. Computes little more than those.
  [[nodiscard]] auto take(std::integral auto count, Where where = Where::current()) const {
    return taken(count > 0 ? static_cast<std::size_t>(count) : 0, {"take", where});
  }

  /// @throws EmptyCollection if there is none.
  [[nodiscard]] auto first(Where where = Where::current()) const {
    auto found = taken(1, {"first", where});
    if (found.empty()) throwEmpty({"first", where});
    return Owned<T>(std::move(found.front()));
  }

  /// Whether there is no element. Stops at the first.
  [[nodiscard]] bool isEmpty(Where where = Where::current()) const {
    return detail::isEmpty(this->source(), {"isEmpty", where});
  }

  /// The `count` smallest elements, smallest first. Of equal ones, the earlier comes first.
  template <typename Less = NaturalOrder>
  [[nodiscard]] auto takeOrdered(std::int64_t count, Less less = {}, Where where = Where::current()) const {
    if constexpr (checkOrder<Less, T>()) return best(count, less, {"takeOrdered", where});
  }

  /// The `count` largest elements, largest first. Of equal ones, the earlier comes first.
  ///
  ///     auto commonest = counts.top(10, [](const auto& a, const auto& b) { return a.second < b.second; });
  template <typename Less = NaturalOrder>
  [[nodiscard]] auto top(std::int64_t count, Less less = {}, Where where = Where::current()) const {
    if constexpr (checkOrder<Less, T>())
      return best(count, [less](const T& left, const T& right) { return less(right, left); }, {"top", where});
  }

  /// All elements as a range that computes a partition when the reader reaches it. A partition that exceeds
  /// memory waits on disk.
  ///
  ///     for (const std::string& line : lines.toLocalIterator()) std::cout << line << '\n';
  [[nodiscard]] auto toLocalIterator(Where where = Where::current()) const {
    if constexpr (kCheckValue<T> && checkOwning<Owned<T>>())
      return LocalRange<T>{this->source(), {"toLocalIterator", where}};
  }

  /// The pairs as a `KeyMap`. Of those with the same key, the last one wins.
  [[nodiscard]] auto collectAsMap(Where where = Where::current()) const {
    if constexpr (checkKeyed<T>() && checkOwning<Owned<T>>()) {
      const CallSite site{"collectAsMap", where};
      const auto keepLast = [](ValueOf<T>& kept, const ValueOf<T>& later) { kept = later; };
      return collectMap<T>(reducePairs<T>(this->source(), keepLast, {}, site).handle(), site);
    }
  }

  /// The values of `key`, in order. With a partitioner, only that key's partition is computed.
  [[nodiscard]] auto lookup(const KeyOf<T>& key, Where where = Where::current()) const {
    if constexpr (checkKeyed<T>() && checkOwning<Owned<ValueOf<T>>>()) {
      using K = KeyOf<T>;
      using V = ValueOf<T>;
      const CallSite site{"lookup", where};
      const auto emitMatch = [](const K* wanted, const T& pair, BatchWriter<V>& writer) {
        return !equalKeys<K>(pair.first, *wanted) || writer.emit(pair.second);
      };
      const Handle matches = this->source().mapped(site, expanding<T, V>(copiesOf(&key), emitMatch));
      const PartitionerPtr& partitioner = this->source().partitioner();
      const bool isPlaced = dynamic_cast<const HashPartitioner*>(partitioner.get()) != nullptr ||
                            dynamic_cast<const KeyPartitioner<K>*>(partitioner.get()) != nullptr;
      if (!isPlaced || !partitioner->summaries().empty()) return collectAll<V>(matches, site);
      KeyEncoder<K> encoder;
      const std::size_t partition =
          KeyRouter<K>{*partitioner, BucketLayout::coarse(partitioner->numPartitions()), site}.partitionOf(
              key, encoder);
      std::vector<std::optional<Gathered<V>>> parts(1);
      matches.runJob(site, {partition}, [&](std::size_t, const Computation& computation) {
        parts.front().emplace(computation);
      });
      return concatenate(parts);
    }
  }

 private:
  auto taken(std::size_t count, const CallSite& site) const {
    if constexpr (checkOwning<Owned<T>>()) {
      std::vector<Owned<T>> found;
      scanUntil(this->source(), count, [&](std::vector<std::size_t> partitions, std::size_t missing) {
        std::vector<std::optional<Gathered<T>>> parts(partitions.size());
        this->source().runJob(site, std::move(partitions),
                              [&](std::size_t index, const Computation& computation) {
                                parts[index].emplace(computation, missing);
                              });
        const std::size_t before = found.size();
        for (auto& part : parts) part->moveTo(found, count - found.size());
        return found.size() - before;
      });
      return found;
    }
  }

  template <typename Less>
  auto best(std::int64_t count, const Less& less, const CallSite& site) const {
    if constexpr (checkOwning<Owned<T>>()) {
      if (count < 0) site.reject("the number of elements cannot be negative");
      std::vector<Owned<T>> result;
      if (count == 0) return result;
      auto parts = this->source().resultsOf(site, [&](const Computation& computation) {
        Best<T, Less> part{static_cast<std::size_t>(count), less};
        computation.pushParent([&](Batch batch) {
          part.offer(batch.view<T>());
          return true;
        });
        return std::move(part.sorted());
      });
      Best<T, Less> all{static_cast<std::size_t>(count), less};
      for (const auto& part : parts) {
        for (const Kept<T>& element : *part) all.offer({&element.get(), 1});
      }
      for (Kept<T>& element : all.sorted()) result.push_back(convertTo<Owned<T>>(std::move(element.get())));
      return result;
    }
  }
};

}  // namespace tindra::detail
