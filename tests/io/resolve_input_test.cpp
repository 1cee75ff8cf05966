#include <sys/stat.h>

#include "io/glob.hpp"
#include "io/helpers.hpp"

namespace tindra::detail {
namespace {

using namespace test;
using namespace std::string_literals;
namespace fs = std::filesystem;

class ResolveInputTest : public testing::Test {
 protected:
  void TearDown() override { fs::current_path(home_); }

  /// Each file holds its own name.
  void make(const Strings& names) const {
    for (const std::string& name : names) dir_.write(name, name);
  }
  [[nodiscard]] Strings found(std::string_view pattern) const {
    return readLines(dir_ / pattern, {.minPartitions = 1});
  }

  TempDir dir_;
  fs::path home_ = fs::current_path();
};

TEST(GlobTest, WildcardsMatchWholeCharacters) {
  using Case = std::pair<const char*, const char*>;
  for (const auto& [pattern, name] :
       {Case{"*", "a"}, Case{"a*b*c", "abbcbc"}, Case{"?.txt", "한.txt"}, Case{"[가-힣]", "한"},
        Case{"[^a]", "b"}, Case{"[!a]", "b"}, Case{"[a-]", "-"}, Case{"\\*", "*"}, Case{"a[", "a["},
        Case{"a**", "a"}}) {
    EXPECT_TRUE(matchesWildcards(pattern, name)) << pattern;
  }
  for (const auto& [pattern, name] : {Case{"a*b", "abc"}, Case{"??", "한"}, Case{"[^a-c]", "b"},
                                      Case{"\\*", "a"}, Case{"a?", "a"}, Case{"a", "ab"}}) {
    EXPECT_FALSE(matchesWildcards(pattern, name)) << pattern;
  }
}

TEST_F(ResolveInputTest, ADirectoryIsSortedByNameWithoutHiddenEntries) {
  make({"d/c", "d/a", "d/b", "d/_SUCCESS", "d/.crc", "d/_tmp/x"});
  EXPECT_EQ(found("d"), (Strings{"d/a", "d/b", "d/c"}));
}

TEST_F(ResolveInputTest, ASubdirectoryNeedsTheRecursiveOption) {
  make({"a", "m/b", "z"});
  EXPECT_THAT([&] { resolve(dir_.path()); }, throwsWith<IoError>(dir_ / "m", "recursive"));
  EXPECT_EQ(readLines(dir_.path(), {.recursive = true}), (Strings{"a", "m/b", "z"}));
}

TEST_F(ResolveInputTest, ALoopOfLinksIsAnError) {
  fs::create_directory_symlink(".", dir_ / "again");
  EXPECT_THAT([&] { resolve(dir_.path(), true); }, throwsWith<IoError>("symbolic links"));
}

TEST_F(ResolveInputTest, LinksAreFollowedAndABrokenOneIsAnError) {
  make({"a"});
  fs::create_symlink("a", dir_ / "good");
  fs::create_symlink("gone", dir_ / "bad");
  EXPECT_EQ(found("good"), Strings{"a"});
  EXPECT_THAT([&] { resolve(dir_.path()); }, throwsWith<IoError>(dir_ / "bad", "broken link"));
}

TEST_F(ResolveInputTest, ANameThatExistsWinsOverItsReadingAsAGlobOrList) {
  make({"a1", "a", "a[1]", "a,b", "{a}", "보고서 (1).txt", "_named", ".dot"});
  for (const char* name : {"a[1]", "a,b", "{a}", "보고서 (1).txt", "_named", ".dot"}) {
    EXPECT_EQ(found(name), Strings{name});
  }
}

TEST_F(ResolveInputTest, AGlobMayStartInADirectoryWithBracketsInItsName) {
  make({"run[1]/a.txt", "run1/b.txt"});
  EXPECT_EQ(found("run[1]/*.txt"), Strings{"run[1]/a.txt"});
}

TEST_F(ResolveInputTest, AlternativesMayNestOverlapAndHoldSlashes) {
  make({"a/x", "b/y", "b/z", "c"});
  EXPECT_EQ(found("{c,b/{z,y},a/*,missing,?/x}"), (Strings{"a/x", "b/y", "b/z", "c"}));
}

TEST_F(ResolveInputTest, WildcardsSkipHiddenNamesUnlessTheyAskForThem) {
  make({"out/part", "_temporary/part", ".staging/part", "file"});
  EXPECT_EQ(found("*/part"), Strings{"out/part"});
  EXPECT_EQ(found("_*/part"), Strings{"_temporary/part"});
}

TEST_F(ResolveInputTest, AVectorKeepsItsOrderAndNeverSplitsAtCommas) {
  make({"b", "x,y/a"});
  const Strings paths{dir_ / "x,y/*", dir_ / "b", dir_ / "b"};
  EXPECT_EQ(readLines(resolveInput(FileSystems{}, paths, false)), (Strings{"x,y/a", "b", "b"}));
}

TEST_F(ResolveInputTest, AListMayBeLongerThanAnyPath) {
  make({"a"});
  std::string list = dir_ / "a";
  for (int i = 1; i < 500; ++i) list += "," + (dir_ / "{a,b}");
  EXPECT_EQ(resolve(list).size(), 500U);
}

TEST_F(ResolveInputTest, WhatMatchesNothingIsQuotedAsWritten) {
  make({"a"});
  fs::current_path(dir_.path());
  EXPECT_THAT([] { resolve("missing.txt"); }, throwsWith<IoError>("'missing.txt' does not exist"));
  EXPECT_THAT([] { resolve("*.csv"); }, throwsWith<IoError>("'*.csv' matches no files"));
  EXPECT_THAT([] { resolve("a,b"); }, throwsWith<IoError>("'b' does not exist", "'a,b'"));
}

TEST_F(ResolveInputTest, MalformedPathsAreRefused) {
  for (const std::string& path : {""s, "a,"s, "a\0b"s, "file://host/a"s}) {
    EXPECT_THROW(resolve(path), InvalidArgument) << path;
  }
}

TEST_F(ResolveInputTest, ARelativePathSurvivesAChangeOfDirectory) {
  make({"a", "other/a"});
  fs::current_path(dir_.path());
  const InputFiles files = resolve("a*");
  fs::current_path(dir_ / "other");
  EXPECT_EQ(files.at(0)->path, "a");
  EXPECT_EQ(readLines(files), Strings{"a"});
}

TEST_F(ResolveInputTest, FileUrlsAreLocalPaths) {
  make({"a"});
  for (const char* prefix : {"file:", "file://", "FILE://", "file://localhost"}) {
    EXPECT_EQ(readLines(prefix + (dir_ / "*")), Strings{"a"}) << prefix;
  }
}

TEST_F(ResolveInputTest, AnUnregisteredSchemeIsNamed) {
  EXPECT_THAT([] { resolve("s3://bucket/key"); }, throwsWith<InvalidArgument>("'s3'", "s3://bucket/key"));
}

TEST_F(ResolveInputTest, ARegisteredSchemeIsServedByItsFileSystem) {
  make({"bucket/a.txt", "bucket/b.txt"});
  FileSystems fileSystems;
  fileSystems.add("Mock", std::make_shared<MockFileSystem>(dir_));
  EXPECT_EQ(readLines(resolveInput(fileSystems, "mock://bucket/*.txt", false), {.minPartitions = 5}),
            (Strings{"bucket/a.txt", "bucket/b.txt"}));
}

TEST_F(ResolveInputTest, ABadRegistrationIsRefused) {
  FileSystems fileSystems;
  for (const char* scheme : {"", "s3://", "file"}) {
    EXPECT_THROW(fileSystems.add(scheme, std::make_shared<MockFileSystem>(dir_)), InvalidArgument) << scheme;
  }
  EXPECT_THROW(fileSystems.add("mock", nullptr), InvalidArgument);
}

TEST_F(ResolveInputTest, APipeIsAnErrorRatherThanEmpty) {
  ASSERT_EQ(::mkfifo((dir_ / "fifo").c_str(), 0600), 0);
  EXPECT_THAT([&] { resolve(dir_ / "fifo"); }, throwsWith<IoError>(dir_ / "fifo", "pipe"));
}

TEST_F(ResolveInputTest, AFileThatMisreportsItsSizeIsAnErrorRatherThanEmpty) {
  make({"status"});
  const auto mock = std::make_shared<MockFileSystem>(dir_);
  for (const std::uint64_t size : {0U, 4096U}) {
    mock->claimedSize = size;
    EXPECT_THAT([&] { inspectFile(mock, "mock://status"); },
                throwsWith<IoError>("mock://status", "reports " + std::to_string(size) + " bytes"));
  }
}

}  // namespace
}  // namespace tindra::detail
