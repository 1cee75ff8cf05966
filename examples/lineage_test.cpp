// A test for a project that uses Tindra: it fails when a change to a pipeline adds a shuffle.

#include <gtest/gtest.h>

#include <tindra/tindra.hpp>

namespace {

using Sale = std::pair<std::string, long>;

/// The pipeline under test: each shop's total, if that is large.
tindra::Rdd<Sale> largeTotals(const tindra::Rdd<Sale>& sales) {
  return sales.reduceByKey(std::plus{}, 2).filter([](const Sale& total) { return total.second >= 100; });
}

class LargeTotalsTest : public testing::Test {
 protected:
  tindra::Context sc_{tindra::Conf{}.setMaster("local[2]")};
  tindra::Rdd<Sale> sales_ =
      sc_.parallelize(std::vector<Sale>{{"Oslo", 70}, {"Bergen", 20}, {"Oslo", 40}}, 3);
};

TEST_F(LargeTotalsTest, KeepsItsLineage) {
  EXPECT_EQ(largeTotals(sales_).toDebugString({.stable = true}),
            "(2) MapPartitionsRDD[2] at filter\n"
            " |  ShuffledRDD[1] at reduceByKey\n"
            " +-(3) ParallelCollectionRDD[0] at parallelize");
  EXPECT_EQ(sc_.metrics().tasksRun, 0U) << "describing a lineage runs nothing";
}

TEST_F(LargeTotalsTest, ShufflesOnce) {
  const auto totals = largeTotals(sales_);
  EXPECT_EQ(totals.getNumShuffles(), 1U);
  EXPECT_EQ(totals.collect(), (std::vector<Sale>{{"Oslo", 110}}));
  EXPECT_EQ(sc_.metrics().shufflesRun, 1U);
}

TEST_F(LargeTotalsTest, AddsNoShuffleToSalesThatArePartitionedByShop) {
  const auto byShop = sales_.partitionBy(2);
  EXPECT_EQ(largeTotals(byShop).getNumShuffles(), byShop.getNumShuffles());
}

}  // namespace
