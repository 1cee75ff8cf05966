// As in the code under test, or its best target would not be listed.
#define HWY_WANT_AVX3_DL
#include <hwy/targets.h>

#include <random>

#include "io/helpers.hpp"

namespace tindra::detail {
namespace {

using namespace test;
using namespace std::string_literals;

/// The plain model: each line of `text` with the offset of its first byte.
std::vector<std::pair<std::size_t, std::string>> modelLines(std::string_view text,
                                                            const std::string& delimiter) {
  std::vector<std::pair<std::size_t, std::string>> lines;
  for (std::size_t at = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < text.size();) {
    const std::size_t end =
        std::min(delimiter.empty() ? text.find_first_of("\r\n", at) : text.find(delimiter, at), text.size());
    lines.emplace_back(lines.empty() ? 0 : at, text.substr(at, end - at));
    at = end + (!delimiter.empty() ? delimiter.size() : text.substr(end).starts_with("\r\n") ? 2 : 1);
  }
  return lines;
}

void expectModel(const InputFilePtr& file, std::string_view text, const std::string& delimiter,
                 std::size_t splitSize, std::size_t bufferSize, std::size_t maxLines) {
  const auto model = modelLines(text, delimiter);
  for (std::size_t start = 0; start < text.size(); start += splitSize) {
    const std::size_t length = std::min(splitSize, text.size() - start);
    Strings owned;
    for (const auto& [offset, line] : model) {
      if ((start == 0 || start < offset) && offset <= start + length) owned.push_back(line);
    }
    ASSERT_EQ(drain({{file, start, length}, {.delimiter = delimiter}, bufferSize}, maxLines), owned)
        << testing::PrintToString(text) << " split " << start << "+" << length << " buffer " << bufferSize;
  }
}

void expectModelAtEverySize(std::string_view text, const std::string& delimiter = "") {
  const TempDir dir;
  const InputFilePtr file = wholeFile(dir.write("in", text)).file;
  for (std::size_t splitSize = 1; splitSize <= text.size(); ++splitSize) {
    for (std::size_t bufferSize = 1; bufferSize <= text.size() + 1; ++bufferSize) {
      ASSERT_NO_FATAL_FAILURE(expectModel(file, text, delimiter, splitSize, bufferSize, 1 + bufferSize % 4));
    }
  }
}

TEST(LineReaderTest, MixedEndingsGiveTheSameLinesAtEverySplitAndBufferSize) {
  const std::string text =
      "one\ntwo\r\nthree\r\r\n\n\rfour\r\r\rfive\n\n\r\n\r\nsix, which is longer than the rest\rend";
  for (const char* ending : {"", "\n", "\r", "\r\n"}) expectModelAtEverySize(text + ending);
}

TEST(LineReaderTest, AByteOrderMarkIsDroppedOnlyAtTheStartOfTheFile) {
  for (const char* text :
       {"\xEF\xBB\xBF", "\xEF\xBB\xBF\n", "\xEF\xBB", "\xEF\xBB\xBFx\n\xEF\xBB\xBFy\r\nz"}) {
    expectModelAtEverySize(text);
  }
}

TEST(LineReaderTest, BytesThatAreNotUtf8PassThrough) {
  const TempDir dir;
  EXPECT_EQ(readLines(dir.write("in", "x\xFFy\n\0z"s)), (Strings{"x\xFFy", "\0z"s}));
}

TEST(LineReaderTest, EveryInstructionSetAgreesWithTheModelOnRandomText) {
  const TempDir dir;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    std::mt19937 random{7};
    for (std::size_t round = 0; round < 120; ++round) {
      const std::size_t longest = std::size_t{1} << (round % 9);
      const std::size_t kinds = 1 + round / 9 % 3;
      std::string text;
      while (text.size() < 1500) {
        text += std::string(random() % longest, 'x') + std::array{"\n", "\r\n", "\r"}[random() % kinds];
      }
      const InputFilePtr file = wholeFile(dir.write("in", text)).file;
      expectModel(file, text, "", 1 + random() % 2000, 1 + random() % 2000, 1 + random() % 200);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(LineReaderTest, ACustomDelimiterGivesTheSameRecordsAtEverySplitAndBufferSize) {
  expectModelAtEverySize("a\nb;;c\r\n;d", ";");
  expectModelAtEverySize("a<br><br>b<b<br>>c<br", "<br>");
  expectModelAtEverySize("a\rb\nc\r\nd\r\n", "\r\n");
}

TEST(LineReaderTest, ADelimiterThatOverlapsItselfIsMatchedFromTheStartOfTheFile) {
  expectModelAtEverySize("|||a||||b|||||c|d||", "||");
  expectModelAtEverySize("abababaxabaabababa", "aba");

  const TempDir dir;
  const std::string text = "x" + std::string(20001, '|') + "y";
  expectModel(wholeFile(dir.write("in", text)).file, text, "||", 4999, 1000, 100);
}

TEST(LineReaderTest, TheBatchSizeMayChangeBetweenCalls) {
  const TempDir dir;
  const std::string text = numberedLines(100'000);
  LineReader reader{wholeFile(dir.write("in", text)), {}};
  std::string joined;
  for (std::size_t maxLines = 1; joined.size() < text.size(); maxLines = maxLines * 7 % 1031) {
    const auto batch = reader.next(maxLines);
    ASSERT_THAT(batch.size(), testing::AllOf(testing::Ge(1U), testing::Le(maxLines)));
    for (const std::string_view line : batch) joined.append(line) += '\n';
  }
  EXPECT_TRUE(joined == text);
  EXPECT_TRUE(reader.next(1).empty());
  EXPECT_TRUE(reader.next(1).empty());
  EXPECT_EQ(reader.bytesRead(), text.size());
}

TEST(LineReaderTest, ALineOf100MegabytesIsReadWhole) {
  const TempDir dir;
  const std::string path = dir.write("in", "first\n");
  std::filesystem::resize_file(path, 100'000'006);
  std::ofstream{path, std::ios::app} << "\nlast";

  std::vector<std::size_t> sizes;
  for (const InputPartition& partition : planText(resolve(path), {}, 2)) {
    LineReader reader{partition.at(0), {}};
    for (auto batch = reader.next(1); !batch.empty(); batch = reader.next(1))
      sizes.push_back(batch[0].size());
  }
  EXPECT_THAT(sizes, testing::ElementsAre(5, 100'000'000, 4));
}

TEST(LineReaderTest, ALineAboveTheLimitIsAnError) {
  const TempDir dir;
  const Split split = wholeFile(dir.write("in", "ok\n" + std::string(1000, 'x') + "\r\n"));
  EXPECT_EQ(drain({split, {}, 16, 1000}).size(), 2U);
  for (const std::size_t limit : {100U, 999U}) {
    EXPECT_THAT([&] { drain({split, {}, 16, limit}); },
                throwsWith<IoError>(dir / "in", "line at byte 3 is longer"));
  }
}

TEST(LineReaderTest, ASplitInsideAGiantLineNeitherKeepsNorFollowsIt) {
  const TempDir dir;
  const InputFilePtr file = wholeFile(dir.write("in", std::string(1'000'000, 'x'))).file;
  LineReader reader{{file, 1000, 50'000}, {}, 256, 512};
  EXPECT_TRUE(reader.next(10).empty());
  EXPECT_EQ(reader.bytesRead(), 50'000U);
}

TEST(LineReaderTest, ASplitReadsLittleBeyondItsEnd) {
  const TempDir dir;
  LineReader reader{{wholeFile(dir.write("in", numberedLines(200'000))).file, 0, 600'000}, {}};
  while (!reader.next(1024).empty()) {
  }
  EXPECT_LE(reader.bytesRead(), 610'000U);
}

TEST(LineReaderTest, TakingAFewLinesReadsLittle) {
  const TempDir dir;
  const std::string text = numberedLines(200'000);
  for (const std::string& path :
       {dir.write("in", text), dir.write("in.gz", compressed(text, Compression::gzip))}) {
    LineReader reader{wholeFile(path), {}};
    for (std::size_t taken = 0; taken < 5;) taken += reader.next(5 - taken).size();
    EXPECT_LE(reader.bytesRead(), 32'000U) << path;
  }
}

TEST(LineReaderTest, LocateGivesTheLineNumberInTheWholeFile) {
  const TempDir dir;
  const std::string text = "\xEF\xBB\xBFl1\nl2\r\n\rl4\n\nl6\rl7\r\nl8";
  for (const std::string& path :
       {dir.write("in", text), dir.write("in.gz", compressed(text, Compression::gzip))}) {
    for (std::int64_t partitions = 1; partitions < 30; ++partitions) {
      std::uint64_t number = 0;
      for (const InputPartition& partition : planText(resolve(path), {.minPartitions = partitions}, 2)) {
        LineReader reader{partition.at(0), {}};
        for (auto batch = reader.next(3); !batch.empty(); batch = reader.next(3)) {
          for (std::string_view& view : batch) {
            const std::string_view line = std::exchange(view, {});
            const TextPosition expected{path, ++number};
            EXPECT_EQ(reader.locate(line.data()), expected);
            EXPECT_EQ(reader.locate(line.data() + line.size()), expected);
          }
        }
      }
      EXPECT_EQ(number, 8U);
    }
  }
}

TEST(LineReaderTest, LocateKnowsNothingOfOtherPointers) {
  const TempDir dir;
  LineReader reader{wholeFile(dir.write("in", "a\nb\n")), {}};
  EXPECT_EQ(reader.locate(nullptr), std::nullopt);
  const char* const first = reader.next(1)[0].data();
  EXPECT_EQ(reader.locate("a"), std::nullopt);
  reader.next(1);
  EXPECT_EQ(reader.locate(first), std::nullopt);
}

}  // namespace
}  // namespace tindra::detail
