// Keys that are skewed, unusual or few, and answers that must not vary.

#include <bit>
#include <cmath>
#include <random>
#include <set>

#include "support/actions.hpp"

namespace tindra::test {
namespace {

class KeysTest : public testing::Test {
 protected:
  Context sc_{withThreads(3)};
};

/// Pairs of `keyOf(i)` and `i`.
template <typename K>
std::vector<std::pair<K, std::int64_t>> numbered(std::int64_t count,
                                                 const std::function<K(std::int64_t)>& keyOf) {
  std::vector<std::pair<K, std::int64_t>> pairs;
  for (const std::int64_t number : longsFrom(0, count)) pairs.emplace_back(keyOf(number), number);
  return pairs;
}

template <typename T>
std::size_t largestPartition(const Rdd<T>& rdd) {
  return rdd.glom().map([](const auto& part) { return part.size(); }).max();
}

/// Checks both directions against `std::sort`, and returns the size of the largest partition of 8.
template <typename K>
std::size_t expectSorted(const Context& sc, std::vector<std::pair<K, std::int64_t>> pairs) {
  const auto input = sc.parallelize(pairs, 5);
  std::size_t largest = 0;
  for (const bool ascending : {true, false}) {
    std::sort(pairs.begin(), pairs.end(), [ascending](const auto& left, const auto& right) {
      return ascending || left.first == right.first ? left < right : right < left;
    });
    const auto sorted = input.sortByKey(ascending, 8);
    EXPECT_TRUE(sorted.collect() == pairs) << "ascending: " << ascending;
    largest = std::max(largest, largestPartition(sorted));
  }
  return largest;
}

constexpr std::int64_t kCount = 8000;
constexpr std::size_t kMostInAPartition = 3 * kCount / 8;

TEST_F(KeysTest, S2EqualKeysKeepTheOrderOfTheInput) {
  expectSorted(sc_, numbered<std::int64_t>(kCount, [](std::int64_t) { return 7; }));
  expectSorted(
      sc_, numbered<std::int64_t>(kCount, [](std::int64_t i) { return i % 3 == 0 ? INT64_MAX : INT64_MIN; }));
}

TEST_F(KeysTest, S2SortedKeysSpreadEvenly) {
  EXPECT_LE(expectSorted(sc_, numbered<std::int64_t>(kCount, std::identity{})), kMostInAPartition);
  EXPECT_LE(expectSorted(sc_, numbered<std::int64_t>(kCount, [](std::int64_t i) { return -i * i * i; })),
            kMostInAPartition);
}

TEST_F(KeysTest, S2KeysThatShareTheirFirstColumnSpreadEvenly) {
  using Key = std::pair<std::string, std::int64_t>;
  const auto pairs =
      numbered<Key>(kCount, [](std::int64_t i) { return Key{"the same long column", i * 37 % kCount}; });
  EXPECT_LE(expectSorted(sc_, pairs), kMostInAPartition);
  // Buckets this small are divided again by the reducing tasks.
  expectSorted(Context{withThreads(2).set("tindra.shuffle.maxBucketSize", "256")}, pairs);
}

TEST_F(KeysTest, S2OneInputPartitionMayHoldNearlyEverything) {
  const auto few = sc_.parallelize(numbered<std::int64_t>(50, std::negate{}), 50);
  const auto many = sc_.parallelize(numbered<std::int64_t>(kCount - 50, std::identity{}), 1);
  EXPECT_LE(largestPartition(few.unionWith(many).sortByKey(true, 8)), kMostInAPartition);
}

TEST_F(KeysTest, S3StridedAndNegativeKeysSpreadEvenlyAndGroupRightly) {
  for (const std::int64_t stride : Longs{8, -8, -1, 1000, 1L << 20, 1L << 32, -(1L << 50)}) {
    const auto pairs = numbered<std::int64_t>(4000, [stride](std::int64_t i) { return i % 2000 * stride; });
    const auto sums = sc_.parallelize(pairs, 3).reduceByKey(std::plus{}, 8);
    LongPairs expected;
    for (const std::int64_t i : longsFrom(0, 2000)) expected.emplace_back(i * stride, 2 * i + 2000);
    EXPECT_TRUE(inOrder(sums.collect()) == inOrder(expected)) << stride;
    EXPECT_LT(largestPartition(sums), 2000 / 8 * 3 / 2) << stride;
  }
}

/// 0.0 and -0.0 at 1 and 4, and NaNs at 0, 3 and 6.
std::vector<double> oddNumbers() {
  return {std::nan(""),
          0.0,
          HUGE_VAL,
          -std::nan("7"),
          -0.0,
          -HUGE_VAL,
          std::bit_cast<double>(0x7FF0000000000001)};
}

template <typename K>
void expectOneZeroAndOneNan(const Context& sc, const std::function<K(double)>& keyOf) {
  const auto pairs = sc.parallelize(
      numbered<K>(7, [&](std::int64_t i) { return keyOf(oddNumbers()[static_cast<std::size_t>(i)]); }), 3);
  EXPECT_EQ(inOrder(pairs.groupByKey(5).values().collect()),
            (std::vector<Longs>{{0, 3, 6}, {1, 4}, {2}, {5}}));
  EXPECT_EQ(pairs.keys().distinct(5).count(), 4U);
  EXPECT_EQ(pairs.join(pairs, 5).count(), 9U + 4U + 1U + 1U);
  EXPECT_EQ(pairs.sortByKey(true, 5).values().collect(), (Longs{5, 1, 4, 2, 0, 3, 6}));
  EXPECT_EQ(pairs.sortByKey(false, 5).values().collect(), (Longs{0, 3, 6, 2, 1, 4, 5}));
}

TEST_F(KeysTest, S4ZerosAreOneKeyAndSoAreNans) {
  expectOneZeroAndOneNan<double>(sc_, std::identity{});
}

TEST_F(KeysTest, S4AlsoInsideTuplesAndVectors) {
  using Key = std::tuple<std::string, float, std::vector<double>>;
  expectOneZeroAndOneNan<Key>(sc_,
                              [](double number) { return Key{"key", static_cast<float>(number), {number}}; });
}

TEST_F(KeysTest, S5FewerRecordsThanPartitions) {
  for (const LongPairs& records : {LongPairs{}, LongPairs{{5, 50}}, LongPairs{{5, 50}, {3, 30}}}) {
    const auto pairs = sc_.parallelize(records, 8);
    EXPECT_EQ(pairs.sortByKey().collect(), inOrder(records));
    EXPECT_EQ(pairs.keys().zip(pairs.values()).collect(), records);
    EXPECT_EQ(inOrder(pairs.reduceByKey(std::plus{}).collect()), inOrder(records));
    EXPECT_EQ(pairs.join(pairs).count(), records.size());
    EXPECT_EQ(pairs.keys().zipWithIndex().values().collect(), longsFrom(0, std::ssize(records)));
    if (!records.empty()) {
      EXPECT_EQ(pairs.values().reduce(std::plus{}), records.size() == 1 ? 50 : 80);
    }
  }
}

TEST_F(KeysTest, S5NothingToReduceIsAClearError) {
  for (const auto& none : {sc_.emptyRDD<LongPair>(), sc_.parallelize(LongPairs{}, 8)}) {
    EXPECT_THAT([&] { return none.values().reduce(std::plus{}); },
                throwsWith<EmptyCollection>("reduce at", "no elements"));
    EXPECT_EQ(none.sortByKey(true, 3).count(), 0U);
    EXPECT_EQ(none.join(none).count(), 0U);
    EXPECT_EQ(none.keys().zipWithIndex().count(), 0U);
  }
}

TEST_F(KeysTest, S7ChangedKeysAreShuffledAgain) {
  const auto placed = sc_.parallelize(numbered<std::int64_t>(100, std::identity{}), 3).partitionBy(4);
  const auto lastDigit = [](const LongPair& pair) { return LongPair{pair.first % 10, 1}; };
  const std::vector<Rdd<LongPair>> rekeyed{
      placed.map(lastDigit),
      placed.flatMap([=](const LongPair& pair) { return std::optional{lastDigit(pair)}; }),
      placed.mapPartitions([=](auto part) { return part | std::views::transform(lastDigit); }),
      placed.mapValues([](std::int64_t value) { return LongPair{value % 10, 1}; }).values()};
  LongPairs counts;
  for (const std::int64_t digit : longsFrom(0, 10)) counts.emplace_back(digit, 10);

  for (const Rdd<LongPair>& pairs : rekeyed) {
    EXPECT_EQ(pairs.partitioner(), nullptr);
    EXPECT_EQ(inOrder(pairs.reduceByKey(std::plus{}, 4).collect()), counts);
    EXPECT_EQ(pairs.join(placed).count(), 100U);
  }
  EXPECT_EQ(placed.reduceByKey(std::plus{}).join(placed).getNumShuffles(), 1U);
}

TEST_F(KeysTest, S7OnlyAnEqualPartitionerIsTrusted) {
  const auto pairs = sc_.parallelize(numbered<std::int64_t>(100, std::identity{}), 3);
  const std::vector<Rdd<LongPair>> placements{pairs.partitionBy(4),     pairs.partitionBy(5),
                                              pairs.sortByKey(true, 4), pairs.sortByKey(false, 4),
                                              pairs.repartition(4),     pairs.partitionBy(8).coalesce(4)};
  for (const auto& left : placements) {
    for (const auto& right : placements) EXPECT_EQ(left.join(right).count(), 100U);
    EXPECT_EQ(left.unionWith(left).reduceByKey(std::plus{}).count(), 100U);
    EXPECT_EQ(left.lookup(42), Longs{42});
  }
}

TEST_F(KeysTest, R5RepeatedActionsGiveEqualResults) {
  const auto pairs = sc_.parallelize(numbered<std::int64_t>(1000, [](std::int64_t i) { return i % 17; }), 5);
  for (const auto& shuffled : {pairs.reduceByKey(std::plus{}), pairs.sortByKey(), pairs.repartition(3)}) {
    // The first action leaves part of the output unread.
    const LongPair first = shuffled.first();
    const LongPairs all = shuffled.collect();
    EXPECT_EQ(first, all.front());
    EXPECT_EQ(shuffled.values().reduce(std::plus{}), 999 * 500);
    EXPECT_EQ(shuffled.collect(), all);
    EXPECT_EQ(shuffled.collect(), all);
  }
}

TEST(DeterminismTest, R6SumsOfDoublesHaveTheSameBitsInEverySetting) {
  std::mt19937_64 random{6};
  auto pairs = std::make_shared<std::vector<std::pair<std::int64_t, double>>>();
  for (int i = 0; i < 12'000; ++i) {
    const auto key = static_cast<std::int64_t>(random() % 1500);
    const double number = static_cast<double>(random() % 2001) - 1000.1;
    pairs->emplace_back(key, std::ldexp(number, static_cast<int>(random() % 40)));
  }

  std::set<std::vector<double>> answers;
  for (int run = 0; run < 20; ++run) {
    Conf conf = withThreads(1 + run % 16).set("tindra.batchSize", std::to_string(1024 >> run % 7));
    const bool spills = run % 2 == 1;
    if (spills) conf.set("tindra.shuffle.maxRunSize", "1k").set("spark.shuffle.memoryFraction", "0");
    const Context sc{conf};
    const auto input = sc.parallelize(pairs, 6);
    const auto sums = input.reduceByKey(std::plus{}, 4).values();

    std::vector<double> answer = sums.collect();
    answer.insert(answer.end(), {sums.sum(), input.values().sum(), input.values().variance(),
                                 input.values().reduce(std::plus{})});
    answers.insert(answer);
    EXPECT_EQ(sc.metrics().spilledBytes > 0, spills);
  }
  EXPECT_EQ(answers.size(), 1U);
}

TEST_F(KeysTest, TakeOrderedPrefersTheEarlierOfEqualElements) {
  const auto byKey = [](const LongPair& left, const LongPair& right) { return left.first < right.first; };
  for (const std::int64_t step : {0, 1, -1, 7919}) {
    LongPairs pairs = numbered<std::int64_t>(1000, [step](std::int64_t i) { return i * step % 1009 / 2; });
    const auto input = sc_.parallelize(pairs, 3);
    std::sort(pairs.begin(), pairs.end());
    for (const std::int64_t count : {1, 31, 64, 500, 1000})
      EXPECT_EQ(input.takeOrdered(count, byKey), LongPairs(pairs.begin(), pairs.begin() + count)) << step;
  }
}

}  // namespace
}  // namespace tindra::test
