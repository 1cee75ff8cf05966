#include <map>
#include <variant>

#include "io/helpers.hpp"
#include "support/actions.hpp"

namespace tindra::test {
namespace {

enum class Color : std::uint8_t { red, green };

/// Has one field of each shape. tests/fixtures/objects_v1.bin holds `samples()`, so neither can change.
struct Sample {
  std::int32_t id;
  bool flag;
  Color color;
  double weight;
  std::string name;
  std::optional<std::int16_t> rank;
  std::vector<std::uint32_t> numbers;
  std::array<char, 2> code;
  std::map<std::string, float> scores;
  std::variant<std::int64_t, std::string> either;

  bool operator==(const Sample&) const = default;
};

std::vector<Sample> samples() {
  return {{-1,
           true,
           Color::green,
           0.1,
           "데이터",
           7,
           {1, 2, 300},
           {'k', 'r'},
           {{"a", 1.5F}, {"b", -2.0F}},
           "right"},
          {2, false, Color::red, -1e300, std::string(130, 'n'), {}, {}, {'u', 's'}, {}, INT64_MIN}};
}

class ObjectFilesTest : public testing::Test {
 protected:
  std::vector<Sample> read(const std::string& path) const { return sc_.objectFile<Sample>(path).collect(); }

  std::string savedSamples() const {
    sc_.parallelize(samples(), 1).saveAsObjectFile(out_);
    return contentOf(out_ + "/part-00000");
  }

  void expectRefused(std::string_view bytes) const {
    const std::string path = dir_.write("damaged", bytes);
    EXPECT_THAT(causeOf([&] { read(path); }), throwsWith<IoError>(path));
  }

  TempDir dir_;
  const std::string out_ = dir_ / "out";
  Context sc_{withThreads(2)};
};

TEST_F(ObjectFilesTest, ElementsAndPartitionsComeBackInEveryCompression) {
  for (const Compression compression : {Compression::none, Compression::gzip, Compression::zstd}) {
    sc_.parallelize(samples(), 5).saveAsObjectFile(out_, {.compression = compression, .overwrite = true});
    EXPECT_EQ(read(out_), samples());
    EXPECT_EQ(sc_.objectFile<Sample>(out_).getNumPartitions(), 5U);
  }
}

TEST_F(ObjectFilesTest, ManyBlocksAndAHugeElementComeBackAsStringsOrViews) {
  Strings texts;
  for (int i = 0; i < 30'000; ++i) texts.push_back("text number " + std::to_string(i));
  texts[20'000] = std::string(1'000'000, 'x');
  sc_.parallelize(texts, 1).saveAsObjectFile(out_);
  EXPECT_TRUE(sc_.objectFile<std::string>(out_).collect() == texts);
  EXPECT_TRUE(sc_.objectFile<std::string_view>(out_).collect() == texts);

  const std::uint64_t before = sc_.metrics().inputBytes;
  EXPECT_EQ(sc_.objectFile<std::string>(out_).first(), texts[0]);
  EXPECT_LT(sc_.metrics().inputBytes - before, 500'000U);
}

TEST_F(ObjectFilesTest, GroupsComeBackAsGroups) {
  const auto groups = sc_.range(0, 50'000, 1, 2).groupBy([](std::int64_t number) { return number % 7; }, 1);
  groups.saveAsObjectFile(out_);
  EXPECT_TRUE((sc_.objectFile<std::pair<std::int64_t, Group<std::int64_t>>>(out_).collect()) ==
              groups.collect());
}

TEST_F(ObjectFilesTest, AnotherTypeIsRefusedAtOnceWithBothTypes) {
  sc_.range(0, 3).saveAsObjectFile(out_);
  EXPECT_THAT([&] { return sc_.objectFile<std::string>(out_); },
              throwsWith<IoError>("objectFile at object_files_test.cpp:", "part-00000", "i64, not text"));
}

TEST_F(ObjectFilesTest, AnotherTypeInALaterFileFailsTheJob) {
  const Strings paths{dir_.write("good", savedSamples()), dir_ / "numbers"};
  sc_.range(0, 3).saveAsObjectFile(paths[1]);
  const auto mixed = sc_.objectFile<Sample>(paths);
  EXPECT_THAT(causeOf([&] { mixed.count(); }), throwsWith<IoError>(paths[1], "i64"));
}

TEST_F(ObjectFilesTest, AFileCutShortAnywhereOrExtendedIsAnError) {
  const std::string bytes = savedSamples();
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    SCOPED_TRACE(size);
    expectRefused(bytes.substr(0, size));
  }
  expectRefused(bytes + '\0');
  expectRefused(bytes + bytes);
}

TEST_F(ObjectFilesTest, AFlippedBitAtAnyOffsetIsAnError) {
  const std::string bytes = savedSamples();
  for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
    SCOPED_TRACE(offset);
    std::string damaged = bytes;
    damaged[offset] = static_cast<char>(damaged[offset] ^ (1 << offset % 8));
    expectRefused(damaged);
  }
}

TEST_F(ObjectFilesTest, TextAndLaterVersionsAreNamedAsSuch) {
  std::string later = savedSamples();
  later[8] = 2;
  EXPECT_THAT([&] { read(dir_.write("later", later)); }, throwsWith<IoError>("format version 2"));
  EXPECT_THAT([&] { read(dir_.write("text", "some lines\nof text\n")); },
              throwsWith<IoError>("not an object file"));
}

TEST_F(ObjectFilesTest, FormatVersion1StaysReadable) {
  EXPECT_EQ(read(TINDRA_FIXTURES "/objects_v1.bin"), samples());
}

}  // namespace
}  // namespace tindra::test
