#include "io/output_committer.hpp"

#include <csignal>
#include <thread>

#include "io/helpers.hpp"

namespace tindra::detail {
namespace {

using namespace test;
namespace fs = std::filesystem;

constexpr SaveOptions kOverwrite{.overwrite = true};

bool writePart(OutputCommitter& committer, std::size_t partition, std::string_view text) {
  PartWriter writer{committer, partition};
  writer.write(text);
  return writer.commit();
}

class OutputCommitterTest : public testing::Test {
 protected:
  OutputCommitterTest() { fileSystems_.add("mock", mock_); }
  void TearDown() override { fs::current_path(home_); }

  void save(const std::string& path, const Strings& parts, SaveOptions options = {}) const {
    OutputCommitter committer{fileSystems_, path, options};
    for (std::size_t i = 0; i < parts.size(); ++i) writePart(committer, i, parts[i]);
    committer.publish(parts.size());
  }

  void expectRefusal(const std::string& path, SaveOptions options, const char* reason) const {
    EXPECT_THAT([&] { OutputCommitter(fileSystems_, path, options); },
                throwsWith<IoError>("cannot save to", reason))
        << path;
  }

  TempDir dir_;
  std::string out_ = dir_ / "out";
  std::shared_ptr<MockFileSystem> mock_ = std::make_shared<MockFileSystem>(dir_);
  FileSystems fileSystems_;
  fs::path home_ = fs::current_path();
};

TEST_F(OutputCommitterTest, PublishesPartsAndAMarkerBelowNewParents) {
  save(dir_ / "x/y/out/", {"a\n", "", "b\n"});
  EXPECT_EQ(namesIn(dir_ / "x/y"), Strings{"out"});
  EXPECT_EQ(namesIn(dir_ / "x/y/out"), (Strings{"_SUCCESS", "part-00000", "part-00001", "part-00002"}));
  EXPECT_EQ(contentOf(dir_ / "x/y/out/part-00002"), "b\n");
}

TEST_F(OutputCommitterTest, WritesOfEverySizeArriveInOrderInEveryCompression) {
  const std::string text = numberedLines(300'000);
  for (const Compression compression : {Compression::none, Compression::gzip, Compression::zstd}) {
    OutputCommitter committer{fileSystems_, out_, {.compression = compression, .overwrite = true}};
    {
      PartWriter writer{committer, 0};
      for (std::size_t at = 0, size = 1; at < text.size(); at += size, size *= 2)
        writer.write(text.substr(at, size));
      EXPECT_EQ(writer.bytesWritten(), text.size());
      writer.commit();
    }
    writePart(committer, 1, "");
    committer.publish(2);
    const std::string extension{extensionOf(compression)};
    EXPECT_TRUE(readWholeText(wholeFile(out_ + "/part-00000" + extension).file, "") == text);
    EXPECT_EQ(readWholeText(wholeFile(out_ + "/part-00001" + extension).file, ""), "");
  }
}

TEST_F(OutputCommitterTest, EachPartitionCommitsOnce) {
  OutputCommitter committer{fileSystems_, out_, {}};
  PartWriter{committer, 0}.write("abandoned\n");
  std::atomic<int> winners = 0;
  {
    std::vector<std::jthread> attempts;
    attempts.reserve(4);
    for (int i = 0; i < 4; ++i)
      attempts.emplace_back([&] { winners += writePart(committer, 0, "once\n") ? 1 : 0; });
  }
  committer.publish(1);
  EXPECT_EQ(winners, 1);
  EXPECT_EQ(namesIn(out_), (Strings{"_SUCCESS", "part-00000"}));
  EXPECT_EQ(readLines(out_), Strings{"once"});
}

TEST_F(OutputCommitterTest, AMissingPartIsNeverPublished) {
  {
    OutputCommitter committer{fileSystems_, out_, {}};
    writePart(committer, 1, "a\n");
    EXPECT_THROW(committer.publish(2), IllegalState);
    EXPECT_THROW(committer.publish(1), IllegalState);
  }
  EXPECT_EQ(namesIn(dir_.path()), Strings{});
}

TEST_F(OutputCommitterTest, AnExistingTargetIsRefusedUpFront) {
  fs::create_directory(out_);
  expectRefusal(out_, {}, "already exists");
  EXPECT_EQ(namesIn(dir_.path()), Strings{"out"});
}

TEST_F(OutputCommitterTest, ATargetThatAppearsDuringTheJobIsLeftAlone) {
  for (const SaveOptions options : {SaveOptions{}, kOverwrite}) {
    OutputCommitter committer{fileSystems_, out_, options};
    dir_.write("out/notes.txt", "mine");
    EXPECT_THROW(committer.publish(0), IoError);
    EXPECT_EQ(namesIn(out_), Strings{"notes.txt"});
    fs::remove_all(out_);
  }
}

TEST_F(OutputCommitterTest, OverwritingLeavesNoOldParts) {
  for (const std::string& path : {out_, std::string{"mock://out"}}) {
    save(path, Strings(8, "old\n"), kOverwrite);
    save(path, {"a\n", "b\n"}, kOverwrite);
    EXPECT_EQ(namesIn(out_), (Strings{"_SUCCESS", "part-00000", "part-00001"}));
    EXPECT_EQ(readLines(out_), (Strings{"a", "b"}));
    EXPECT_EQ(namesIn(dir_.path()), Strings{"out"});
  }
}

TEST_F(OutputCommitterTest, OutputOfSparkCanBeOverwritten) {
  for (const char* name :
       {"out/_SUCCESS", "out/._SUCCESS.crc", "out/part-r-00000.gz", "out/.part-r-00000.gz.crc"}) {
    dir_.write(name, "");
  }
  save(out_, {}, kOverwrite);
  EXPECT_EQ(namesIn(out_), Strings{"_SUCCESS"});
  EXPECT_EQ(namesIn(dir_.path()), Strings{"out"});
}

TEST_F(OutputCommitterTest, OverwritingKeepsThePermissionsOfTheDirectory) {
  save(out_, {"old\n"});
  fs::permissions(out_, fs::perms::owner_all);
  save(out_, {"new\n"}, kOverwrite);
  EXPECT_EQ(fs::status(out_).permissions(), fs::perms::owner_all);
}

TEST_F(OutputCommitterTest, AJobCanOverwriteItsOwnInput) {
  save(out_, {"a\n", "b\n"});
  const InputFiles input = resolve(out_);
  OutputCommitter committer{fileSystems_, out_, kOverwrite};
  for (std::size_t i = 0; i < input.size(); ++i)
    writePart(committer, i, "new " + readWholeText(input[i], ""));
  committer.publish(input.size());
  EXPECT_EQ(readLines(out_), (Strings{"new a", "new b"}));
}

TEST_F(OutputCommitterTest, OverwritingRefusesADirectoryThatHoldsAnythingElse) {
  for (const char* name :
       {"notes.txt", ".git/config", "part-list", "part-00000.bak", "part-00001/x", ".crc"}) {
    dir_.write("out/part-00000", "");
    dir_.write(std::string{"out/"} + name, "mine");
    expectRefusal(out_, kOverwrite, "only part files");
    fs::remove_all(out_);
  }
}

TEST_F(OutputCommitterTest, OverwritingRefusesFilesAndLinks) {
  save(out_, {"a\n"});
  fs::create_directory_symlink("out", dir_ / "link");
  fs::create_symlink("gone", dir_ / "broken");
  expectRefusal(dir_.write("file", "mine"), kOverwrite, "as a file");
  for (const char* name : {"link", "link/", "broken"})
    expectRefusal(dir_ / name, kOverwrite, "symbolic link");
}

TEST_F(OutputCommitterTest, ATargetNeedsANameOfItsOwn) {
  fs::create_directory(out_);
  fs::current_path(out_);
  for (const char* path : {".", "./", "..", "x/..", "mock://", "mock:///"}) {
    expectRefusal(path, kOverwrite, "a name of its own");
  }
}

TEST_F(OutputCommitterTest, ARelativeTargetSurvivesAChangeOfDirectory) {
  fs::current_path(dir_.path());
  OutputCommitter committer{fileSystems_, "out", {}};
  const TempDir elsewhere;
  fs::current_path(elsewhere.path());
  writePart(committer, 0, "a\n");
  committer.publish(1);
  EXPECT_EQ(readLines(out_), Strings{"a"});
}

TEST_F(OutputCommitterTest, AFailureAtAnyStepLeavesTheOldOutputOrTheWholeNewOne) {
  for (const Compression compression : {Compression::none, Compression::gzip, Compression::zstd}) {
    for (int failing = 0, calls = 1; failing < calls; ++failing) {
      save(out_, {"old\n"}, kOverwrite);
      const Strings before = namesIn(dir_.path());
      calls = 0;
      mock_->beforeChange = [&](std::string_view) {
        if (calls++ == failing) throw IoError("the disk is full");
      };
      try {
        save("mock://out", {"a\n", "b\n"}, {.compression = compression, .overwrite = true});
        EXPECT_EQ(readLines(out_), (Strings{"a", "b"})) << failing;
      } catch (const IoError& error) {
        EXPECT_STREQ(error.what(), "cannot save to 'mock://out': the disk is full");
        EXPECT_EQ(readLines(out_), Strings{"old"}) << failing;
        EXPECT_EQ(namesIn(dir_.path()), before) << failing;
        ++calls;
      }
      EXPECT_TRUE(fs::exists(out_ + "/_SUCCESS")) << failing;
    }
  }
}

TEST_F(OutputCommitterTest, APartThatLostBytesCannotBeCommitted) {
  for (const char* failingCall : {"write", "close"}) {
    OutputCommitter committer{fileSystems_, "mock://out", {}};
    PartWriter writer{committer, 0};
    writer.write("a\n");
    mock_->beforeChange = [=](std::string_view call) {
      if (call == failingCall) throw IoError("the disk is full");
    };
    EXPECT_THAT([&] { writer.commit(); }, throwsWith<IoError>("the disk is full"));
    mock_->beforeChange = [](std::string_view) {};
    EXPECT_THROW(writer.commit(), IllegalState);
  }
}

TEST_F(OutputCommitterTest, IfTheOldOutputCannotBePutBackTheErrorSaysWhereItIs) {
  save(out_, {"old\n"});
  mock_->beforeChange = [renames = 0](std::string_view call) mutable {
    if (call == "rename" && ++renames > 1) throw IoError("the server is gone");
  };
  EXPECT_THAT([&] { save("mock://out", {}, kOverwrite); }, throwsWith<IoError>("is now in 'mock://.tindra-"));
  EXPECT_EQ(readLines(dir_ / ".tindra-*.old"), Strings{"old"});
}

TEST_F(OutputCommitterTest, AKillLeavesTheOldOutputAndNothingVisible) {
  save(out_, {"old\n"});
  const auto saveUntilKilled = [&] {
    OutputCommitter committer{fileSystems_, out_, kOverwrite};
    writePart(committer, 0, "new\n");
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(saveUntilKilled(), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(readLines(dir_.path(), {.recursive = true}), Strings{"old"});
  save(out_, {"next\n"}, kOverwrite);
  EXPECT_EQ(readLines(out_), Strings{"next"});
}

}  // namespace
}  // namespace tindra::detail
