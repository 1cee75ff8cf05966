#include "io/helpers.hpp"

namespace tindra::detail {
namespace {

using namespace test;
using namespace std::string_literals;

const std::string kInputs = TINDRA_FIXTURES "/inputs/";

/// Hands over one byte at a time, so that every header and trailer straddles reads.
class Trickle final : public InputStream {
 public:
  explicit Trickle(std::string bytes) : bytes_(std::move(bytes)) {}
  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = bytes_.copy(buffer.data(), 1, done_);
    done_ += count;
    return count;
  }
  [[nodiscard]] std::uint64_t bytesRead() const override { return done_; }

 private:
  std::string bytes_;
  std::size_t done_ = 0;
};

std::string decodeByteByByte(const std::string& bytes, Compression compression) {
  const auto stream = decompress(std::make_unique<Trickle>(bytes), compression, "in");
  std::string text;
  for (char byte = 0; stream->read({&byte, 1}) == 1;) text += byte;
  return text;
}

TEST(TextFixturesTest, EveryWayOfSavingGivesTheCleanText) {
  const Strings clean{"the quick brown fox", "스트리밍 데이터 처리", "", "café 上海 🙂", "the end"};
  for (const char* name : {"text_clean.txt", "text_crlf.txt", "text_cr.txt", "text_utf8_bom.txt",
                           "text_utf16le_bom.txt", "text_no_final_newline.txt", "text_two_members.txt.gz"}) {
    const InputFiles files = resolve(kInputs + name);
    for (const std::int64_t partitions : {1, 2, 7, 1000}) {
      for (const std::size_t bufferSize : {1U, 2U, 3U, 7U, 4096U}) {
        EXPECT_EQ(readLines(files, {.minPartitions = partitions}, bufferSize), clean) << name;
      }
    }
  }
}

TEST(TextFixturesTest, ATruncatedDownloadIsAnErrorThatNamesTheFile) {
  EXPECT_THAT([] { readLines(kInputs + "text_truncated.txt.gz"); },
              throwsWith<IoError>("text_truncated.txt.gz", "the gzip data ends early"));
}

class CompressionTest : public testing::TestWithParam<Compression> {
 protected:
  static std::string pack(std::string_view text) { return compressed(text, GetParam()); }
  std::string read(std::string_view bytes) const {
    return readWholeText(wholeFile(dir_.write(name_, bytes)).file, "");
  }

  TempDir dir_;
  std::string name_ = "in"s.append(extensionOf(GetParam()));
};

INSTANTIATE_TEST_SUITE_P(Formats, CompressionTest, testing::Values(Compression::gzip, Compression::zstd),
                         [](const auto& format) { return std::string{extensionOf(format.param).substr(1)}; });

TEST_P(CompressionTest, EveryMemberIsRead) {
  const std::string large = numberedLines(200'000);
  EXPECT_TRUE(read(pack("") + pack("a\n") + pack(large) + pack("") + pack("b")) == "a\n" + large + "b");
}

TEST_P(CompressionTest, MembersMayStraddleReads) {
  const std::string text = numberedLines(300);
  EXPECT_EQ(decodeByteByByte(pack(text) + pack("") + pack("end"), GetParam()), text + "end");
}

TEST_P(CompressionTest, AFileCutShortAnywhereIsAnError) {
  const std::string first = pack("first\n");
  const std::string bytes = first + pack(numberedLines(40));
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    if (size == first.size()) continue;
    EXPECT_THAT([&] { read(bytes.substr(0, size)); }, throwsWith<IoError>(name_, "ends early")) << size;
  }
}

TEST_P(CompressionTest, ADamagedByteNeverChangesTheTextSilently) {
  const std::string text = numberedLines(40);
  const std::string bytes = pack(text);
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    std::string damaged = bytes;
    damaged[at] ^= 0x10;
    try {
      EXPECT_EQ(read(damaged), text) << at;
    } catch (const IoError& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr(name_));
    }
  }
}

TEST_P(CompressionTest, AWrongChecksumIsAnError) {
  std::string bytes = pack("text\n");
  bytes.back() ^= 1;
  EXPECT_THAT([&] { read(bytes); }, throwsWith<IoError>(name_, "checksum"));
}

TEST_P(CompressionTest, PlainTextUnderACompressedNameIsAnError) {
  EXPECT_THAT([&] { read("plain text\n"); }, throwsWith<IoError>(name_, "it is not a"));
}

TEST_P(CompressionTest, TextAppendedToCompressedDataIsAnError) {
  EXPECT_THAT([&] { read(pack("a\n") + "plain text\n"); }, throwsWith<IoError>(name_, "followed by"));
}

TEST_P(CompressionTest, AByteOrderMarkIsFoundInsideCompressedData) {
  EXPECT_EQ(read(pack("\xFF\xFEx\0\n\0"s)), "x\n");
}

TEST(GzipTest, OptionalHeaderFieldsAndZeroPaddingAreSkipped) {
  const std::string plain = compressed("text", Compression::gzip);
  const std::string full =
      "\x1F\x8B\x08\x1E\0\0\0\0\0\x03\x02\0xyname\0comment\0\x12\x34"s + plain.substr(10);
  EXPECT_EQ(decodeByteByByte(full + full + std::string(100, '\0'), Compression::gzip), "texttext");
}

TEST(OtherCompressionTest, IsRefusedRatherThanReadAsText) {
  const TempDir dir;
  EXPECT_THAT([&] { planText(resolve(dir.write("in.bz2", "BZh9")), {}, 2); },
              throwsWith<IoError>("in.bz2", "not supported"));
}

TEST(EncodingTest, EachByteOrderMarkNamesItsEncoding) {
  const TempDir dir;
  for (const std::string& bytes :
       {"\xEF\xBB\xBFé\nx"s, "\xFF\xFE\xE9\0\n\0x\0"s, "\xFE\xFF\0\xE9\0\n\0x"s,
        "\xFF\xFE\0\0\xE9\0\0\0\n\0\0\0x\0\0\0"s, "\0\0\xFE\xFF\0\0\0\xE9\0\0\0\n\0\0\0x"s}) {
    const std::string path = dir.write("in", bytes);
    EXPECT_EQ(readLines(path), (Strings{"é", "x"}));
    EXPECT_EQ(readLines(path, {.encoding = "latin1"}), (Strings{"é", "x"})) << "the mark takes precedence";
    EXPECT_EQ(readWholeText(wholeFile(path).file, ""), "é\nx");
    EXPECT_EQ(readWholeBytes(wholeFile(path).file), bytes);
  }
}

TEST(EncodingTest, ANamedEncodingIsConverted) {
  const TempDir dir;
  EXPECT_EQ(readLines(dir.write("a", "caf\xE9\n"), {.encoding = "ISO-8859-1"}), Strings{"café"});
  EXPECT_EQ(readLines(dir.write("b", "x\0\n\0y\0"s), {.encoding = "utf-16le"}), (Strings{"x", "y"}));
}

TEST(EncodingTest, Cp949IsTheWindowsCodePage) {
  const TempDir dir;
  EXPECT_EQ(readLines(dir.write("in", "\xC7\xD1\x8C\x63\\\n"), {.encoding = "CP949"}), Strings{"한똠\\"});
}

TEST(EncodingTest, CharactersMayStraddleReads) {
  const TempDir dir;
  std::string bytes = "\xFF\xFE";
  std::string text;
  for (int i = 0; i < 50'000; ++i) {
    bytes += "\x3D\xD8\x42\xDE";
    text += "🙂";
  }
  EXPECT_TRUE(readLines(dir.write("in", bytes)) == Strings{text});
}

TEST(EncodingTest, BytesThatCannotBeConvertedAreAnErrorAfterTheLinesBeforeThem) {
  const TempDir dir;
  LineReader reader{wholeFile(dir.write("in", "good\nbad \xFF\n")), {.encoding = "US-ASCII"}};
  EXPECT_EQ(reader.next(10).size(), 1U);
  EXPECT_THAT([&] { reader.next(10); }, throwsWith<IoError>(dir / "in", "not valid US-ASCII near byte 10"));
}

TEST(EncodingTest, AFileThatEndsInsideACharacterIsAnError) {
  const TempDir dir;
  EXPECT_THAT([&] { readLines(dir.write("in", "\xFF\xFEx\0y"s)); },
              throwsWith<IoError>("not valid UTF-16LE"));
}

TEST(EncodingTest, AnUnknownNameIsRefusedAtPlanning) {
  EXPECT_THAT([] { planText({}, {.encoding = "klingon"}, 2); }, throwsWith<InvalidArgument>("'klingon'"));
  EXPECT_THAT([] { planWholeTextFiles({}, {.encoding = "klingon"}, 2); },
              throwsWith<InvalidArgument>("'klingon'"));
}

}  // namespace
}  // namespace tindra::detail
