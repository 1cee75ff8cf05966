// Users' own types as elements, keys and values.

#include <atomic>
#include <cstring>
#include <map>

#include "support/actions.hpp"

namespace tindra::test {
namespace {

/// Has no default constructor. Counts its live objects, and throws from a chosen copy.
class Fragile {
 public:
  static inline std::atomic<int> alive = 0;
  static inline std::atomic<int> copiesLeft = -1;

  explicit Fragile(std::int64_t number) : number_(std::make_unique<std::int64_t>(number)) { ++alive; }
  Fragile(const Fragile& other) : Fragile(other.numberToCopy()) {}
  Fragile& operator=(const Fragile& other) {
    if (this != &other) *number_ = other.numberToCopy();
    return *this;
  }
  ~Fragile() { --alive; }

  [[nodiscard]] std::int64_t number() const { return *number_; }

 private:
  [[nodiscard]] std::int64_t numberToCopy() const {
    if (copiesLeft-- == 0) throw std::runtime_error("the copy failed");
    return *number_;
  }

  std::unique_ptr<std::int64_t> number_;
};

}  // namespace
}  // namespace tindra::test

template <>
struct tindra::ValueTraits<tindra::test::Fragile> {
  static auto fields(const test::Fragile& fragile) { return std::tuple{fragile.number()}; }
};

namespace tindra::test {
namespace {

class RecordsTest : public testing::Test {
 protected:
  Context sc_{withThreads(3)};
};

/// Has no order, hash or equality of its own.
struct Customer {
  std::string name;
  int region;
};

struct Order {
  std::string item;
  std::int64_t cents;

  bool operator==(const Order&) const = default;
};

using Model = std::map<std::pair<std::string, int>, std::vector<Order>>;

class StructsTest : public RecordsTest {
 protected:
  static std::pair<Customer, Order> saleOf(std::int64_t number) {
    // Some names are prefixes of others, and their lengths straddle those of a word and of a short string.
    return {{std::string(static_cast<std::size_t>(number * 7 % 23), 'n'), static_cast<int>(number % 5) - 2},
            {"item " + std::to_string(number), number}};
  }

  void SetUp() override {
    for (const std::int64_t number : longsFrom(0, 2000)) {
      const auto [customer, order] = saleOf(number);
      model_[{customer.name, customer.region}].push_back(order);
    }
  }

  static Model modelOf(const std::vector<std::pair<Customer, Order>>& sales) {
    Model model;
    for (const auto& [customer, order] : sales) model[{customer.name, customer.region}].push_back(order);
    return model;
  }

  static void addOrder(Order& total, const Order& order) {
    total.item += order.item;
    total.cents += order.cents;
  }

  const Rdd<std::pair<Customer, Order>> sales_ = sc_.range(0, 2000, 1, 7).map(saleOf);
  Model model_;
};

TEST_F(StructsTest, ReduceMergesInTheOrderOfTheInput) {
  for (auto& [customer, orders] : model_) {
    for (std::size_t i = 1; i < orders.size(); ++i) addOrder(orders[0], orders[i]);
    orders.resize(1);
  }
  EXPECT_EQ(modelOf(sales_.reduceByKey(addOrder, 4).collect()), model_);
}

TEST_F(StructsTest, GroupsKeepTheOrderOfTheInput) {
  Model found;
  for (const auto& [customer, orders] : sales_.groupByKey(4).collect())
    EXPECT_TRUE(found.try_emplace({customer.name, customer.region}, orders).second);
  EXPECT_EQ(found, model_);
}

TEST_F(StructsTest, JoinMatchesEveryField) {
  const auto [known, firstOrder] = saleOf(30);
  const std::vector<std::pair<Customer, Order>> wanted{{known, firstOrder}, {{known.name, 99}, {}}};
  std::vector<Order> found;
  for (const auto& [customer, orders] : sales_.join(sc_.parallelize(wanted)).collect()) {
    EXPECT_EQ(orders.second, firstOrder);
    found.push_back(orders.first);
  }
  EXPECT_EQ(found, (model_[{known.name, known.region}]));
}

TEST_F(StructsTest, SortGoesFieldByFieldAndIsStable) {
  for (const bool ascending : {true, false}) {
    std::vector<Order> expected;
    for (const auto& [customer, orders] : model_)
      expected.insert(ascending ? expected.end() : expected.begin(), orders.begin(), orders.end());
    EXPECT_EQ(sales_.sortByKey(ascending, 4).values().collect(), expected);
  }
}

TEST_F(StructsTest, DistinctKeepsOneOfEach) {
  const std::vector<Customer> customers = sales_.keys().distinct().collect();
  EXPECT_EQ(customers.size(), model_.size());
  for (const Customer& customer : customers) EXPECT_EQ(model_.erase({customer.name, customer.region}), 1U);
}

struct Padded {
  char tag;
  std::int64_t number;
  std::int16_t last;
};

TEST_F(RecordsTest, L5PaddingNeverAffectsGrouping) {
  std::vector<Padded> records(200);
  for (std::size_t i = 0; i < records.size(); ++i) {
    std::memset(&records[i], static_cast<int>(i), sizeof(Padded));
    records[i].tag = 't';
    records[i].number = static_cast<std::int64_t>(i % 2);
    records[i].last = 1;
  }
  const auto padded = sc_.parallelize(std::move(records), 4);
  EXPECT_EQ(padded.distinct().count(), 2U);
  // A key that is not all numbers is compared by its bytes.
  EXPECT_EQ(padded.map([](const Padded& record) { return std::vector{record}; }).distinct().count(), 2U);
}

TEST_F(RecordsTest, L6BoolsAreElementsLikeAnyOther) {
  std::vector<bool> bits(1000);
  for (std::size_t i = 0; i < bits.size(); i += 3) bits[i] = true;
  const auto flags = sc_.parallelize(bits, 64).cache();
  EXPECT_EQ(flags.collect(), bits);
  EXPECT_EQ(flags.take(2), (std::vector{true, false}));
  EXPECT_EQ(flags.glom().flatMap(std::identity{}).collect(), bits);
  EXPECT_TRUE(flags.reduce(std::logical_or{}));
  EXPECT_EQ(flags.top(2), (std::vector{true, true}));
  EXPECT_EQ(flags.repartition(3).countByValue().at(true), 334U);
}

struct alignas(256) Wide {
  std::int64_t number;
};

TEST_F(RecordsTest, L6OverAlignedElementsAreAlignedWhereverAFunctionSeesThem) {
  const auto numberOf = [](const Wide& wide) {
    return reinterpret_cast<std::uintptr_t>(&wide) % alignof(Wide) == 0 ? wide.number : INT32_MIN;
  };
  const auto wides = sc_.range(0, 3000, 1, 2).map([](std::int64_t number) { return Wide{number}; });
  EXPECT_EQ(wides.map(numberOf).collect(), longsFrom(0, 3000));
  EXPECT_EQ(wides.cache().map(numberOf).collect(), longsFrom(0, 3000));

  const auto add = [numberOf](Wide& total, const Wide& wide) {
    total.number = numberOf(total) + numberOf(wide);
  };
  const auto totals = wides.keyBy([](const Wide& wide) { return wide.number % 2; }).reduceByKey(add);
  EXPECT_EQ(inOrder(totals.values().map(numberOf).collect()), (Longs{1499 * 1500, 1500 * 1500}));
}

TEST_F(RecordsTest, L6MoveOnlyElementsPassThroughNarrowOperators) {
  using Pointer = std::unique_ptr<std::int64_t>;
  const auto evens = sc_.range(0, 100, 1, 2)
                         .map([](std::int64_t number) { return std::make_unique<std::int64_t>(number); })
                         .filter([](const Pointer& number) { return *number % 2 == 0; })
                         .map([](const Pointer& number) { return *number / 2; });
  EXPECT_EQ(evens.collect(), longsFrom(0, 50));
}

TEST_F(RecordsTest, L6ACopyThatThrowsAnywhereFailsCleanlyAndLeaksNothing) {
  const auto run = [&] {
    const auto cached =
        sc_.range(0, 12, 1, 2).map([](std::int64_t number) { return Fragile{number / 2}; }).cache();
    Longs numbers;
    for (const Fragile& fragile : cached.distinct(2).sortBy(&Fragile::number).collect())
      numbers.push_back(fragile.number());
    return numbers;
  };
  int failures = 0;
  for (bool reachedEnd = false; !reachedEnd;) {
    Fragile::copiesLeft = failures;
    try {
      ASSERT_EQ(run(), longsFrom(0, 6));
      ASSERT_GE(Fragile::copiesLeft, 0) << "a failed copy went unreported";
      reachedEnd = true;
    } catch (const std::exception& error) {
      ASSERT_THAT(error.what(), testing::HasSubstr("the copy failed"));
      ++failures;
    }
    ASSERT_EQ(Fragile::alive, 0) << failures;
  }
  EXPECT_GT(failures, 20);
}

}  // namespace
}  // namespace tindra::test
