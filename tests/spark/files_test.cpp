// Reading and writing files.

#include <filesystem>
#include <variant>

#include "io/helpers.hpp"
#include "spark/cases.hpp"

namespace tindra::test {
namespace {

using namespace std::string_literals;
using Files = std::vector<std::pair<std::string, std::string>>;

struct FileCases : Cases {
  /// An unused path.
  std::string fresh() { return root / std::to_string(made++); }

  std::string dir(const Files& files = {}) {
    const std::string name = std::to_string(made);
    for (const auto& [file, content] : files) root.write((name + '/').append(file), content);
    std::filesystem::create_directories(root / name);
    return fresh();
  }

  std::string file(const std::string& content, const std::string& name = "in.txt") {
    return dir({{name, content}}) + "/" + name;
  }

  Strings lines(const std::string& content) { return sc.textFile(file(content), 1).collect(); }

  /// The offset and length of each split.
  [[nodiscard]] auto splits(const std::string& path, int minPartitions) const {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> all;
    for (const auto& partition : detail::planText(resolve(path), {.minPartitions = minPartitions}, 4))
      all.emplace_back(partition.at(0).start, partition.at(0).length);
    EXPECT_EQ(sc.textFile(path, minPartitions).getNumPartitions(), all.size());
    return all;
  }

  Shown splitsAndParts(const std::string& content, int minPartitions) {
    const std::string path = file(content);
    return {splits(path, minPartitions), parts(sc.textFile(path, minPartitions))};
  }

  [[nodiscard]] Shown failureToRead(const std::string& path) const {
    return failure([&] { return sc.textFile(path).collect(); });
  }

  int made = 0;
};
using TextCases = FileCases;
using SaveCases = FileCases;

std::string gz(std::string_view text) {
  return compressed(text, Compression::gzip);
}

Files withoutFolders(Files files) {
  for (auto& [path, content] : files) path.erase(0, path.rfind('/') + 1);
  return files;
}

std::vector<int> bytesOf(const std::string& bytes) {
  return {bytes.begin(), bytes.end()};
}

/// The name and text of each part file.
Files contents(const std::string& directory) {
  Files files;
  for (const std::string& name : namesIn(directory)) {
    if (name.starts_with("part-")) files.emplace_back(name, contentOf((directory + '/').append(name)));
  }
  return files;
}

TEST_F(TextCases, LineEndings) {
  asInSpark("text-01", {parts(sc.textFile(file("a\nb\nc\n"))), lines("a\nb"), lines("\n\na\n\n")},
            R"(([["a", "b"], ["c"]], ["a", "b"], ["", "", "a", ""]))");
  asInSpark("text-02", {lines("a\r\nb\r\n"), lines("a\rb\r"), lines("a\r\r\nb\n\rc")},
            R"((["a", "b"], ["a", "b"], ["a", "", "b", "", "c"]))");
  asInSpark("text-03", {parts(sc.textFile(file(""), 3)), parts(sc.textFile(file("\n"), 3))},
            R"(([], [[""]]))");
  asInSpark("text-29", sc.textFile(file("a\nb||c|d||"), {.minPartitions = 1, .delimiter = "||"}).collect(),
            R"(["a\nb", "c|d"])");
}

TEST_F(TextCases, Encodings) {
  asInSpark("text-04", {lines("\uFEFFa\n\uFEFFb\n"), lines("\uFEFF")}, R"((["a", "\uFEFFb"], []))");
  unlikeSpark("text-05", lines("a\377b\n\0c"s), "[\"a\377b\", \"\\u0000c\"]");
  unlikeSpark("text-04", lines("\377\376a\0\n\0b\0"s), R"(["a", "b"])");
}

TEST_F(TextCases, ALineOnABoundaryBelongsToTheEarlierSplit) {
  asInSpark("text-06", splitsAndParts("aaa\nbbb\nccc\nddd\n", 4),
            R"(([(0, 4), (4, 4), (8, 4), (12, 4)], [["aaa", "bbb"], ["ccc"], ["ddd"], []]))");
  asInSpark("text-07", splitsAndParts("aaaa\nbb\ncccc\nd\n", 3),
            R"(([(0, 5), (5, 5), (10, 5)], [["aaaa", "bb"], ["cccc"], ["d"]]))");
  asInSpark("text-08", splitsAndParts("aaaaaaaaaaaaaa\nb", 4),
            R"(([(0, 4), (4, 4), (8, 4), (12, 4)], [["aaaaaaaaaaaaaa"], [], [], ["b"]]))");
  asInSpark("text-09", splitsAndParts("abc\r\nd\r\n", 2), R"(([(0, 4), (4, 4)], [["abc"], ["d"]]))");
  asInSpark("text-10", splitsAndParts("일요일\n월\n화\n", 4),
            R"(([(0, 4), (4, 4), (8, 4), (12, 4), (16, 2)], [["일요일"], [], ["월"], ["화"], []]))");
}

TEST_F(TextCases, SplitSizes) {
  const auto lengths = [&](std::size_t size, int minPartitions) {
    std::vector<std::uint64_t> all;
    for (const auto& split : splits(file(std::string(size, 'x')), minPartitions)) all.push_back(split.second);
    return all;
  };
  asInSpark("text-11",
            list({lengths(100, 3), lengths(101, 10), lengths(102, 10), lengths(10, 4), lengths(3, 10),
                  lengths(10, 0)}),
            "[[33, 33, 34], [10, 10, 10, 10, 10, 10, 10, 10, 10, 11], [10, 10, 10, 10, 10, 10, 10, 10, 10, "
            "10, 2], [2, 2, 2, 2, 2], [1, 1, 1], [10]]");

  std::vector<Shown> counts;
  for (const std::uintmax_t size : {32U << 20U, 36909875U, 36909876U, 100U << 20U}) {
    const std::string sparse = file("");
    std::filesystem::resize_file(sparse, size);
    counts.push_back({size, sc.textFile(sparse, 1).getNumPartitions()});
  }
  asInSpark("text-12", counts, "[(33554432, 1), (36909875, 1), (36909876, 2), (104857600, 4)]");

  asInSpark("text-13",
            unordered(splits(dir({{"a", std::string(90, 'x')}, {"b", std::string(10, 'y')}, {"c", ""}}), 4)),
            "[(0, 10), (0, 25), (25, 25), (50, 25), (75, 15)]");
}

TEST_F(TextCases, Gzip) {
  asInSpark("text-14",
            {parts(sc.textFile(file(gz("a\nb\nc\n"), "in.gz"), 4)),
             sc.textFile(file(gz("a\n") + gz("b\n"), "two.gz")).collect()},
            R"(([["a", "b", "c"]], ["a", "b"]))");
  asInSpark("text-15", failureToRead(file("plain text\n", "in.gz")),
            "JobFailed <- IoError: cannot read 'DIR/2/in.gz': it is not a gzip file");

  std::string numbers;
  for (int i = 1; i <= 500; ++i) numbers += std::to_string(i) + "\n";
  const std::string whole = gz(numbers);
  asInSpark("text-16", failureToRead(file(whole.substr(0, whole.size() - 40), "cut.gz")),
            "JobFailed <- IoError: cannot read 'DIR/3/cut.gz': the gzip data ends early");
}

TEST_F(TextCases, Directories) {
  asInSpark("text-19", failureToRead(dir({{"a.txt", "a\n"}, {"sub/b.txt", "b\n"}})),
            "IoError: textFile at FILE:N: the input holds the directory 'DIR/0/sub': set the option "
            "'recursive' to read it, or name the files with a glob");
  // Compared in order: the files are sorted by name.
  const std::string mixed =
      dir({{"b.txt", "b\n"}, {"a.txt", "a"}, {"c.gz", gz("c\n")}, {"_skip", "no\n"}, {".hide", "no\n"}});
  asInSpark("text-17", sc.textFile(mixed).collect(), R"(["a", "b", "c"])");
  const std::string nested = dir({{"a.txt", "a\n"}, {"sub/b.txt", "b\n"}, {"_tmp/c.txt", "no\n"}});
  asInSpark("text-20", sc.textFile(nested, {.recursive = true}).collect(), R"(["a", "b"])");
  asInSpark("text-24", {parts(sc.textFile(dir())), sc.textFile("file://" + file("a\n")).collect()},
            R"(([], ["a"]))");
}

TEST_F(TextCases, GlobsAndLists) {
  asInSpark("text-21",
            sc.textFile(dir({{"a.txt", "a\n"}, {"sub/b.txt", "b\n"}, {"sub/_c", "no\n"}}) + "/*").collect(),
            R"(["a", "b"])");

  const std::string four = dir({{"a1.txt", "a1"}, {"a2.txt", "a2"}, {"b1.txt", "b1"}, {"b2.log", "b2"}});
  std::vector<Strings> matches;
  for (const char* glob : {"/*.txt", "/a?.txt", "/[ab]1*", "/{a2,b2}.*", "/[^a]*"})
    matches.push_back(sc.textFile(four + glob).collect());
  asInSpark("text-22", matches,
            R"([["a1", "a2", "b1"], ["a1", "a2"], ["a1", "b1"], ["a2", "b2"], ["b1", "b2"]])");

  const std::string d = dir({{"a", "a\n"}, {"b", "b\n"}});
  asInSpark("text-23", sc.textFile(d + "/b," + d + "/a," + d + "/b").collect(), R"(["b", "a", "b"])");
}

TEST_F(TextCases, AFileThatExistsIsReadWhateverItsName) {
  unlikeSpark("text-18", sc.textFile(file("x\n", "_named")).collect(), R"(["x"])");
  unlikeSpark("text-28", sc.textFile(file("x\n", "a[1].txt")).collect(), R"(["x"])");
}

TEST_F(TextCases, AMissingPathFailsAtTheCall) {
  const std::string d = dir({{"a", "a\n"}});
  unlikeSpark("text-25", failure([&] { return sc.textFile(d + "/missing.txt"); }),
              "IoError: textFile at FILE:N: the input path 'DIR/0/missing.txt' does not exist");
  asInSpark("text-26", failureToRead(d + "/*.csv"),
            "IoError: textFile at FILE:N: the input pattern 'DIR/0/*.csv' matches no files");
  asInSpark("text-27", failureToRead(d + "/a," + d + "/missing"),
            "IoError: textFile at FILE:N: the input path 'DIR/0/missing' does not exist (reading "
            "'DIR/0/a,DIR/0/missing' as a list of paths)");
}

TEST_F(FileCases, WholeFiles) {
  const std::string mixed =
      dir({{"a.txt", "1\r\n2\n"}, {"b.gz", gz("z")}, {"bom", "\uFEFFx"}, {"_skip", "no"}});
  unlikeSpark("files-01", withoutFolders(sc.wholeTextFiles(mixed).collect()),
              R"([("a.txt", "1\r\n2\n"), ("b.gz", "z"), ("bom", "x")])");

  const std::string d = dir({{"empty", ""}, {"full", "x"}});
  unlikeSpark("files-02",
              {withoutFolders(sc.wholeTextFiles(d).collect()), withoutFolders(sc.binaryFiles(d).collect()),
               sc.wholeTextFiles(d).first().first == d + "/empty"},
              R"(([("empty", ""), ("full", "x")], [("empty", ""), ("full", "x")], true))");

  std::vector<Shown> binary;
  for (const auto& [name, bytes] :
       withoutFolders(sc.binaryFiles(dir({{"a.bin", "\0\1\177"s}, {"b.bin", "\n"}})).collect()))
    binary.push_back({name, bytesOf(bytes)});
  asInSpark("files-04", binary, R"([("a.bin", [0, 1, 127]), ("b.bin", [10])])");
}

TEST_F(FileCases, MinPartitionsIsAHintForWholeFiles) {
  Files six;
  for (int i = 1; i <= 6; ++i) six.emplace_back("f" + std::to_string(i), "0123456789");
  const std::string d = dir(six);
  std::vector<std::size_t> text;
  std::vector<std::size_t> binary;
  for (const int minPartitions : {1, 2, 4, 20}) {
    text.push_back(sc.wholeTextFiles(d, minPartitions).getNumPartitions());
    binary.push_back(sc.binaryFiles(d, minPartitions).getNumPartitions());
  }
  asInSpark("files-03", {text, binary}, "([1, 2, 3, 6], [1, 1, 1, 1])");
}

TEST_F(FileCases, FixedLengthRecords) {
  unlikeSpark("files-06", failure([&] { return sc.binaryRecords(file("12345"), 2); }),
              "IoError: binaryRecords at FILE:N: cannot read 'DIR/0/in.txt' as records of 2 bytes: its size, "
              "5, is not a multiple of that");
  unlikeSpark(
      "files-07",
      {attempt([&] { return sc.binaryRecords(file("12"), 0); }), sc.binaryRecords(file(""), 2).collect()},
      "(throws InvalidArgument, [])");
  const auto numbers = [](std::string_view record) { return bytesOf(std::string{record}); };
  asInSpark("files-05", parts(sc.binaryRecords(file("\1\2\3\4\5\6"), 2).map(numbers)),
            "[[[1, 2], [3, 4], [5, 6]]]");
}

TEST_F(SaveCases, ThereAreNoChecksumFiles) {
  const std::string d = fresh();
  ints(2, 3).saveAsTextFile(d);
  unlikeSpark("save-01", {namesIn(d), contents(d), contentOf(d + "/_SUCCESS").size()},
              R"((["_SUCCESS", "part-00000", "part-00001", "part-00002"], )"
              R"([("part-00000", ""), ("part-00001", "1\n"), ("part-00002", "2\n")], 0))");

  std::ofstream{d + "/part-00001"} << "7\n";
  unlikeSpark("save-08", sc.textFile(d, 1).collect(), R"(["7", "2"])");

  const std::string empty = fresh();
  sc.emptyRDD<int>().saveAsTextFile(empty);
  unlikeSpark("save-02", namesIn(empty), R"(["_SUCCESS"])");
}

TEST_F(SaveCases, ElementsPrintAsInScala) {
  using Any = std::variant<std::pair<std::string, int>, double, std::optional<int>, std::vector<int>, bool,
                           std::string>;
  const std::string d = fresh();
  of<Any>({std::pair{"a"s, 1}, 1.0, 1e10, std::optional{2}, std::vector{1, 2}, true, "x\ny"s}, 1)
      .saveAsTextFile(d);
  asInSpark("save-03", contents(d),
            R"([("part-00000", "(a,1)\n1.0\n1.0E10\nSome(2)\nList(1, 2)\ntrue\nx\ny\n")])");
}

TEST_F(SaveCases, OutputAppearsWholeOrNotAtAll) {
  asInSpark("save-04", failure([&] { ints(2, 1).saveAsTextFile(dir()); }),
            "IoError: saveAsTextFile at FILE:N: cannot save to 'DIR/0': it already exists; set the option "
            "'overwrite' to replace it");

  const std::string d = fresh();
  const auto failing = ints(4, 2).map([](int x) { return x < 4 ? x : throw std::runtime_error("no"); });
  unlikeSpark("save-05",
              {attempt([&] { failing.saveAsTextFile(d); }), std::filesystem::exists(d),
               attempt([&] { ints(3, 3).saveAsTextFile(d); })},
              "(throws JobFailed, false, ())");

  of<int>({-1}, 1).saveAsTextFile(d, {.overwrite = true});
  const std::string foreign = dir({{"notes.txt", "mine"}});
  unlikeSpark("save-06",
              {contents(d), attempt([&] { ints(1, 1).saveAsTextFile(foreign, {.overwrite = true}); }),
               namesIn(foreign)},
              R"(([("part-00000", "-1\n")], throws IoError, ["notes.txt"]))");
}

TEST_F(SaveCases, WhatIsSavedReadsBack) {
  const std::string d = fresh() + "/x/y";
  ints(4, 2).saveAsTextFile(d, {.compression = Compression::gzip});
  asInSpark("save-07", {namesIn(d), sc.textFile(d).collect()},
            R"((["_SUCCESS", "part-00000.gz", "part-00001.gz"], ["1", "2", "3", "4"]))");

  const std::string objects = fresh();
  kv().saveAsObjectFile(objects);
  asInSpark("save-09", unordered(sc.objectFile<std::pair<std::string, int>>(objects).collect()),
            R"([("a", 1), ("a", 3), ("a", 6), ("b", 2), ("b", 5), ("c", 4)])");
}

}  // namespace
}  // namespace tindra::test
