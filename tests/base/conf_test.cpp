#include "tindra/base/conf.hpp"

#include "support/errors.hpp"
#include "tindra/base/error.hpp"

namespace tindra {
namespace {

using test::throwsWith;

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

}  // namespace
}  // namespace tindra
