// The sort and the hash table of reducing tasks, against the standard library's.

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <map>
#include <random>
#include <unordered_map>

#include "memory/memory_budget.hpp"
#include "tindra/base/error.hpp"
#include "tindra/shuffle/key_table.hpp"
#include "tindra/shuffle/word_sort.hpp"

namespace tindra::detail {
namespace {

struct Colliding {
  std::uint64_t number;
};

}  // namespace
}  // namespace tindra::detail

template <>
struct tindra::ValueTraits<tindra::detail::Colliding> {
  static auto fields(detail::Colliding key) { return std::tuple{key.number}; }
  static std::uint64_t hash(detail::Colliding) { return 1; }
};

namespace tindra::detail {
namespace {

using Words = std::vector<std::uint64_t>;

/// `count` words of each of several shapes, by name.
std::map<std::string, Words> patterns(std::size_t count) {
  std::mt19937_64 random{count};
  std::map<std::string, Words> all;
  for (std::uint64_t i = 0; i < count; ++i) {
    all["random"].push_back(random());
    all["equal"].push_back(UINT64_MAX);
    all["ascending"].push_back(i / 3);
    all["descending"].push_back(0 - i / 3);
    all["extremes"].push_back(0 - random() % 2);
    all["one outlier"].push_back(i == count / 2 ? UINT64_MAX : random() % 1000);
    all["every magnitude"].push_back(all["random"].back() >> random() % 64);
    all["clusters"].push_back((all["random"].back() % 5 << 60U) + random() % count);
    all["high bits"].push_back(random() % count << 44U);
    // Multiplying by the golden ratio sends multiples of a Fibonacci number to neighbouring slots.
    all["Fibonacci stride"].push_back(random() % count * 2'971'215'073);
  }
  return all;
}

TEST(SortByWordTest, SortsStablyAsTheStandardLibraryDoes) {
  std::vector<SortEntry> none;
  sortByWord(none, none);
  for (const std::size_t count : {1U, 2U, 16U, 17U, 100U, 4096U, 8191U, 8192U, 20'000U}) {
    const std::vector<std::byte> records(count);
    for (const auto& [name, words] : patterns(count)) {
      std::vector<SortEntry> entries(count);
      for (std::size_t i = 0; i < count; ++i) entries[i] = {words[i], &records[i]};
      std::vector<SortEntry> expected = entries;
      std::sort(expected.data(), expected.data() + count, [](const SortEntry& left, const SortEntry& right) {
        return left.word != right.word ? left.word < right.word : left.record < right.record;
      });

      std::vector<SortEntry> scratch(count);
      sortByWord(entries, scratch);
      for (std::size_t i = 0; i < count; ++i) {
        ASSERT_TRUE(entries[i].word == expected[i].word && entries[i].record == expected[i].record)
            << name << ": " << i << " of " << count;
      }
    }
  }
}

class KeyTableTest : public testing::Test {
 protected:
  /// Counts `words` in `table`, by the keys that `keyOf` gives them.
  template <typename Key>
  static void expectCounts(KeyTable<Key, std::size_t>& table, const Words& words,
                           const std::function<Key(std::uint64_t)>& keyOf) {
    std::unordered_map<std::uint64_t, std::size_t> counts;
    Words firstSeen;
    for (const std::uint64_t word : words) {
      const bool isNew = counts[word]++ == 0;
      ASSERT_EQ(table.find(keyOf(word)) == nullptr, isNew);
      if (isNew) firstSeen.push_back(word);
      ++table.findOrInsert(keyOf(word)).value;
    }
    ASSERT_EQ(table.size(), firstSeen.size());
    for (std::size_t i = 0; i < firstSeen.size(); ++i) {
      ASSERT_EQ(table.find(keyOf(firstSeen[i])), &table.entries()[i]);
      ASSERT_EQ(table.entries()[i].value, counts[firstSeen[i]]);
    }
  }

  std::shared_ptr<MemoryBudget> memory_ =
      std::make_shared<MemoryBudget>(MemoryLimits{std::size_t{16} << 20U}, nullptr);
};

TEST_F(KeyTableTest, CountsIntegersInOrderOfArrivalWhetherNewOrReused) {
  KeyTable<std::uint64_t, std::size_t> reused{memory_};
  for (const std::size_t count : {32U, 33U, 10'000U, 64U, 65U}) {
    for (const auto& [name, words] : patterns(count)) {
      SCOPED_TRACE(name);
      KeyTable<std::uint64_t, std::size_t> fresh{memory_};
      expectCounts<std::uint64_t>(fresh, words, std::identity{});
      expectCounts<std::uint64_t>(reused, words, std::identity{});
      reused.clear();
    }
  }
}

TEST_F(KeyTableTest, CountsTextsOfEveryLength) {
  for (const auto& [name, words] : patterns(2000)) {
    SCOPED_TRACE(name);
    std::unordered_map<std::uint64_t, std::string> texts;
    for (const std::uint64_t word : words) texts[word] = std::string(word % 20, '\0') + std::to_string(word);
    KeyTable<ByteKey, std::size_t> table{memory_};
    expectCounts<ByteKey>(table, words, [&](std::uint64_t word) { return ByteKey{texts[word]}; });
  }
}

TEST_F(KeyTableTest, KeysWithOneHashStayApart) {
  KeyTable<Colliding, std::size_t> table{memory_};
  expectCounts<Colliding>(table, patterns(500)["clusters"],
                          [](std::uint64_t word) { return Colliding{word}; });
}

TEST_F(KeyTableTest, IsChargedToTheBudgetUntilItIsDestroyed) {
  const auto fill = [&] {
    KeyTable<std::uint64_t, std::array<char, 4096>> table{memory_};
    for (std::uint64_t key = 0; key < 5000; ++key) table.findOrInsert(key);
  };
  EXPECT_THROW(fill(), OutOfMemory);
  EXPECT_EQ(memory_->used(), 0U);
}

}  // namespace
}  // namespace tindra::detail
