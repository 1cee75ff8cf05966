#include "tindra/base/conf.hpp"

#include <fmt/core.h>

#include <fstream>

#include "base/conf_keys.hpp"
#include "base/conf_layers.hpp"
#include "base/log.hpp"
#include "base/properties.hpp"
#include "base/scope_exit.hpp"
#include "base/unknown_keys.hpp"
#include "rdd/settings.hpp"
#include "support/errors.hpp"
#include "support/temp_dir.hpp"
#include "tindra/base/error.hpp"
#include "tindra/lineage/partition_count.hpp"

namespace tindra {
namespace {

using namespace std::string_view_literals;
using test::throwsWith;
using testing::ElementsAre;
using testing::HasSubstr;

std::uint64_t sizeOf(const char* text) {
  return Conf{}.set("k", text).getSizeAsBytes("k", 0);
}

TEST(ConfTest, SizesCountInPowersOf1024) {
  EXPECT_EQ(sizeOf("1"), 1U);
  EXPECT_EQ(sizeOf("1b"), 1U);
  EXPECT_EQ(sizeOf("1kb"), 1024U);
  EXPECT_EQ(sizeOf("1K"), 1024U);
  EXPECT_EQ(sizeOf("2m"), 2097152U);
  EXPECT_EQ(sizeOf(" 1g "), 1073741824U);
  EXPECT_EQ(sizeOf("1p"), 1125899906842624U);
}

TEST(ConfTest, ABadSizeNamesKeyAndValue) {
  for (const char* text : {"1kib", "1.5g", "1 g", "-1", "1x", "1bb", "", "99999999p"}) {
    EXPECT_THAT([&] { sizeOf(text); }, throwsWith<InvalidArgument>(std::string{"k is '"} + text + "'"));
  }
}

TEST(ConfTest, TypedGettersParseOrFallBack) {
  const Conf conf = Conf{}.set("t", "TRUE").set("y", "yes").set("n", "7");
  EXPECT_TRUE(conf.getBoolean("t", false));
  EXPECT_EQ(conf.getInt("n", 0), 7);
  EXPECT_EQ(conf.get("x", "default"), "default");
  EXPECT_EQ(conf.getOption("x"), std::nullopt);
  EXPECT_THAT([&] { return conf.getBoolean("y", false); }, throwsWith<InvalidArgument>("true or false"));
  EXPECT_THAT([&] { return conf.getInt("y", 0); }, throwsWith<InvalidArgument>("whole number"));
  EXPECT_THAT([&] { return conf.get("x"); }, throwsWith<InvalidArgument>("x is not set"));
}

TEST(ConfTest, AFallbackIsReadLikeAValue) {
  const Conf conf = Conf{}.set("share", "0.25").set("nan", "nan").set("ages", "999999999999d");
  EXPECT_EQ(conf.getSizeAsKb("x", "2m"), 2048U);
  EXPECT_EQ(conf.getSizeAsGb("x", "3"), 3U);
  EXPECT_EQ(conf.getTimeAsSeconds("x", "2min"), 120);
  EXPECT_EQ(conf.getDouble("share", 1), 0.25);
  EXPECT_EQ(conf.getDouble("x", 1), 1);
  EXPECT_THAT([&] { return conf.getDouble("nan"); }, throwsWith<InvalidArgument>("must be a number"));
  EXPECT_THAT([&] { return conf.getTimeAsMs("ages"); }, throwsWith<InvalidArgument>("must be a time"));
  EXPECT_THAT([&] { return conf.getTimeAsMs("x"); }, throwsWith<InvalidArgument>("x is not set"));
}

TEST(ConfTest, TheOriginFollowsTheValue) {
  Conf conf = Conf{}.set("k", "1", "job.conf:3").setIfMissing("k", "2");
  EXPECT_EQ(conf.get("k"), "1");
  EXPECT_EQ(conf.originOf("k"), "job.conf:3");
  EXPECT_EQ(conf.set("k", "3").originOf("k"), "code");
  EXPECT_EQ(conf.remove("k").originOf("k"), "default");
  EXPECT_EQ(conf.setIfMissing("k", "4").get("k"), "4");
}

// tests/cli/submit.sh has the layers of `tindra submit`.
// NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs
TEST(ConfTest, TheEnvironmentSuppliesTheLayersBelowTheCode) {
  const test::TempDir folder;
  const detail::ScopeExit restore{[] {
    ::unsetenv("SPARK_CONF_DIR");
    ::unsetenv(detail::kSubmittedVariable);
  }};
  ::setenv("SPARK_CONF_DIR", folder.path().c_str(), 1);
  EXPECT_THAT(Conf{}.getAll(), testing::IsEmpty()) << "the file need not exist";
  const std::string file = folder.write("spark-defaults.conf", "a 1\nb 2\na 3\n");
  EXPECT_EQ(Conf{}.set("b", "4").getAll(), (Conf::Settings{{"a", "3"}, {"b", "4"}}));
  EXPECT_EQ(Conf{}.originOf("a"), file + ":3");
  EXPECT_THAT(Conf{false}.getAll(), testing::IsEmpty());

  const Conf submitted =
      Conf{false}.set("odd\tkey", std::string{" \\u\n\0\xFF'"sv}, "C:\\x:1").set("empty", "");
  ::setenv(detail::kSubmittedVariable, detail::encodeSubmitted(submitted).c_str(), 1);
  EXPECT_EQ(Conf{}.getAll(), submitted.getAll());
  EXPECT_EQ(Conf{}.originOf("odd\tkey"), "C:\\x:1");
  ::setenv(detail::kSubmittedVariable, "a=1", 1);
  EXPECT_THAT([] { return Conf{}; }, throwsWith<InvalidArgument>("is malformed"));
}
// NOLINTEND(concurrency-mt-unsafe)

/// Each property as `f:LINE key=[value]`.
std::vector<std::string> parsed(std::string_view content) {
  std::vector<std::string> shown;
  for (const auto& [key, value, origin] : detail::parseProperties(content, "f"))
    shown.push_back(fmt::format("{} {}=[{}]", origin, key, value));
  return shown;
}

TEST(PropertiesTest, SpacesEqualsOrAColonEndTheKey) {
  EXPECT_THAT(
      parsed("a 1\nb=2\n  c \t: 3 4  \nd = = x:y\nbare\ne\\ f\\=g h"),
      ElementsAre("f:1 a=[1]", "f:2 b=[2]", "f:3 c=[3 4]", "f:4 d=[= x:y]", "f:5 bare=[]", "f:6 e f=g=[h]"));
}

TEST(PropertiesTest, NoBreakSpacesAroundKeyAndValueAreBlanks) {
  EXPECT_THAT(parsed("\u00a0x\u00a0= \u00a0y\u00a0z\u00a0 "), ElementsAre("f:1 x=[y\u00a0z]"));
}

TEST(PropertiesTest, ACommentTakesAWholeLineAndIsNotContinued) {
  EXPECT_THAT(parsed("# a 1\n\n  ! b 2 \\\nc 3 # ${X}"), ElementsAre("f:4 c=[3 # ${X}]"));
}

TEST(PropertiesTest, ATrailingBackslashContinuesTheLine) {
  EXPECT_THAT(parsed("a 1,\\\r\n   2,\\\n  #3\nb x\\\\\nc end\\"),
              ElementsAre("f:1 a=[1,2,#3]", "f:4 b=[x\\]", "f:5 c=[end]"));
}

TEST(PropertiesTest, EscapesAreJavas) {
  EXPECT_THAT(parsed("a x\\ty\\u0041\\u00e9\\ud83d\\uDE00\\q"), ElementsAre("f:1 a=[x\tyAé😀q]"));
  for (const char* bad : {"\na C:\\users", "\na \\u00", "\na \\u-001"})
    EXPECT_THAT([&] { parsed(bad); }, throwsWith<InvalidArgument>("f:2: \\u must be followed by four"));
}

TEST(PropertiesTest, QuotesAroundAWholeValueAreRemoved) {
  EXPECT_THAT(parsed("a \" x \" \nb='it\\'s'\nc \"\"\nd \"1\" \"2\"\ne \"\nf \"x'\ng \\\"x\\\"\nh \"x\\\""),
              ElementsAre("f:1 a=[ x ]", "f:2 b=[it's]", "f:3 c=[]", "f:4 d=[\"1\" \"2\"]", "f:5 e=[\"]",
                          "f:6 f=[\"x']", "f:7 g=[\"x\"]", "f:8 h=[\"x\"]"));
}

TEST(PropertiesTest, LineEndsAndByteOrderMarksChangeNothing) {
  for (const std::string_view content :
       {"x é\r\ny 2\r\n"sv, "x é\ry 2"sv, "\xEF\xBB\xBFx é\n\xEF\xBB\xBFy 2"sv,
        "\xFF\xFEx\0 \0\xE9\0\n\0y\0 \0\x32\0"sv}) {
    EXPECT_THAT(parsed(content), ElementsAre("f:1 x=[é]", "f:2 y=[2]"));
  }
  EXPECT_THAT([] { parsed("x\0 \0y\0"sv); }, throwsWith<InvalidArgument>("f:1: this is not text in UTF-8"));
}

TEST(ConfKeysTest, ABadValueNamesKeyValueAndOrigin) {
  struct Case {
    std::string key, value, expected;
  };
  for (const Case& bad : std::initializer_list<Case>{
           {"spark.master", "yarn", "local, local[N]"},
           {"spark.ui.enabled", "yes", "true or false"},
           {"spark.ui.port", "65536", "from 0 to 65535"},
           {"spark.ui.retainedJobs", "0", "at least 1"},
           {"spark.default.parallelism", "0", fmt::format("from 1 to {}", kMostPartitions)},
           {"spark.memory.fraction", "0,5", "a number"},
           {"spark.memory.fraction", "1.5", "a number from 0 to 1"},
           {"spark.driver.memory", "63", "at least 64m"},
           {"spark.executor.memory", "1.5g", "a size"},
           {"tindra.shuffle.maxBucketSize", "0", "at least 1b"},
           {"spark.ui.consoleProgress.update.interval", "10us", "from 1ms to"},
           {"tindra.log.level.io", "loud", "ALL, TRACE"},
           {"spark.local.dir", " , ", "one or more folders"}}) {
    EXPECT_THAT([&] { return detail::Settings(Conf{}.set(bad.key, bad.value, "f:7"), {2, 1 << 30}); },
                throwsWith<InvalidArgument>(
                    fmt::format("{} is '{}' (from f:7), but must be {}", bad.key, bad.value, bad.expected)));
  }
}

TEST(ConfKeysTest, TheDefaultsPassTheirOwnChecks) {
  const Conf defaults = detail::checkedWithDefaults(Conf{});
  EXPECT_EQ(detail::checkedWithDefaults(defaults).getAll(), defaults.getAll());
  EXPECT_EQ(defaults.get("spark.ui.port"), "4040");
  EXPECT_EQ(defaults.originOf("spark.ui.port"), "default");
}

std::string warningAbout(std::string_view key) {
  return detail::warningAboutKey(key, "code").value_or("");
}

// conf-05
TEST(ConfKeysTest, AMisspeltKeyGetsASuggestion) {
  EXPECT_EQ(warningAbout("spark.mater"), "spark.mater (from code) is ignored: did you mean spark.master?");
  for (const char* key : {"spark.executor.memroy", "sprak.executor.memory", "SPARK_EXECUTOR_MEMORY",
                          "spark.executor.mem", "tindra.executor.memory", "executor.memory"}) {
    EXPECT_THAT(warningAbout(key), HasSubstr("did you mean spark.executor.memory?"));
  }
  EXPECT_THAT(warningAbout("spark.nothing.like.it"), HasSubstr("Tindra has no such setting"));
}

TEST(ConfKeysTest, SparksOtherKeysAreReportedAsIgnored) {
  for (const char* key :
       {"spark.serializer", "spark.ssl.enabled", "spark.executor.memoryOverhead", "spark.yarn.queue"})
    EXPECT_THAT(warningAbout(key), HasSubstr("this setting of Spark's means nothing to Tindra"));
}

TEST(ConfKeysTest, OursAndTheProgramsOwnKeysPassInSilence) {
  for (const detail::ConfKey& key : detail::confKeys()) EXPECT_EQ(warningAbout(key.name), "");
  for (const std::string_view name : detail::kLogComponentNames)
    EXPECT_EQ(warningAbout(fmt::format("tindra.log.level.{}", name)), "");
  for (const char* key : {"myapp.input", "shop.app.name", "master", ""}) EXPECT_EQ(warningAbout(key), "");
}

TEST(ConfKeysTest, TheManualListsEveryKeyWithItsDefault) {
  std::map<std::string, std::string> documented;
  std::ifstream manual{TINDRA_FIXTURES "/../../docs/configuration.md"};
  for (std::string row; std::getline(manual, row);) {
    if (!row.starts_with("| `spark.") && !row.starts_with("| `tindra.")) continue;
    const std::size_t keyEnd = row.find("` | ");
    std::string cell = row.substr(keyEnd + 4, row.find(" | ", keyEnd + 4) - keyEnd - 4);
    std::erase(cell, '\\');
    // Prose stands for a default that is computed, or for none.
    documented[row.substr(3, keyEnd - 3)] = cell.starts_with('`') ? cell : "";
  }
  std::map<std::string, std::string> defined;
  for (const detail::ConfKey& key : detail::confKeys()) {
    std::string& cell = defined[std::string{key.name}];
    if (!key.defaultValue.empty()) cell = fmt::format("`{}`", key.defaultValue);
    if (!key.submitValue.empty()) cell += fmt::format("; `{}` under `submit`", key.submitValue);
  }
  EXPECT_THAT(documented, testing::ContainerEq(defined));
}

}  // namespace
}  // namespace tindra
