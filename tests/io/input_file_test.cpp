#include "io/helpers.hpp"

namespace tindra::detail {
namespace {

using namespace test;
namespace fs = std::filesystem;

class ChangingFileTest : public testing::Test {
 protected:
  void expectError(const char* how) const {
    EXPECT_THAT([&] { readLines(files_); }, throwsWith<IoError>(path_, how));
  }

  TempDir dir_;
  std::string path_ = dir_.write("log", "one\ntwo\nthr");
  InputFiles files_ = resolve(path_);
};

TEST_F(ChangingFileTest, GrowthIsNotSeen) {
  std::ofstream{path_, std::ios::app} << "ee\nfour\n";
  EXPECT_EQ(readLines(files_), (Strings{"one", "two", "thr"}));
  EXPECT_EQ(readWholeBytes(files_.at(0)), "one\ntwo\nthr");
}

TEST_F(ChangingFileTest, ShrinkingIsAnError) {
  fs::resize_file(path_, 8);
  expectError("shrank from 11 to 8 bytes");
}

TEST_F(ChangingFileTest, RemovalIsAnError) {
  fs::remove(path_);
  expectError("No such file");
}

TEST_F(ChangingFileTest, ReplacementByRenameIsAnError) {
  fs::rename(dir_.write("new", "ONE\nTWO\nTHR"), path_);
  expectError("was replaced");
}

TEST_F(ChangingFileTest, RewritingInPlaceToTheSameSizeIsAnError) {
  dir_.write("log", "ONE\nTWO\nTHR");
  // The clock of a file system may be too coarse to have moved.
  fs::last_write_time(path_, fs::last_write_time(path_) + std::chrono::seconds{1});
  expectError("was modified");
}

TEST_F(ChangingFileTest, RewritingInPlaceToALargerSizeIsNotTakenForGrowth) {
  dir_.write("log", "one\nTWO\nTHREE\nFOUR\n");
  expectError("was rewritten");
}

TEST_F(ChangingFileTest, ShrinkingInTheMiddleOfAReadIsAnError) {
  LineReader reader{wholeFile(path_), {}, 4};
  EXPECT_EQ(reader.next(1).size(), 1U);
  fs::resize_file(path_, 9);
  EXPECT_THAT([&] { reader.next(1); }, throwsWith<IoError>(path_, "shrank"));
}

}  // namespace
}  // namespace tindra::detail
