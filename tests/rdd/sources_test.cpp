// Where elements come from, other than files: containers, users' sources, programs and pieces of text.

#include <atomic>
#include <list>
#include <map>
#include <random>

#include "support/actions.hpp"

namespace tindra::test {
namespace {

using Strings = std::vector<std::string>;

class SourcesTest : public testing::Test {
 protected:
  Context sc_{withThreads(3)};
};

std::uintptr_t addressOf(const std::int64_t& number) {
  return reinterpret_cast<std::uintptr_t>(&number);
}

TEST_F(SourcesTest, ParallelizeTakesOverOrSharesAContainerWithoutCopying) {
  Longs numbers = longsFrom(0, 100);
  const std::uintptr_t moved = addressOf(numbers[0]);
  EXPECT_EQ(sc_.parallelize(std::move(numbers), 4).map(addressOf).first(), moved);

  const auto shared = std::make_shared<Longs>(longsFrom(0, 100));
  EXPECT_EQ(sc_.parallelize(shared, 4).map(addressOf).collect().back(), addressOf(shared->back()));
}

TEST_F(SourcesTest, ParallelizeReadsAnyRange) {
  EXPECT_EQ(sc_.parallelize(std::list<std::int64_t>{0, 1, 2}, 5).collect(), longsFrom(0, 3));
  EXPECT_EQ(sc_.parallelize(std::views::iota(std::int64_t{0}, std::int64_t{9}), 2).collect(),
            longsFrom(0, 9));
  EXPECT_EQ(sc_.parallelize(std::map<std::int64_t, std::int64_t>{{2, 3}, {0, 1}}).collect(),
            (LongPairs{{0, 1}, {2, 3}}));
  EXPECT_EQ(sc_.parallelize({"ash", "elm"}).collect(), (Strings{"ash", "elm"}));
}

TEST_F(SourcesTest, RangeReachesBothEndsOfItsType) {
  EXPECT_EQ(sc_.range(INT64_MIN, INT64_MAX, INT64_MAX, 7).collect(), (Longs{INT64_MIN, -1, INT64_MAX - 1}));
  EXPECT_EQ(sc_.range(INT64_MAX, INT64_MIN, INT64_MIN, 7).collect(), (Longs{INT64_MAX, -1}));
}

TEST_F(SourcesTest, AUsersSourceIsLazyAndMayReuseItsBuffer) {
  const auto rows = sc_.source<std::string_view>(3, [](std::size_t shard, auto& emit) {
    std::string buffer;
    for (std::size_t row = 0; row < 50 * shard; ++row) emit(buffer.assign(20 + row, 'r'));
  });
  EXPECT_EQ(sc_.metrics().tasksRun, 0U);

  Strings expected;
  for (std::size_t row = 0; row < 150; ++row) expected.emplace_back(20 + (row < 50 ? row : row - 50), 'r');
  EXPECT_EQ(rows.collect(), expected);
}

TEST_F(SourcesTest, D5TakeStopsAnEndlessSourceAfterEmptyPartitions) {
  std::atomic<int> produced = 0;
  const auto numbers = sc_.source<std::int64_t>(1000, [&produced](std::size_t shard, auto& emit) {
    for (std::int64_t number = 0; shard >= 3 && emit(number); ++number) ++produced;
  });
  EXPECT_EQ(numbers.take(5), longsFrom(0, 5));
  EXPECT_LT(produced, 100);
  EXPECT_LT(sc_.metrics().tasksRun, 10U);
  EXPECT_FALSE(numbers.isEmpty());
}

TEST_F(SourcesTest, ASourceCannotSwallowALaterOperatorsError) {
  const auto careless = sc_.source<std::int64_t>(1, [](std::size_t, auto& emit) {
    int failures = 0;
    for (std::int64_t number = 0; number < 100; ++number) {
      try {
        emit(number);
      } catch (const std::exception&) {
        ++failures;
      }
    }
    EXPECT_EQ(failures, 1);
  });
  EXPECT_THAT([&] { careless.foreach ([](std::int64_t) { throw std::runtime_error("downstream"); }); },
              throwsWith<JobFailed>("downstream"));
}

TEST_F(SourcesTest, D5AnErrorBeyondWhatTakeNeedsIsNotSeen) {
  const auto numbers = sc_.range(0, 10'000, 1, 1).map([](std::int64_t number) {
    if (number == 3000) throw std::runtime_error("bad record");
    return number;
  });
  EXPECT_EQ(numbers.take(3000), longsFrom(0, 3000));
  EXPECT_THAT([&] { return numbers.take(3001); }, throwsWith<JobFailed>("bad record"));
}

TEST_F(SourcesTest, PipeMovesFarMoreThanAPipeHoldsInBothDirections) {
  const Strings lines = sc_.range(0, 200'000, 1, 2).pipe({"cat"}).collect();
  ASSERT_EQ(lines.size(), 200'000U);
  for (std::size_t i = 0; i < lines.size(); ++i) ASSERT_EQ(lines[i], std::to_string(i));

  // This one writes everything before it reads anything.
  EXPECT_EQ(sc_.range(0, 100'000, 1, 1).pipe({"sh", "-c", "seq 100000; cat"}).count(), 200'000U);
}

TEST_F(SourcesTest, PipeCutsLinesAsTextFileDoes) {
  const auto once = sc_.range(0, 0, 1, 1);
  EXPECT_EQ(once.pipe({"printf", R"(a\r\n\nb\rc)"}).collect(), (Strings{"a", "", "b", "c"}));
  EXPECT_EQ(once.pipe({"sh", "-c", R"(printf 'a\r'; sleep 0.05; printf '\nb\r'; sleep 0.05; printf 'c\r')"})
                .collect(),
            (Strings{"a", "b", "c"}));
  EXPECT_TRUE(once.pipe({"printf", "%300000s"}).collect() == Strings{std::string(300'000, ' ')});
}

TEST_F(SourcesTest, PipeLetsAProgramStopReading) {
  EXPECT_EQ(sc_.range(0, INT64_MAX, 1, 1).pipe("head -n 2").collect(), (Strings{"0", "1"}));
  EXPECT_TRUE(sc_.range(0, INT64_MAX, 1, 1).pipe("true").isEmpty());
}

TEST_F(SourcesTest, TakeEndsAProgramThatWouldNot) {
  EXPECT_EQ(sc_.range(0, INT64_MAX, 1, 1).pipe("cat").take(2), (Strings{"0", "1"}));
  EXPECT_EQ(sc_.range(0, 1, 1, 1).pipe("yes").take(2), (Strings{"y", "y"}));
}

TEST_F(SourcesTest, PipePassesTheEnvironment) {
  EXPECT_EQ(sc_.range(0, 1, 1, 1).pipe("printenv TREE", {.environment = {{"TREE", "a b"}}}).collect(),
            Strings{"a b"});
}

TEST_F(SourcesTest, AProgramThatIsMissingOrFailsIsNamed) {
  const auto numbers = sc_.range(0, 10, 1, 2);
  EXPECT_THAT(causeOf([&] { numbers.pipe("tindra-no-such-program").count(); }),
              throwsWith<IoError>("tindra-no-such-program", "No such file"));
  EXPECT_THAT([&] { numbers.pipe({"sh", "-c", "cat; exit 3"}).count(); },
              throwsWith<JobFailed>("cat; exit 3", "status 3"));
}

/// Expects `call`, which is written on the caller's line, to throw an `E` that names that line.
template <typename E>
void expectBlamed(const std::string& operation, const std::function<void()>& call,
                  Where where = Where::current()) {
  EXPECT_THAT(call, throwsWith<E>(operation + " at sources_test.cpp:" + std::to_string(where.line()) + ':'));
}

TEST_F(SourcesTest, ErrorsNameTheUsersCallSite) {
  const auto numbers = sc_.range(0, 4, 1, 2);
  const auto none = sc_.emptyRDD<std::int64_t>();
  const Context other{withThreads(1)};
  expectBlamed<InvalidArgument>("parallelize", [&] { return sc_.parallelize(Longs{}, 0); });
  expectBlamed<InvalidArgument>("parallelize", [&] { return sc_.parallelize(std::shared_ptr<Longs>{}); });
  expectBlamed<InvalidArgument>("range", [&] { return sc_.range(0, 1, 0); });
  expectBlamed<InvalidArgument>("textFile", [&] { return sc_.textFile(""); });
  expectBlamed<InvalidArgument>("repartition", [&] { return numbers.repartition(-1); });
  expectBlamed<InvalidArgument>("coalesce", [&] { return numbers.coalesce(0); });
  expectBlamed<InvalidArgument>("HashPartitioner", [&] { return HashPartitioner{SIZE_MAX}; });
  expectBlamed<InvalidArgument>("sample", [&] { return numbers.sample(false, 1.5); });
  expectBlamed<InvalidArgument>("zip", [&] { return numbers.zip(none); });
  expectBlamed<InvalidArgument>("union", [&] { return numbers.unionWith(other.range(0, 1)); });
  expectBlamed<InvalidArgument>("pipe", [&] { return numbers.pipe(" "); });
  expectBlamed<InvalidArgument>("histogram", [&] { return numbers.histogram(0); });
  expectBlamed<IllegalState>("checkpoint", [&] { return numbers.checkpoint(); });
  expectBlamed<EmptyCollection>("first", [&] { return none.first(); });
  expectBlamed<JobFailed>("count", [&] { return numbers.zip(sc_.range(0, 5, 1, 2)).count(); });
}

Strings plainPieces(std::string_view text, const std::function<bool(unsigned char)>& isDelimiter) {
  Strings pieces(1);
  for (const char c : text) {
    if (isDelimiter(static_cast<unsigned char>(c)))
      pieces.emplace_back();
    else
      pieces.back() += c;
  }
  return pieces;
}

void expectPlainPieces(std::string_view original) {
  // In a block of its exact size, so that AddressSanitizer sees a read past either end.
  const std::vector<char> bytes(original.begin(), original.end());
  const std::string_view text{bytes.data(), bytes.size()};
  const auto stringsOf = [](TextPieces pieces) { return Strings(pieces.begin(), pieces.end()); };

  for (const char delimiter : {' ', '\0', '\xFF'}) {
    ASSERT_EQ(stringsOf(split(text, delimiter)),
              plainPieces(text, [=](unsigned char c) { return c == static_cast<unsigned char>(delimiter); }));
  }
  Strings expected = plainPieces(text, [](unsigned char c) { return c <= ' '; });
  std::erase(expected, "");
  ASSERT_EQ(stringsOf(words(text)), expected);
}

TEST(TextPiecesTest, OneDelimiterAnywhereInTextOfAnyLength) {
  for (const std::size_t size :
       {0U, 1U, 2U, 15U, 16U, 17U, 31U, 32U, 33U, 63U, 64U, 65U, 79U, 80U, 81U, 127U, 128U, 129U}) {
    expectPlainPieces(std::string(size, 'x'));
    expectPlainPieces(std::string(size, ' '));
    for (std::size_t place = 0; place < size; ++place)
      expectPlainPieces(std::string(size, 'x').replace(place, 1, 1, ' '));
  }
}

TEST(TextPiecesTest, RandomTextOfEveryLengthAgreesWithAPlainLoop) {
  constexpr std::string_view kAlphabet{"abc!  \t\n\0\x80\xA0\xFF", 12};
  std::mt19937_64 random{1};
  for (std::size_t round = 0; round < 1000; ++round) {
    std::string text(round % 200, ' ');
    for (char& c : text) c = kAlphabet[random() % kAlphabet.size()];
    expectPlainPieces(text);
  }
}

}  // namespace
}  // namespace tindra::test
