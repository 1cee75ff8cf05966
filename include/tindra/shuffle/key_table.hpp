#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tindra/memory/reservation.hpp"
#include "tindra/serial/hash.hpp"

namespace tindra::detail {

inline constexpr std::size_t kMostKeysAtOnce = 256;

/// Room for `kMostKeysAtOnce` wire keys, which may have no default constructor and need no destructor.
template <typename Key>
class KeyBuffer {
 public:
  KeyBuffer() = default;
  KeyBuffer(const KeyBuffer&) = delete;
  KeyBuffer& operator=(const KeyBuffer&) = delete;
  ~KeyBuffer() { std::allocator<Key>{}.deallocate(keys_, kMostKeysAtOnce); }

  [[nodiscard]] Key* get() const { return keys_; }

 private:
  Key* keys_ = std::allocator<Key>{}.allocate(kMostKeysAtOnce);
};

/// The index of a `KeyTable`: open addressing over entry numbers, counted from 1.
class KeyIndex {
 public:
  /// A copy of what lookups need, which a loop can hold in registers. Stale once the index is rebuilt.
  struct View {
    std::uint32_t* slots;
    std::size_t mask;
    std::uint64_t multiplier;
    unsigned shift;

    [[nodiscard]] std::size_t home(std::uint64_t word) const { return (word * multiplier) >> shift; }
  };

  KeyIndex() { reset(0); }

  /// Empties the index, and sizes it for at least `entries`.
  void reset(std::size_t entries);

  /// Notes that a new entry lies `distance` slots from its home. Returns true if the index should be rebuilt.
  bool noteInsertion(std::size_t distance) {
    credit_ += kCreditPerEntry - static_cast<std::ptrdiff_t>(distance);
    return --room_ == 0 || credit_ < 0;
  }

  [[nodiscard]] const View& view() const { return view_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  /// Empties the index for putting `entries` back. If they clustered, it takes another multiplier.
  void prepareRebuild(std::size_t entries);

  [[nodiscard]] std::size_t bytes() const { return slots_.capacity() * sizeof(std::uint32_t); }

 private:
  static constexpr std::ptrdiff_t kCreditPerEntry = 2;

  std::vector<std::uint32_t> slots_;
  // The golden ratio places consecutive integers without a collision.
  View view_{nullptr, 0, 0x9E3779B97F4A7C15, 0};
  std::size_t capacity_ = 0;
  std::size_t room_ = 0;
  std::ptrdiff_t credit_ = 0;
  unsigned multipliersTried_ = 0;
};

/// A hash table of wire keys that lists its entries in the order of insertion, so that no result depends on
/// its size or hash. Charged to the budget, except for what values own.
template <typename Key, typename Value>
class KeyTable {
 public:
  struct Entry {
    Key key;
    [[no_unique_address]] Value value;
  };

  /// Finds entries until the next insertion.
  class Finder {
   public:
    explicit Finder(KeyTable& table) : index_(table.index_.view()), entries_(table.entries_.data()) {}

    [[nodiscard]] Entry* find(const Key& key) const {
      for (std::size_t slot = index_.home(wordOf(key));; slot = (slot + 1) & index_.mask) {
        const std::size_t number = index_.slots[slot];
        if (number == 0) return nullptr;
        if (Entry* entry = entries_ + (number - 1); equalKeys(entry->key, key)) [[likely]]
          return entry;
      }
    }

    /// The slot at which the search for `key` starts. It is fetched into the processor's cache meanwhile.
    [[nodiscard]] std::uint32_t prepare(const Key& key) const {
      const std::size_t home = index_.home(wordOf(key));
      __builtin_prefetch(index_.slots + home);
      return static_cast<std::uint32_t>(home);
    }

    /// Looks for `keys` only in the slots that `prepare` gave, without a branch and with the cache misses
    /// overlapping. Each of `found` becomes the key's entry, or null if only `find` can tell. The table must
    /// not be empty.
    void findPrepared(std::span<const Key> keys, const std::uint32_t* homes, Entry** found) const {
      for (std::size_t i = 0; i < keys.size(); ++i) {
        const std::uint32_t number = index_.slots[homes[i]];
        found[i] = entries_ + (number - std::uint32_t{number != 0});
        __builtin_prefetch(found[i]);
        __builtin_prefetch(reinterpret_cast<const char*>(found[i] + 1) - 1);
      }
      for (std::size_t i = 0; i < keys.size(); ++i) {
        Entry* const entry = found[i];
        const bool isEqual = equalKeys(keys[i], entry->key);
        found[i] =
            reinterpret_cast<Entry*>(reinterpret_cast<std::uintptr_t>(entry) & (0 - std::uintptr_t{isEqual}));
      }
    }

   private:
    KeyIndex::View index_;
    Entry* entries_;
  };

  explicit KeyTable(std::shared_ptr<MemoryBudget> memory) : share_(std::move(memory)) { reserve(); }

  [[nodiscard]] Finder finder() { return Finder{*this}; }
  [[nodiscard]] Entry* find(const Key& key) { return finder().find(key); }

  /// Adds a key that is absent.
  Entry& insert(const Key& key, Value value) {
    entries_.push_back({key, std::move(value)});
    if (index_.noteInsertion(place(key, entries_.size()))) [[unlikely]]
      rebuild();
    return entries_.back();
  }

  Entry& findOrInsert(const Key& key) {
    Entry* entry = find(key);
    return entry != nullptr ? *entry : insert(key, Value{});
  }

  [[nodiscard]] std::span<Entry> entries() { return entries_; }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  /// Empties the table, and expects about as many keys again.
  void clear() {
    index_.reset(entries_.size());
    entries_.clear();
  }

 private:
  static std::uint64_t wordOf(const Key& key) {
    if constexpr (std::is_integral_v<Key> && sizeof(Key) <= sizeof(std::uint64_t))
      return static_cast<std::uint64_t>(key);
    else if constexpr (std::same_as<Key, ByteKey>)
      return key.word();
    else
      return hashOf(key);
  }

  /// Returns the distance from the key's home.
  std::size_t place(const Key& key, std::size_t number) {
    const KeyIndex::View index = index_.view();
    const std::size_t home = index.home(wordOf(key));
    std::size_t distance = 0;
    while (index.slots[(home + distance) & index.mask] != 0) ++distance;
    index.slots[(home + distance) & index.mask] = static_cast<std::uint32_t>(number);
    return distance;
  }

  [[gnu::noinline]] void rebuild() {
    index_.prepareRebuild(entries_.size());
    reserve();
    for (std::size_t number = 1; number <= entries_.size(); ++number) place(entries_[number - 1].key, number);
  }

  void reserve() {
    share_.cover(index_.bytes() + (index_.capacity() + 1) * sizeof(Entry));
    entries_.reserve(index_.capacity() + 1);
  }

  Reservation share_;
  KeyIndex index_;
  std::vector<Entry> entries_;
};

}  // namespace tindra::detail
