#include <sys/resource.h>

#include "io/helpers.hpp"

namespace tindra::detail {
namespace {

using namespace test;
using Lengths = std::vector<std::vector<std::uint64_t>>;

constexpr std::uint64_t kMebibyte = 1 << 20;

/// Planning reads nothing, so these need not exist.
InputFiles filesOf(std::size_t count, std::uint64_t size, const std::string& path = "in",
                   const std::string& head = "") {
  InputFile file;
  file.path = path;
  file.status.size = size;
  file.head = head;
  return {count, std::make_shared<const InputFile>(file)};
}

Lengths lengthsOf(const std::vector<InputPartition>& partitions) {
  Lengths lengths;
  for (const InputPartition& partition : partitions) {
    lengths.emplace_back();
    for (const Split& split : partition) lengths.back().push_back(split.length);
  }
  return lengths;
}

TEST(PlanInputTest, TheDefaultIsTwoPartitionsUnlessThereIsOneThread) {
  EXPECT_EQ(lengthsOf(planText(filesOf(1, 100), {}, 1)), Lengths{{100}});
  EXPECT_EQ(lengthsOf(planText(filesOf(1, 100), {}, 16)), (Lengths{{50}, {50}}));
}

TEST(PlanInputTest, NegativeMinPartitionsIsRefused) {
  EXPECT_THAT([] { planText({}, {.minPartitions = -1}, 2); },
              throwsWith<InvalidArgument>("minPartitions is -1"));
}

TEST(PlanInputTest, EmptyFilesGiveNoTextPartitions) {
  EXPECT_TRUE(planText(filesOf(3, 0), {}, 2).empty());
  EXPECT_TRUE(planText(filesOf(3, 0, "in.gz"), {}, 2).empty());
}

TEST(PlanInputTest, OnlyTextThatNeedsNoDecodingIsCut) {
  EXPECT_EQ(planText(filesOf(1, 100, "in.zst"), {}, 2).size(), 1U);
  EXPECT_EQ(planText(filesOf(1, 100, "in", "\xFF\xFExy"), {}, 2).size(), 1U);
  EXPECT_EQ(planText(filesOf(1, 100), {.encoding = "latin1"}, 2).size(), 1U);
  EXPECT_EQ(planText(filesOf(1, 100), {.encoding = "utf8"}, 2).size(), 2U);
  EXPECT_EQ(planText(filesOf(1, 100, "in", "\xEF\xBB\xBFx"), {}, 2).size(), 2U);
}

TEST(PlanInputTest, PackingStartsBeyondAThousandFiles) {
  EXPECT_EQ(planText(filesOf(1000, 10), {}, 2).size(), 1000U);
  EXPECT_EQ(planText(filesOf(1002, 10), {}, 2).size(), 2U);
  EXPECT_EQ(planText(filesOf(1200, 10), {.minPartitions = 100}, 2).size(), 100U);
  EXPECT_EQ(planText(filesOf(50'000, 10), {}, 2).size(), 25U);
  EXPECT_EQ(planText(filesOf(1001, 64 * kMebibyte), {}, 2).size(), 2002U) << "large files are still cut";
}

TEST(PlanInputTest, FiftyThousandTinyFilesNeedFewDescriptors) {
  const TempDir dir;
  // Links are much quicker to make than files.
  const Strings targets{dir.write("_even", "even\n"), dir.write("_odd", "odd\n")};
  Strings expected;
  for (std::size_t i = 0; i < 50'000; ++i) {
    std::filesystem::create_hard_link(targets[i % 2], dir / std::to_string(100'000 + i));
    expected.emplace_back(i % 2 == 0 ? "even" : "odd");
  }
  rlimit before{};
  ASSERT_EQ(::getrlimit(RLIMIT_NOFILE, &before), 0);
  const rlimit few{256, before.rlim_max};
  ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &few), 0);
  EXPECT_NO_THROW(EXPECT_TRUE(readLines(dir.path()) == expected));
  ::setrlimit(RLIMIT_NOFILE, &before);
}

TEST(PlanInputTest, WholeFilesAreGroupedBySizeAndNeverCut) {
  EXPECT_EQ(lengthsOf(planWholeTextFiles(filesOf(5, 10), {}, 2)), (Lengths{{10, 10, 10}, {10, 10}}));
  EXPECT_EQ(lengthsOf(planWholeTextFiles(filesOf(2, 0), {}, 2)), (Lengths{{0, 0}}));
  EXPECT_EQ(planBinaryFiles(filesOf(6, 10), 20, 4).size(), 1U);
  EXPECT_EQ(planBinaryFiles(filesOf(6, 200 * kMebibyte), std::nullopt, 2).size(), 6U);
}

TEST(PlanInputTest, RecordsAreNeverCutInTwo) {
  EXPECT_EQ(lengthsOf(planBinaryRecords(filesOf(1, 50'000'000), 1000)),
            (Lengths{{33'554'000}, {16'446'000}}));
  EXPECT_EQ(lengthsOf(planBinaryRecords(filesOf(1, 80'000'000), 40'000'000)),
            (Lengths{{40'000'000}, {40'000'000}}));
}

TEST(PlanInputTest, FilesThatDoNotHoldWholeRecordsAreRefused) {
  EXPECT_THAT([] { planBinaryRecords(filesOf(1, 5), 2); }, throwsWith<IoError>("'in'", "not a multiple"));
  EXPECT_THAT([] { planBinaryRecords(filesOf(1, 4, "in.gz"), 2); }, throwsWith<IoError>("compressed"));
  EXPECT_THAT([] { planBinaryRecords({}, 0); }, throwsWith<InvalidArgument>("recordLength is 0"));
}

}  // namespace
}  // namespace tindra::detail
