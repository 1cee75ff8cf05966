// Closures, views and contexts that end early. A view that dangles here points into a freed heap block,
// which AddressSanitizer reports, and which holds other text without it.

#include <set>

#include "support/actions.hpp"

namespace tindra::test {
namespace {

using Strings = std::vector<std::string>;
using View = std::string_view;
using TextPairs = std::vector<std::pair<std::string, std::string>>;

constexpr std::int64_t kCount = 3000;

/// Too long to lie inside a `std::string`. Texts sort as their numbers do.
std::string textOf(std::int64_t number) {
  return "a text on the heap " + std::to_string(10'000 + number);
}

Strings textsFrom(std::int64_t first, std::int64_t end) {
  Strings texts;
  for (std::int64_t number = first; number < end; ++number) texts.push_back(textOf(number));
  return texts;
}

/// The key is all but the last digit, so each has ten values.
std::pair<View, View> keyed(View text) {
  return {text.substr(0, text.size() - 1), text};
}

View larger(View left, View right) {
  return std::max(left, right);
}

class ViewsTest : public testing::Test {
 protected:
  /// What `keyed` makes of every tenth text from `first` on.
  static TextPairs everyTenth(std::int64_t first) {
    TextPairs pairs;
    for (std::int64_t number = first; number < kCount; number += 10)
      pairs.emplace_back(keyed(textOf(number)));
    return pairs;
  }

  Context sc_{withThreads(3)};
  const Strings all_ = textsFrom(0, kCount);
  const Rdd<std::int64_t> numbers_ = sc_.range(0, kCount, 1, 4);
  /// Views into strings that are freed after each batch.
  const Rdd<View> views_ = numbers_.map(textOf).map([](const std::string& text) { return View{text}; });
  const Rdd<std::pair<View, View>> pairs_ = views_.map(keyed);
};

TEST_F(ViewsTest, L3FetchedElementsOwnTheirText) {
  EXPECT_EQ(views_.collect(), all_);
  EXPECT_EQ(views_.take(1000), textsFrom(0, 1000));
  EXPECT_EQ(views_.glom().first(), textsFrom(0, kCount / 4));
  EXPECT_EQ(inOrder(views_.takeSample(false, kCount, 1)), all_);
  EXPECT_EQ(pairs_.lookup(keyed(all_[50]).first), textsFrom(50, 60));

  Strings streamed;
  for (const std::string& text : views_.toLocalIterator()) streamed.push_back(text);
  EXPECT_EQ(streamed, all_);
}

TEST_F(ViewsTest, L3ACacheOwnsItsTextAtEveryLevel) {
  for (const StorageLevel level :
       {StorageLevel::MEMORY_ONLY, StorageLevel::MEMORY_ONLY_SER, StorageLevel::DISK_ONLY}) {
    views_.unpersist().persist(level).count();
    EXPECT_EQ(views_.collect(), all_);
  }
}

TEST_F(ViewsTest, L3ReducingActionsOwnTheirState) {
  EXPECT_EQ(views_.reduce(larger), all_.back());
  EXPECT_EQ(views_.fold("", larger), all_.back());
  EXPECT_EQ(views_.min(), all_.front());
  EXPECT_EQ(views_.top(2), (Strings{all_[kCount - 1], all_[kCount - 2]}));
  EXPECT_EQ(views_.takeOrdered(200), textsFrom(0, 200));

  const auto append = [](std::vector<View>& list, View text) { list.push_back(text); };
  const auto join = [](std::vector<View>& list, const std::vector<View>& more) {
    list.insert(list.end(), more.begin(), more.end());
  };
  EXPECT_EQ(views_.aggregate(std::vector<View>{}, append, join), all_);
}

TEST_F(ViewsTest, L3ShufflesOwnTheirKeysAndValues) {
  EXPECT_EQ(inOrder(views_.repartition(3).collect()), all_);
  EXPECT_EQ(inOrder(pairs_.reduceByKey(larger).collect()), everyTenth(9));
  EXPECT_EQ(pairs_.repartition(1).sortByKey(true, 3).values().collect(), all_);
}

TEST_F(ViewsTest, L3AZeroIsCopiedWhenItIsPassed) {
  const auto folded = pairs_.foldByKey(textOf(kCount), larger);
  EXPECT_EQ(folded.values().collect(), Strings(kCount / 10, textOf(kCount)));
}

TEST_F(ViewsTest, L3AJoinOwnsBothSides) {
  const auto joined = pairs_.join(pairs_.reduceByKey(larger)).collect();
  ASSERT_EQ(joined.size(), all_.size());
  for (const auto& [key, texts] : joined) {
    ASSERT_EQ(keyed(texts.first).first, key);
    ASSERT_EQ(texts.second, key + '9');
  }
}

TEST_F(ViewsTest, L3GroupsSurviveCachingShufflingAndTheirContext) {
  const auto groups = pairs_.groupByKey(2).cache();
  EXPECT_EQ(groups.count(), everyTenth(0).size());
  groups.cleanShuffleDependencies();
  EXPECT_EQ(inOrder(groups.repartition(3).values().flatMap(std::identity{}).collect()), all_);

  std::vector<Group<View>> kept;
  for (const auto& source : {groups, pairs_.groupByKey(2)})
    source.coalesce(1).foreach ([&kept](const auto& group) { kept.push_back(group.second); });
  sc_.stop();
  std::set<std::string> texts;
  for (const Group<View>& group : kept) {
    for (const View text : group) texts.emplace(text);
  }
  EXPECT_EQ(Strings(texts.begin(), texts.end()), all_);
}

TEST_F(ViewsTest, L3ViewsIntoAMutableClosureAreCopiedAtOnce) {
  const auto viewOf = [buffer = std::string{}](std::int64_t number) mutable {
    return View{buffer = textOf(number)};
  };
  EXPECT_EQ(numbers_.map(viewOf).collect(), all_);
  EXPECT_EQ(numbers_.map(std::function<View(std::int64_t)>{viewOf}).collect(), all_);
  EXPECT_EQ(numbers_.keyBy(viewOf).keys().collect(), all_);
  EXPECT_EQ(numbers_.zip(numbers_).mapValues(viewOf).values().collect(), all_);

  const auto piecesOf = [buffer = std::string{}](std::int64_t number) mutable {
    return split(buffer = textOf(number), ',');
  };
  EXPECT_EQ(numbers_.flatMap(piecesOf).collect(), all_);
  EXPECT_EQ(numbers_.zip(numbers_).flatMapValues(piecesOf).values().collect(), all_);
}

TEST_F(ViewsTest, L3ViewsIntoAReturnedRangeAreCopiedAtOnce) {
  const auto owningView = [](std::int64_t number) {
    return Strings{textOf(number)} |
           std::views::transform([](const std::string& text) { return View{text}; });
  };
  EXPECT_EQ(numbers_.flatMap(owningView).collect(), all_);
}

TEST_F(ViewsTest, L3AKeyMayViewTheElementThatItIsPairedWith) {
  const auto texts = numbers_.map(textOf).sortBy([](const std::string& text) { return View{text}; }, false);
  EXPECT_EQ(texts.collect(), Strings(all_.rbegin(), all_.rend()));
}

TEST_F(ViewsTest, L3TheElementsOfAPartitionCanBeKept) {
  EXPECT_EQ(views_.mapPartitions([](auto part) { return std::vector(part.begin(), part.end()); }).collect(),
            all_);

  const auto lazily = [](auto part) {
    return part | std::views::transform([](const std::string& text) { return View{text}; });
  };
  EXPECT_EQ(views_.mapPartitions(lazily).collect(), all_);
}

TEST_F(ViewsTest, L3EmptyOptionalsOfViewsStayEmptyInAPartition) {
  const auto evens =
      views_.map([](View text) { return text.back() % 2 == 0 ? std::optional{text} : std::nullopt; });
  const auto found = evens.mapPartitions(std::identity{}).collect();
  ASSERT_EQ(found.size(), all_.size());
  for (std::size_t i = 0; i < found.size(); ++i)
    ASSERT_EQ(found[i].value_or("odd"), i % 2 == 0 ? all_[i] : "odd");
}

TEST_F(ViewsTest, L3ZipAndCartesianHoldOneSideWhileTheOtherMoves) {
  // The filter gives the sides batches that end at different places.
  const auto odd = views_.filter([](View text) { return text.back() % 2 == 1; });
  const auto zipped =
      odd.zip(sc_.range(1, kCount, 2, 4).map(textOf).map([](View text) { return text; })).collect();
  EXPECT_EQ(zipped.size(), all_.size() / 2);
  for (const auto& [left, right] : zipped) ASSERT_EQ(left, right);

  const TextPairs crossed = views_.cartesian(views_).take(kCount / 4 + 1);
  EXPECT_EQ(crossed[7], std::pair(all_[0], all_[7]));
  EXPECT_EQ(crossed.back(), std::pair(all_[1], all_[0]));
}

struct Entry {
  View name;
  std::vector<View> parts;
};

TEST_F(ViewsTest, L3AStructOfViewsCanBeCachedAndShuffled) {
  const auto entries =
      views_.map([](View text) { return Entry{text, {text.substr(0, 9), text.substr(9)}}; }).cache();
  entries.count();
  const auto texts = entries.repartition(2).map([](const Entry& entry) {
    return std::pair{entry.name, std::string{entry.parts[0]}.append(entry.parts[1])};
  });
  EXPECT_EQ(inOrder(texts.keys().collect()), all_);
  EXPECT_EQ(inOrder(texts.values().collect()), all_);
}

TEST_F(ViewsTest, CachedAndSharedElementsAreNeverMovedFrom) {
  const auto consume = [](std::string text) { return text; };
  for (const auto& texts : {sc_.parallelize(all_, 2), numbers_.map(textOf).cache()}) {
    EXPECT_EQ(texts.filter([](View text) { return !text.empty(); }).map(consume).collect(), all_);
    EXPECT_EQ(texts.collect(), all_);
  }
}

Rdd<std::string> madeOfLocals(const Context& sc) {
  const Strings texts = textsFrom(0, 3);
  const std::vector<View> views(texts.begin(), texts.end());
  const std::string suffix = textOf(9);
  const auto append = [suffix](const std::string& text) { return text + suffix; };
  return sc.parallelize(texts).unionWith(sc.parallelize(views)).map(append);
}

TEST(LifetimesTest, L1AnRddOwnsCopiesOfTheLocalsThatItWasMadeOf) {
  const Context sc{withThreads(2)};
  Strings expected;
  for (const std::int64_t number : {0, 1, 2, 0, 1, 2}) expected.push_back(textOf(number) + textOf(9));
  EXPECT_EQ(madeOfLocals(sc).collect(), expected);
}

TEST(LifetimesTest, L2EachTaskOfEachActionStartsFromAFreshCopyOfTheFunction) {
  const Context sc{withThreads(8)};
  auto countCalls = [seen = Longs{}](std::int64_t number) mutable {
    seen.push_back(number);
    return std::ssize(seen) - 1;
  };
  const auto places = sc.range(0, 6400, 1, 64).map(countCalls);
  Longs expected = longsFrom(0, 6400);
  for (std::int64_t& place : expected) place %= 100;

  EXPECT_EQ(places.collect(), expected);
  EXPECT_EQ(countCalls(0), 0);
  EXPECT_EQ(places.collect(), expected);
}

TEST(LifetimesTest, L4AnRddThatOutlivesItsContextThrowsAndCanBeDestroyed) {
  std::optional<Context> sc{withThreads(2)};
  const auto shuffled = sc->range(0, 100).map(textOf).repartition(3).cache();
  EXPECT_EQ(shuffled.count(), 100U);
  sc.reset();

  EXPECT_THAT([&] { shuffled.count(); }, throwsWith<IllegalState>("count at lifetimes_test.cpp:", "stopped"));
  EXPECT_THAT([&] { return shuffled.coalesce(1).first(); }, throwsWith<IllegalState>("stopped"));
  EXPECT_THAT([&] { return shuffled.countAsync().get(); }, throwsWith<IllegalState>("stopped"));
  EXPECT_THAT(shuffled.toDebugString(), testing::HasSubstr("ShuffledRDD"));
  EXPECT_TRUE(shuffled.context().isStopped());
}

TEST(LifetimesTest, L4AnIteratorThatOutlivesItsContextThrowsAtTheNextPartition) {
  std::optional<Context> sc{withThreads(2)};
  const auto range = sc->range(0, 4, 1, 2).map(textOf).toLocalIterator();
  auto next = range.begin();
  EXPECT_EQ(*next, textOf(0));
  sc.reset();
  EXPECT_EQ(*++next, textOf(1));
  EXPECT_THAT([&] { return *++next; }, throwsWith<IllegalState>("stopped"));
}

TEST(LifetimesTest, L4OnlyTheOwnerOfAContextStopsIt) {
  Context first{withThreads(1)};
  const auto numbers = first.range(0, 5);
  EXPECT_FALSE(numbers.context().isStopped());

  Context second = std::move(first);
  first = Context{withThreads(1)};
  EXPECT_EQ(numbers.count(), 5U);

  second = std::move(first);
  EXPECT_THAT([&] { numbers.count(); }, throwsWith<IllegalState>("stopped"));
  EXPECT_EQ(second.range(0, 2).count(), 2U);
}

}  // namespace
}  // namespace tindra::test
