// Very long and very tangled lineages, and their dumps.

#include <pthread.h>

#include "support/actions.hpp"
#include "support/temp_dir.hpp"

namespace tindra::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// ThreadSanitizer records no more than about 60,000 frames, and a switch of stack is slow under any
// sanitizer.
#ifdef BOOST_USE_UCONTEXT
constexpr std::int64_t kChain = 2000;
constexpr std::int64_t kShuffles = 200;
#else
constexpr std::int64_t kChain = 100'000;
constexpr std::int64_t kShuffles = 1000;
#endif

void runOnASmallStack(std::function<void()> body) {
  pthread_attr_t attributes;
  ASSERT_EQ(::pthread_attr_init(&attributes), 0);
  ASSERT_EQ(::pthread_attr_setstacksize(&attributes, std::size_t{512} << 10U), 0);
  const auto run = [](void* function) -> void* {
    EXPECT_NO_THROW((*static_cast<std::function<void()>*>(function))());
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(::pthread_create(&thread, &attributes, run, &body), 0);
  ::pthread_join(thread, nullptr);
  ::pthread_attr_destroy(&attributes);
}

std::int64_t countOf(std::string_view text, std::string_view part) {
  std::int64_t count = 0;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

std::int64_t increment(std::int64_t number) {
  return number + 1;
}

class LineageTest : public testing::Test {
 protected:
  using Numbers = Rdd<std::int64_t>;

  /// Applies `step` to the numbers 0 and 1 `rounds` times, and runs, prints and destroys the result.
  void expectChain(std::int64_t rounds, const std::function<Numbers(const Numbers&)>& step,
                   const Longs& expected) {
    runOnASmallStack([&] {
      Numbers numbers = sc_.parallelize(Longs{0, 1}, 2);
      for (std::int64_t round = 0; round < rounds; ++round) numbers = step(numbers);
      EXPECT_TRUE(inOrder(numbers.collect()) == expected);
      EXPECT_GE(countOf(numbers.toDebugString(), "\n"), rounds);
      EXPECT_GE(countOf(numbers.toDot(), " -> "), rounds);
    });
  }

  /// The greater of each number and itself, so that the input is used twice.
  static Numbers usedTwice(const Numbers& numbers) {
    return numbers.zip(numbers).map([](const LongPair& pair) { return std::max(pair.first, pair.second); });
  }

  /// What Graphviz makes of `graph`, after whatever it complains of.
  std::string drawn(const std::string& graph) const {
    const TempDir dir;
    const auto lines =
        sc_.range(0, 0, 1, 1).pipe({"sh", "-c", "dot -Tsvg \"$0\" 2>&1", dir.write("graph", graph)});
    std::string picture;
    for (const std::string& line : lines.collect()) picture += line;
    return picture;
  }

  Context sc_{withThreads(2)};
};

TEST_F(LineageTest, D1AVeryLongChainOfMaps) {
  expectChain(kChain, [](const Numbers& numbers) { return numbers.map(increment); }, {kChain, kChain + 1});
}

TEST_F(LineageTest, D1AVeryLongChainOfUnions) {
  // Each partition is a task, so most rounds add none.
  const Numbers none = sc_.emptyRDD<std::int64_t>();
  std::int64_t round = 0;
  const auto step = [&](const Numbers& numbers) {
    return numbers.unionWith(++round % 100 == 0 ? sc_.parallelize(Longs{round / 100 + 1}, 1) : none);
  };
  expectChain(kChain, step, longsFrom(0, kChain / 100 + 2));
}

TEST_F(LineageTest, D1ALongChainOfShuffles) {
  expectChain(kShuffles, [](const Numbers& numbers) { return numbers.repartition(2); }, {0, 1});
  EXPECT_EQ(sc_.metrics().shufflesRun, kShuffles);
}

TEST_F(LineageTest, D1ALongChainOfSorts) {
  expectChain(kShuffles / 4, [](const Numbers& numbers) { return numbers.sortBy(increment); }, {0, 1});
}

TEST_F(LineageTest, D1ALongChainOfCaches) {
  expectChain(kShuffles, [](const Numbers& numbers) { return numbers.map(increment).cache(); },
              {kShuffles, kShuffles + 1});
}

TEST_F(LineageTest, D1ALongChainOfFibers) {
  expectChain(kShuffles / 4, [](const Numbers& numbers) { return numbers.mapPartitions(std::identity{}); },
              {0, 1});
}

TEST_F(LineageTest, D2FortyRoundsThatEachUseThePreviousTwiceArePlannedOnce) {
  expectChain(40, [](const Numbers& numbers) { return usedTwice(numbers).repartition(2); }, {0, 1});
  EXPECT_EQ(sc_.metrics().stagesRun, 41U);

  expectChain(40, [](const Numbers& numbers) { return usedTwice(numbers).cache(); }, {0, 1});
  EXPECT_EQ(sc_.metrics().stagesRun, 42U);
}

TEST_F(LineageTest, D2DoublingNothingFortyTimesCostsNothing) {
  Numbers none = sc_.emptyRDD<std::int64_t>();
  for (int round = 0; round < 40; ++round) none = none.unionWith(none);
  EXPECT_EQ(none.unionWith(sc_.range(0, 3)).count(), 3U);
}

TEST_F(LineageTest, D2DoublingPartitionsFortyTimesIsAnError) {
  const auto build = [&] {
    Numbers numbers = sc_.range(0, 1);
    for (int round = 0; round < 40; ++round) numbers = numbers.unionWith(numbers);
  };
  EXPECT_THAT(build, throwsWith<InvalidArgument>("union at lineage_test.cpp:", "the limit is"));
}

TEST_F(LineageTest, ARepeatedSubtreeBecomesABackReferenceOnlyPastAThousandLines) {
  Numbers numbers = sc_.parallelize(Longs{0}, 1);
  for (int round = 0; round < 8; ++round) numbers = usedTwice(numbers);
  EXPECT_EQ(countOf(numbers.toDebugString(), "\n") + 1, 3 * 256 - 2);
  EXPECT_THAT(numbers.toDebugString(), Not(HasSubstr("see above")));

  for (int round = 8; round < 40; ++round) numbers = usedTwice(numbers);
  const std::string dump = numbers.toDebugString({.stable = true});
  EXPECT_GE(countOf(dump.substr(0, dump.find("(see above)")), "\n"), 1000);
  EXPECT_LT(countOf(dump, "\n"), 1100);
  EXPECT_THAT(dump, testing::EndsWith("MapPartitionsRDD[78] at map (see above)"));
  for (int id = 0; id <= 80; ++id) EXPECT_THAT(dump, HasSubstr('[' + std::to_string(id) + ']'));
}

TEST_F(LineageTest, AStableDumpDependsOnThePipelineAlone) {
  for (int run = 0; run < 2; ++run) {
    const TempDir dir;
    const auto lines = sc_.textFile(dir.write("words.txt", "a\nb\n"), 2).cache();
    if (run == 1) lines.count();
    EXPECT_EQ(lines.coalesce(1).setName("one").toDebugString({.stable = true}),
              "(1) one CoalescedRDD[2] at coalesce\n"
              " |  words.txt MapPartitionsRDD[1] at textFile [Memory Deserialized 1x Replicated]\n"
              " |  words.txt HadoopRDD[0] at textFile");
  }
}

TEST_F(LineageTest, GraphvizDrawsEveryStageAndNoStrayNode) {
  const Numbers shared = sc_.range(0, 9, 1, 2).cache();
  const auto pipeline = shared.sortBy(increment).unionWith(shared).zipWithIndex();
  const std::string graph = pipeline.toDot({.stable = true});
  const std::string picture = drawn(graph);
  EXPECT_THAT(picture, testing::StartsWith("<?xml"));
  EXPECT_EQ(countOf(picture, "class=\"cluster\""), 4);
  EXPECT_EQ(countOf(picture, "class=\"node\""), countOf(graph, "RDD["));

  pipeline.count();
  EXPECT_THAT(drawn(pipeline.toDot()), testing::StartsWith("<?xml"));
}

TEST_F(LineageTest, GraphvizShowsAnyNameLiterally) {
  const std::vector<std::pair<std::string, std::string>> namesAndPictures{
      {"\"]; x -> y; z [label=\"", "&quot;]; x &#45;&gt; y; z [label=&quot;"},
      {R"(\N \l ends in \)", R"(\N \l ends in \)"},
      {"<b>&lt;</b> {a|b}", "&lt;b&gt;&amp;lt;&lt;/b&gt; {a|b}"},
      {std::string{"a\nb\0c", 5}, "a b c"},
      {"데이터 🙂", "데이터 🙂"}};
  for (const auto& [name, shown] : namesAndPictures) {
    const std::string picture = drawn(sc_.emptyRDD<std::int64_t>().setName(name).toDot());
    EXPECT_THAT(picture, testing::StartsWith("<?xml")) << name;
    EXPECT_THAT(picture, HasSubstr('>' + shown + " EmptyRDD["));
    EXPECT_EQ(countOf(picture, "class=\"node\""), 1) << name;
  }
}

// The name of a file source lists all its paths.
TEST_F(LineageTest, GraphvizAcceptsAVeryLongName) {
  for (std::string name : {"", "x", "xx"}) {
    while (name.size() < 100'000) name += "데이터";
    const Numbers named = sc_.range(0, 1).setName(name);
    const std::string picture = drawn(named.unionWith(named.map(increment).setName(name)).toDot());
    EXPECT_TRUE(picture.starts_with("<?xml")) << picture.substr(0, 200);
    EXPECT_EQ(countOf(picture, " at range at "), 2);
  }
}

}  // namespace
}  // namespace tindra::test
