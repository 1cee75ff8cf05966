// Text files from end to end. tests/io has the fine detail.

#include <sys/resource.h>

#include "io/helpers.hpp"
#include "support/actions.hpp"

namespace tindra::test {
namespace {

const std::string kInputs = TINDRA_FIXTURES "/inputs/";

class TextFilesTest : public testing::Test {
 protected:
  Strings read(const Paths& paths) const { return sc_.textFile(paths).collect(); }

  TempDir dir_;
  Context sc_{withThreads(3)};
};

TEST_F(TextFilesTest, T1MixedEndingsGiveEachLineOnceInAnyNumberOfPartitions) {
  const std::string text = "a\r\nbb\r\rccc\n\r\n\n\rd\r\r\ne";
  const std::string path = dir_.write("mixed", text);
  for (std::size_t partitions = 1; partitions <= text.size() + 1; ++partitions) {
    EXPECT_EQ(sc_.textFile(path, partitions).collect(),
              (Strings{"a", "bb", "", "ccc", "", "", "", "d", "", "e"}))
        << partitions;
  }
}

TEST_F(TextFilesTest, T2T3EveryFixtureGivesTheCleanText) {
  const Strings clean{"the quick brown fox", "스트리밍 데이터 처리", "", "café 上海 🙂", "the end"};
  for (const char* name : {"text_clean.txt", "text_cr.txt", "text_crlf.txt", "text_no_final_newline.txt",
                           "text_two_members.txt.gz", "text_utf16le_bom.txt", "text_utf8_bom.txt"}) {
    for (const int partitions : {1, 7, 1000})
      EXPECT_EQ(sc_.textFile(kInputs + name, partitions).collect(), clean) << name << ' ' << partitions;
  }
}

TEST_F(TextFilesTest, T3ATruncatedFileFailsEveryCountAndIsNeverCached) {
  const auto lines = sc_.textFile(kInputs + "text_truncated.txt.gz").cache();
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_THAT(causeOf([&] { lines.count(); }), throwsWith<IoError>("text_truncated.txt.gz", "ends early"));
}

TEST_F(TextFilesTest, T4EmptyFilesAndOddNamesAreRead) {
  EXPECT_EQ(read(dir_.write("empty", "")), Strings{});
  EXPECT_EQ(read(dir_.write("주문 [2024], {a}.txt", "x\ny")), (Strings{"x", "y"}));
  EXPECT_EQ(read(dir_.path()), (Strings{"x", "y"}));
}

TEST_F(TextFilesTest, T4ALineOfManyPagesPassesThroughCacheAndShuffle) {
  const Strings lines{"before", std::string(5'000'000, 'x'), "zafter"};
  const auto text = sc_.textFile(dir_.write("long", lines[0] + '\n' + lines[1] + '\n' + lines[2]), 4).cache();
  EXPECT_TRUE(inOrder(text.repartition(2).collect()) == lines);
  EXPECT_TRUE(text.collect() == lines);
}

TEST_F(TextFilesTest, T4APathThatMatchesNothingIsQuotedWithTheCallSite) {
  for (const std::string& path : {dir_ / "absent.txt", dir_ / "*.csv"})
    EXPECT_THAT([&] { read(path); }, throwsWith<IoError>("textFile at text_files_test.cpp:", path));
}

TEST_F(TextFilesTest, T5ActionsSeeTheFileAsItFirstWasOrFail) {
  const std::string path = dir_.write("log", "one\ntwo\nthr");
  const auto lines = sc_.textFile(path);
  const Strings first{"one", "two", "thr"};
  EXPECT_EQ(lines.collect(), first);

  std::ofstream{path, std::ios::app} << "ee\nfour\n";
  EXPECT_EQ(lines.collect(), first);

  std::filesystem::resize_file(path, 5);
  EXPECT_THAT(causeOf([&] { lines.count(); }), throwsWith<IoError>(path, "shrank"));

  std::filesystem::rename(dir_.write("new", "ONE\nTWO\nTHR"), path);
  EXPECT_THAT(causeOf([&] { lines.count(); }), throwsWith<IoError>(path, "was replaced"));
}

TEST_F(TextFilesTest, T6ManyTinyFilesTakeFewTasksAndFewDescriptors) {
  constexpr std::size_t kFiles = 3000;
  const std::string target = dir_.write("_line", "line\n");
  for (std::size_t i = 0; i < kFiles; ++i)
    std::filesystem::create_hard_link(target, dir_ / std::to_string(i));

  rlimit before{};
  ASSERT_EQ(::getrlimit(RLIMIT_NOFILE, &before), 0);
  const rlimit few{256, before.rlim_max};
  ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &few), 0);
  EXPECT_NO_THROW(EXPECT_EQ(sc_.textFile(dir_.path()).count(), kFiles));
  ::setrlimit(RLIMIT_NOFILE, &before);
  EXPECT_LT(sc_.metrics().tasksRun, kFiles / 10);
}

TEST_F(TextFilesTest, D5TakeReadsLittleOfAPlainOrGzipFile) {
  const std::string text = numberedLines(1'000'000);
  for (const std::string& path :
       {dir_.write("big.txt", text), dir_.write("big.gz", compressed(text, Compression::gzip))}) {
    const Metrics before = sc_.metrics();
    const auto lines = sc_.textFile(path);
    EXPECT_EQ(lines.take(5), (Strings{"0", "427799", "855598", "283394", "711193"}));
    EXPECT_EQ(sc_.metrics().tasksRun - before.tasksRun, 1U);
    EXPECT_LT(sc_.metrics().inputBytes - before.inputBytes, std::filesystem::file_size(path) / 4) << path;

    EXPECT_EQ(lines.cache().take(5).size(), 5U);
    EXPECT_EQ(lines.count(), 1'000'000U);
  }
}

TEST_F(TextFilesTest, WholeAndBinaryFilesKeepEveryByte) {
  const std::string content{"ab\r\n\0\xFF", 6};
  const std::string path = dir_.write("data", content);
  const std::vector<std::pair<std::string, std::string>> whole{{path, content}};
  EXPECT_EQ(sc_.wholeTextFiles(dir_.path()).collect(), whole);
  EXPECT_EQ(sc_.binaryFiles(dir_.path()).collect(), whole);
  EXPECT_EQ(sc_.binaryRecords(path, 2).collect(), (Strings{"ab", "\r\n", content.substr(4)}));
}

std::string placeOf(std::string_view text) {
  const auto position = positionOf(text);
  return position ? position->path + ':' + std::to_string(position->line) : "nowhere";
}

TEST_F(TextFilesTest, PositionOfCountsLinesFromTheStartOfEachFile) {
  std::string text;
  for (int line = 0; line < 60; ++line) text += line % 7 == 0 ? "\r\n" : "some words\n";
  const Strings paths{dir_.write("a", "\xEF\xBB\xBF" + text),
                      dir_.write("b.gz", compressed(text, Compression::gzip))};
  Strings expected;
  for (const std::string& path : paths) {
    for (int line = 1; line <= 60; ++line) expected.push_back(path + ':' + std::to_string(line));
  }
  for (const int partitions : {1, 9})
    EXPECT_EQ(sc_.textFile(paths, partitions).map(placeOf).collect(), expected) << partitions;
}

TEST_F(TextFilesTest, PositionOfKnowsPiecesOfALineButNotCopies) {
  const std::string path = dir_.write("a", "x y\nz");
  const auto pieces = sc_.textFile(path).flatMap([](std::string_view line) { return words(line); });
  EXPECT_EQ(pieces.map(placeOf).collect(), (Strings{path + ":1", path + ":1", path + ":2"}));
  EXPECT_EQ(pieces.cache().map(placeOf).collect(), Strings(3, "nowhere"));
  EXPECT_EQ(placeOf("outside a task"), "nowhere");
}

class SavingTest : public TextFilesTest {
 protected:
  void SetUp() override { sc_.range(0, 8, 1, 8).saveAsTextFile(out_); }

  void expectOldOutputAlone() const {
    EXPECT_EQ(read(out_), (Strings{"0", "1", "2", "3", "4", "5", "6", "7"}));
    EXPECT_EQ(namesIn(dir_.path()), Strings{"out"});
  }

  const std::string out_ = dir_ / "out";
};

TEST_F(SavingTest, O2AJobThatThrowsLeavesTheOldOutputAndNoNewOne) {
  const auto failing = sc_.range(0, 100, 1, 4).map([](std::int64_t number) {
    if (number == 90) throw std::runtime_error("bad record");
    return number;
  });
  for (const std::string& path : {out_, dir_ / "fresh"}) {
    EXPECT_THAT([&] { failing.saveAsTextFile(path, {.overwrite = true}); },
                throwsWith<JobFailed>("bad record"));
    expectOldOutputAlone();
  }
}

TEST_F(SavingTest, O2AFullDiskLeavesTheOldOutput) {
  for (const std::string_view failingCall : {"create", "write", "close"}) {
    const auto disk = std::make_shared<MockFileSystem>(dir_);
    disk->beforeChange = [failingCall](std::string_view call) {
      if (call == failingCall) throw IoError("no space left");
    };
    sc_.addFileSystem("mock", disk);
    EXPECT_THAT(causeOf([&] { sc_.range(0, 100, 1, 4).saveAsTextFile("mock://out", {.overwrite = true}); }),
                throwsWith<IoError>("no space left"));
    expectOldOutputAlone();
  }
}

TEST_F(SavingTest, O3AJobCanOverwriteItsInputAndTheStaleRddThenFails) {
  const auto input = sc_.textFile(out_);
  input.map([](std::string_view line) { return std::string{line} + '!'; })
      .saveAsTextFile(out_, {.overwrite = true});
  EXPECT_EQ(read(out_), (Strings{"0!", "1!", "2!", "3!", "4!", "5!", "6!", "7!"}));
  EXPECT_THAT(causeOf([&] { input.count(); }), throwsWith<IoError>(out_));
}

TEST_F(SavingTest, O4OverwritingWithFewerPartsLeavesOnlyThose) {
  sc_.range(10, 13, 1, 2).saveAsTextFile(out_, {.compression = Compression::zstd, .overwrite = true});
  EXPECT_EQ(namesIn(out_), (Strings{"_SUCCESS", "part-00000.zst", "part-00001.zst"}));
  EXPECT_EQ(read(out_), (Strings{"10", "11", "12"}));
}

TEST_F(SavingTest, O4AnExistingTargetIsRefusedBeforeComputing) {
  EXPECT_THAT([&] { sc_.range(0, 4).saveAsTextFile(out_); },
              throwsWith<IoError>("saveAsTextFile at text_files_test.cpp:", out_, "overwrite"));
  EXPECT_EQ(sc_.metrics().jobsRun, 1U);
  expectOldOutputAlone();
}

TEST_F(TextFilesTest, AUsersFileSystemIsWrittenAndRead) {
  sc_.addFileSystem("mock", std::make_shared<MockFileSystem>(dir_));
  sc_.range(0, 3, 1, 2).saveAsTextFile("mock://bucket/out", {.compression = Compression::gzip});
  EXPECT_EQ(namesIn(dir_ / "bucket/out"), (Strings{"_SUCCESS", "part-00000.gz", "part-00001.gz"}));
  EXPECT_EQ(read("mock://bucket/*/part-*"), (Strings{"0", "1", "2"}));
}

TEST_F(TextFilesTest, AnUnregisteredSchemeIsAnErrorThatNamesIt) {
  EXPECT_THAT([&] { read("s3://bucket/key"); },
              throwsWith<InvalidArgument>("textFile at text_files_test.cpp:", "'s3'"));
  EXPECT_THAT([&] { sc_.range(0, 1).saveAsTextFile("s3://bucket/key"); },
              throwsWith<InvalidArgument>("saveAsTextFile at text_files_test.cpp:", "'s3'"));
}

}  // namespace
}  // namespace tindra::test
