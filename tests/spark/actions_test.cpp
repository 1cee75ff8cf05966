// Actions, and the numeric ones among them.

#include <chrono>
#include <thread>

#include "spark/cases.hpp"

namespace tindra::test {
namespace {

using ActionCases = Cases;

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::plus<> kPlus;

struct DoubleCases : Cases {
  [[nodiscard]] Rdd<double> doubles(int slices, std::vector<double> numbers = {}) const {
    return of(std::move(numbers), slices);
  }
};

Shown shown(const Histogram& histogram) {
  return {histogram.bounds, histogram.counts};
}

TEST_F(ActionCases, CountAndCollect) {
  asInSpark(
      "action-01",
      {ints(5, 8).count(), ints(5, 8).collect(), sc.emptyRDD<int>().count(), sc.emptyRDD<int>().collect()},
      "(5, [1, 2, 3, 4, 5], 0, [])");
}

TEST_F(ActionCases, ReduceNeedsAnElement) {
  const auto unused = [](int, int) -> int { throw std::logic_error("unused"); };
  asInSpark("action-02",
            {ints(10, 3).reduce(kPlus), ints(2, 8).reduce(std::multiplies{}), ints(1, 3).reduce(unused)},
            "(55, 2, 1)");
  asInSpark("action-03", failure([&] { return none(2).reduce(kPlus); }),
            "EmptyCollection: reduce at FILE:N: the RDD has no elements");
}

TEST_F(ActionCases, EachPartitionAndTheFinalMergeStartFromTheZero) {
  asInSpark("action-04",
            {ints(4, 3).fold(0, kPlus), ints(4, 3).fold(100, kPlus), none(3).fold(100, kPlus),
             sc.emptyRDD<int>().fold(100, kPlus)},
            "(10, 410, 400, 100)");

  const auto tally = [](IntPair a, int x) { return IntPair{a.first + x, a.second + 1}; };
  const auto addUp = [](IntPair a, IntPair b) { return IntPair{a.first + b.first, a.second + b.second}; };
  asInSpark(
      "action-05",
      {ints(6, 3).aggregate(IntPair{0, 0}, tally, addUp), ints(4, 2).aggregate(10, kPlus, std::multiplies{})},
      "((21, 6), 2210)");

  using Buffer = std::vector<int>;
  const auto push = [](Buffer& buffer, int x) { buffer.push_back(x); };
  const auto append = [](Buffer& a, const Buffer& b) { a.insert(a.end(), b.begin(), b.end()); };
  asInSpark("action-06", ints(4, 3).aggregate(Buffer{}, push, append), "[1, 2, 3, 4]");
}

TEST_F(ActionCases, PartialResultsAreMergedInPartitionOrder) {
  const auto lastFinishesFirst = [](int x) {
    std::this_thread::sleep_for(std::chrono::milliseconds{(3 - x) * 20});
    return std::to_string(x);
  };
  unlikeSpark("action-07", ints(3, 3).map(lastFinishesFirst).reduce(kPlus), R"("123")");
}

TEST_F(ActionCases, TreeReductionsAreFlat) {
  asInSpark("action-08",
            {ints(20, 9).treeReduce(kPlus), ints(2, 9).treeReduce(kPlus, 3),
             attempt([&] { return none(2).treeReduce(kPlus); }),
             attempt([&] { return ints(2, 2).treeReduce(kPlus, 0); })},
            "(210, 3, throws EmptyCollection, throws InvalidArgument)");
  const auto from = [](int zero, const Rdd<int>& rdd) { return rdd.treeAggregate(zero, kPlus, kPlus); };
  unlikeSpark("action-09", list({from(1, none(2)), from(1, none(9)), from(1, sc.emptyRDD<int>())}),
              "[3, 10, 1]");
  unlikeSpark("action-10", {from(0, ints(16, 16)), tasks([&] { return from(0, ints(16, 16)); })},
              "(136, [16])");
}

TEST_F(ActionCases, TakeScansEverMorePartitions) {
  const auto five = ints(5, 3);
  asInSpark("action-11",
            {five.take(2), five.take(9), five.take(0), five.take(-1), sc.emptyRDD<int>().take(1)},
            "([1, 2], [1, 2, 3, 4, 5], [], [], [])");
  const auto tasksToTake = [&](int count) { return tasks([&] { return ints(100, 50).take(count); }); };
  asInSpark("action-12", {tasksToTake(1), tasksToTake(3), tasksToTake(30), tasksToTake(0)},
            "([1], [1, 1], [1, 4, 15], [])");
  asInSpark("action-13", tasks([&] { return ints(100, 100).filter([](int x) { return x == 100; }).take(1); }),
            "[1, 4, 20, 75]");
}

TEST_F(ActionCases, TakeStopsWithinABatchOfWhatItNeeds) {
  const auto seen = sc.longAccumulator();
  const auto taken = ints(1000, 2)
                         .map([seen](int x) {
                           seen.add(1);
                           return x;
                         })
                         .take(3);
  unlikeSpark("action-14", {taken, seen.value() >= 3, seen.value() < 50}, "([1, 2, 3], true, true)");
}

TEST_F(ActionCases, FirstAndIsEmptyLookForOneElement) {
  asInSpark(
      "action-15",
      {ints(9, 4).filter([](int x) { return x > 6; }).first(), attempt([&] { return none(2).first(); })},
      "(7, throws EmptyCollection)");
  asInSpark("action-16", {ints(1, 4).isEmpty(), none(3).isEmpty(), sc.emptyRDD<int>().isEmpty(), tasks([&] {
                            return ints(8, 8).isEmpty();
                          })},
            "(false, true, true, [1])");
}

TEST_F(ActionCases, SmallestAndLargest) {
  const auto r = of<int>({5, 1, 5, 3, 1, 4}, 3);
  asInSpark(
      "action-17",
      {r.top(3), r.takeOrdered(3), r.top(9), r.top(0), r.takeOrdered(2, std::greater{}), none(2).top(1)},
      "([5, 5, 4], [1, 1, 3], [5, 5, 4, 3, 1, 1], [], [5, 5], [])");

  const auto ties = of<std::pair<int, std::string>>({{1, "a"}, {1, "b"}, {1, "c"}, {1, "d"}}, 1);
  const auto byKey = [](const auto& a, const auto& b) { return a.first < b.first; };
  asInSpark("action-18", {ties.takeOrdered(2, byKey), ties.top(2, byKey), ties.min(byKey), ties.max(byKey)},
            R"(([(1, "a"), (1, "b")], [(1, "a"), (1, "b")], (1, "a"), (1, "a")))");

  unlikeSpark("action-19", failure([&] { return ints(3, 2).takeOrdered(-1); }),
              "InvalidArgument: takeOrdered at FILE:N: the number of elements cannot be negative");
  asInSpark("action-20",
            {ints(5, 8).max(), ints(5, 8).min(), attempt([&] { return none(2).max(); }),
             of<std::string>({"b", "B", "aa"}, 2).min()},
            R"((5, 1, throws EmptyCollection, "B"))");
}

TEST_F(ActionCases, CountingValues) {
  asInSpark("action-21",
            {of<std::string>({"x", "y", "x"}, 2).countByValue(), of<std::string>({}, 2).countByValue()},
            R"(({"x": 2, "y": 1}, {}))");
  // 0.016 is what Spark's precision of 12 bits amounts to.
  asInSpark(
      "action-25",
      {ints(100, 4).map([](int x) { return x % 7; }).countApproxDistinct(), none(2).countApproxDistinct(),
       ints(5, 2).countApproxDistinct(0.016), attempt([&] { return ints(5, 2).countApproxDistinct(0.0); })},
      "(7, 0, 5, throws InvalidArgument)");
}

TEST_F(ActionCases, ToLocalIteratorRunsAJobForEachPartition) {
  const auto drain = [](const Rdd<int>& rdd) {
    std::vector<int> all;
    for (const int x : rdd.toLocalIterator()) all.push_back(x);
    return all;
  };
  asInSpark("action-22", {drain(ints(5, 3)), tasks([&] { return drain(ints(6, 3)); }), tasks([&] {
                            return *ints(6, 3).toLocalIterator().begin();
                          })},
            "([1, 2, 3, 4, 5], [1, 1, 1], [1])");
}

TEST_F(ActionCases, ForeachVisitsEverythingOnce) {
  const auto a = sc.longAccumulator();
  const auto b = sc.longAccumulator();
  ints(3, 5).foreach ([a](int x) { a.add(x); });
  ints(3, 5).foreachPartition([b](auto) { b.add(1); });
  asInSpark("action-23", {a.value(), b.value()}, "(6, 5)");
}

TEST_F(ActionCases, AsynchronousActionsGiveTheSameResults) {
  asInSpark("action-26",
            {ints(5, 2).countAsync().get(), ints(5, 2).collectAsync().get(), ints(9, 4).takeAsync(3).get(),
             attempt([&] { ints(2, 2).foreachAsync([](int) {}).get(); }),
             attempt([&] { ints(2, 2).foreachPartitionAsync([](auto) {}).get(); })},
            "(5, [1, 2, 3, 4, 5], [1, 2, 3], (), ())");
}

TEST_F(ActionCases, RunJobComputesTheChosenPartitions) {
  const auto sum = [](auto part) { return std::accumulate(part.begin(), part.end(), 0); };
  asInSpark("action-27",
            {sc.runJob(ints(8, 4), sum, {3, 0}), attempt([&] { return sc.runJob(ints(8, 4), sum, {4}); })},
            "([15, 3], throws InvalidArgument)");
  EXPECT_EQ(sc.runJob(ints(8, 4), sum), (std::vector{3, 7, 11, 15}));
}

TEST_F(DoubleCases, MeanAndSpread) {
  const auto r = doubles(3, {2, 4, 4, 4, 5, 5, 7, 9});
  asInSpark("double-01",
            {r.sum(), r.mean(), r.variance(), r.stdev(), r.popVariance(), r.popStdev(), r.sampleVariance(),
             r.sampleStdev()},
            "(40.0, 5.0, 4.0, 2.0, 4.0, 2.0, 4.571428571428571, 2.138089935299395)");
  const StatCounter s = ints(4, 8).stats();
  asInSpark("double-02", {s.count(), s.mean(), s.sum(), s.min(), s.max(), s.toString()},
            R"((4, 2.5, 10.0, 1.0, 4.0, )"
            R"x("(count: 4, mean: 2.500000, stdev: 1.118034, max: 4.000000, min: 1.000000)"))x");
  asInSpark("double-08",
            {doubles(2, {1e9 + 4, 1e9 + 7, 1e9 + 13, 1e9 + 16}).variance(),
             of<int>({INT32_MAX, INT32_MAX}, 1).sum()},
            "(22.5, 4.294967294E9)");
}

TEST_F(DoubleCases, TooFewNumbers) {
  const auto r = doubles(2);
  unlikeSpark("double-03",
              {r.sum(), attempt([&] { return r.mean(); }), r.variance(), r.sampleVariance(), r.stats().min(),
               r.stats().max()},
              "(0.0, throws EmptyCollection, NaN, NaN, Infinity, -Infinity)");
  asInSpark("double-04", {sc.emptyRDD<double>().sum(), attempt([&] { return sc.emptyRDD<double>().mean(); })},
            "(0.0, throws EmptyCollection)");
  const auto one = doubles(2, {5});
  asInSpark("double-05", {one.variance(), one.sampleVariance(), one.sampleStdev()}, "(0.0, NaN, NaN)");
}

TEST_F(DoubleCases, NaNAndInfinity) {
  const auto r = doubles(2, {1, kNaN, 3});
  const StatCounter s = r.stats();
  asInSpark("double-06", {s.count(), s.mean(), s.min(), s.max(), s.stdev(), r.sum(), r.min(), r.max()},
            "(3, NaN, NaN, NaN, NaN, NaN, 1.0, NaN)");
  const StatCounter infinite = doubles(1, {1, kInfinity, 3}).stats();
  unlikeSpark("double-07", {infinite.mean(), infinite.max(), infinite.variance()},
              "(Infinity, Infinity, NaN)");
}

TEST_F(DoubleCases, HistogramFindsItsBounds) {
  asInSpark("double-10", {shown(ints(10, 3).histogram(3)), shown(doubles(2, {0, 0.5, 1}).histogram(2))},
            "(([1.0, 4.0, 7.0, 10.0], [3, 3, 4]), ([0.0, 0.5, 1.0], [1, 2]))");
  asInSpark("double-11", shown(doubles(2, {4, 4, 4}).histogram(3)), "([4.0, 4.0], [3])");
  const auto tryOn = [](const Rdd<double>& rdd, int buckets) {
    return attempt([&] { return shown(rdd.histogram(buckets)); });
  };
  asInSpark(
      "double-12",
      {tryOn(doubles(2), 2), tryOn(doubles(1, {1, kNaN}), 2), tryOn(doubles(1, {1, kInfinity}), 2),
       tryOn(doubles(1, {1, 2, 3}), 0)},
      "(throws EmptyCollection, throws InvalidArgument, throws InvalidArgument, throws InvalidArgument)");
}

TEST_F(DoubleCases, HistogramCountsBetweenGivenBounds) {
  asInSpark("double-13", doubles(3, {-1, 0, 9.99, 10, 20, 20.01, kNaN}).histogram({0.0, 10.0, 20.0}),
            "[2, 2]");
  asInSpark("double-14",
            {doubles(2, {1, 5, kInfinity}).histogram({-kInfinity, 2.0, kInfinity}),
             doubles(2, {0, 1, 2, 4}).histogram({0.0, 2.0, 4.0}), sc.emptyRDD<double>().histogram({0.0, 1.0}),
             attempt([&] { return ints(3, 1).histogram({1.0}); })},
            "([1, 2], [2, 2], [0], throws InvalidArgument)");
}

}  // namespace
}  // namespace tindra::test
