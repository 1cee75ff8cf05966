// Bytes, hashes, order, ownership and signatures: what the engine derives from a type.

#include <gtest/gtest.h>

#include <cmath>
#include <deque>
#include <map>
#include <random>
#include <set>
#include <unordered_map>

#include "tindra/serial/bytes.hpp"
#include "tindra/serial/group.hpp"
#include "tindra/serial/hash.hpp"
#include "tindra/serial/heap_size.hpp"
#include "tindra/serial/order.hpp"
#include "tindra/serial/order_words.hpp"
#include "tindra/serial/ownership.hpp"
#include "tindra/serial/signature.hpp"
#include "tindra/serial/wire_key.hpp"

namespace tindra::detail {
namespace {

using namespace std::string_literals;
using View = std::string_view;

enum class Level : std::int8_t { low = -1, high = 1 };

struct Empty {
  bool operator==(const Empty&) const = default;
};

struct Padded {
  char tag;
  double weight;
  bool operator==(const Padded&) const = default;
};

struct Tree {
  std::string name;
  std::vector<Tree> children;
  bool operator==(const Tree&) const = default;
};

struct Named {
  int id;
  View name;
};

struct Nested {
  std::string title;
  std::optional<Named> inner;
};

template <typename Member>
struct Holder {
  Member member;
  int last;
};

/// Orders itself against the order of its field.
struct Backwards {
  int number;
  bool operator<(const Backwards& other) const { return number > other.number; }
};

template <Role Use = Role::value, typename T>
std::string bytesOf(const T& value) {
  std::string bytes(encodedSize(value), '?');
  auto* const first = reinterpret_cast<std::byte*>(bytes.data());
  EXPECT_EQ(encodeAt<Use>(first, value), first + bytes.size());
  return bytes;
}

template <typename T>
void expectRoundTrip(const T& value) {
  SCOPED_TRACE(signatureOf<T>());
  const std::string bytes = bytesOf(value);
  const auto* const first = reinterpret_cast<const std::byte*>(bytes.data());
  ByteReader in{first};
  EXPECT_TRUE(decode<T>(in) == value);
  EXPECT_EQ(in.next, first + bytes.size());

  in.next = first;
  skip<T>(in);
  EXPECT_EQ(in.next, first + bytes.size());
}

TEST(BytesTest, EveryShapeComesBackAndIsSkippedExactly) {
  expectRoundTrip(std::tuple{true, 'c', Level::low, INT64_MIN, 0.1F, 0.1L});
  expectRoundTrip(std::tuple{Empty{}, std::tuple<>{}, std::array<int, 0>{}, std::monostate{}});
  expectRoundTrip(std::vector<Empty>(3));
  expectRoundTrip(std::vector<bool>{true, false, true});
  expectRoundTrip(std::vector<Padded>{{'a', 1.5}, {'b', -2}});
  expectRoundTrip(std::vector<std::pair<int, int>>{{1, 2}, {3, 4}});
  expectRoundTrip(std::vector<std::tuple<int, int>>{{1, 2}, {3, 4}});
  expectRoundTrip(std::vector<long double>{0.1L, -3});
  expectRoundTrip(std::array{"a"s, ""s});
  expectRoundTrip(std::deque<std::optional<std::optional<int>>>{std::nullopt, std::optional<int>{}, 3});
  expectRoundTrip(std::vector<std::variant<int, std::string, Empty>>{1, "two", Empty{}});
  expectRoundTrip(std::variant<int, int>{std::in_place_index<1>, 5});
  expectRoundTrip(std::multimap<std::string, int>{{"a", 2}, {"a", 1}, {"", 0}});
  expectRoundTrip(std::unordered_map<int, std::set<int>>{{1, {2, 3}}, {4, {}}});
  expectRoundTrip(Tree{"root", {{"leaf", {}}, {"branch", {{"twig", {}}}}}});
  expectRoundTrip(std::u16string{u"wide"});

  using namespace std::chrono;
  expectRoundTrip(std::tuple{milliseconds{-5}, sys_days{days{19'000}}, year{-44} / March / 15});
}

TEST(BytesTest, LengthsComeBackOnBothSidesOfEachExtraByte) {
  for (const std::size_t size : {0U, 127U, 128U, 16'383U, 16'384U}) expectRoundTrip(std::string(size, 'x'));
}

TEST(BytesTest, FieldsFollowEachOtherWithoutPadding) {
  EXPECT_EQ(bytesOf(Padded{'a', 2}), "a\0\0\0\0\0\0\0\x40"s);
  EXPECT_EQ(bytesOf(std::tuple{std::int16_t{0x102}, "hi"s, std::optional{true}}), "\2\1\2hi\1\1");
  // A tuple's fields may lie in memory in reverse.
  EXPECT_EQ(bytesOf(std::vector{std::tuple{'a', 'b'}}), "\1ab");
  EXPECT_EQ(bytesOf(std::string(300, 'x')).substr(0, 3), "\xAC\2x");
}

TEST(BytesTest, AValueKeepsTheSignOfZeroAndAKeyDropsIt) {
  EXPECT_NE(bytesOf(std::vector{-0.0}), bytesOf(std::vector{0.0}));
  EXPECT_EQ(bytesOf<Role::key>(std::vector{-0.0, -std::nan("1")}), bytesOf(std::vector{0.0, std::nan("")}));
}

TEST(HashTest, TypesThatHoldTheSameValueHashAlike) {
  EXPECT_EQ(hashOf(-5), hashOf(std::int64_t{-5}));
  EXPECT_EQ(hashOf(0.5F), hashOf(0.5));
  EXPECT_EQ(hashOf("text"s), hashOf(View{"text"}));
  EXPECT_EQ(hashOf(Padded{'a', -0.0}), hashOf(std::pair{'a', 0.0}));
}

TEST(HashTest, SimilarKeysHashDifferently) {
  std::set<std::uint64_t> hashes;
  for (int first = -30; first < 30; ++first) {
    for (int second = -30; second < 30; ++second) hashes.insert(hashOf(std::pair{first, second}));
  }
  EXPECT_EQ(hashes.size(), 3600U);
  EXPECT_NE(hashOf(std::pair{"ab"s, "c"s}), hashOf(std::pair{"a"s, "bc"s}));
  EXPECT_NE(hashOf(std::vector<int>{}), hashOf(std::vector{0}));
  EXPECT_NE(hashOf(std::optional<int>{}), hashOf(std::optional{0}));
}

TEST(HashTest, EveryByteOfAKeyOfEveryLengthCountsAndIsCopied) {
  std::set<std::uint64_t> hashes;
  for (std::size_t size = 0; size <= 40; ++size) {
    const std::vector<char> zeros(size);
    const ByteKey plain{{zeros.data(), size}};
    EXPECT_TRUE(hashes.insert(plain.hash()).second) << size;
    for (std::size_t place = 0; place < size; ++place) {
      std::vector<char> bytes = zeros;
      bytes[place] = '\x81';
      const ByteKey key{{bytes.data(), size}};
      EXPECT_FALSE(key == plain) << size << ' ' << place;
      EXPECT_TRUE(hashes.insert(key.hash()).second) << size << ' ' << place;

      std::vector<char> copy(size, '?');
      key.copyTo(reinterpret_cast<std::byte*>(copy.data()));
      EXPECT_EQ(copy, bytes);
      EXPECT_TRUE(key == ByteKey({copy.data(), size}));
    }
  }
}

template <typename T>
void expectAscending(const std::vector<T>& values) {
  for (std::size_t left = 0; left < values.size(); ++left) {
    for (std::size_t right = 0; right < values.size(); ++right) {
      EXPECT_TRUE(compareValues(values[left], values[right]) == (left <=> right)) << left << ' ' << right;
      EXPECT_EQ(NaturalOrder{}(values[left], values[right]), left < right) << left << ' ' << right;
    }
  }
}

TEST(OrderTest, EachShapeHasItsDocumentedOrder) {
  expectAscending<double>({-HUGE_VAL, -1, -5e-324, 0, 5e-324, HUGE_VAL, -std::nan("")});
  expectAscending<std::string>({"", "\0"s, "Z", "a", "ab", "\x7F", "\xC3\xA9"});
  expectAscending<std::optional<Level>>({std::nullopt, Level::low, Level::high});
  expectAscending<std::vector<double>>({{}, {1}, {1, 1}, {1, std::nan("")}, {2}});
  expectAscending<std::variant<int, std::string>>({1, 2, "", "a"});
  expectAscending<Padded>({{'a', 2}, {'a', std::nan("")}, {'b', 1}});
  expectAscending<std::pair<Backwards, int>>({{{2}, 0}, {{2}, 1}, {{1}, 0}});
}

/// Draws values from so few choices that many tie, wholly or at their start.
class Values {
 public:
  template <typename T>
  T make() {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_floating_point_v<T>) {
      return oneOf<T>({0, -T{0}, 1, -1, Limits::denorm_min(), Limits::lowest(), Limits::infinity(),
                       -Limits::infinity(), Limits::quiet_NaN(), -Limits::quiet_NaN()});
    } else if constexpr (std::is_integral_v<T>) {
      return oneOf<T>({T{0}, T{1}, Limits::min(), Limits::max()});
    } else if constexpr (std::is_enum_v<T>) {
      return T{make<std::underlying_type_t<T>>()};
    } else if constexpr (std::same_as<T, std::string>) {
      std::string text(oneOf<std::size_t>({0, 5, 6, 7, 13, 14}), 'a');
      for (auto extra = random_() % 3; extra > 0; --extra) text += oneOf({'\0', '\7', 'a', '\xFF'});
      return text;
    } else if constexpr (kIsA<T, std::optional>) {
      return random_() % 3 == 0 ? T{} : T{std::in_place, make<ElementOf<T>>()};
    } else if constexpr (kIsA<T, std::vector>) {
      T values(random_() % 3);
      for (auto& value : values) value = make<ElementOf<T>>();
      return values;
    } else {
      return [this]<typename... Fields>(TypeList<Fields...>) {
        return T{this->make<Fields>()...};
      }(partsOf<T>());
    }
  }

 private:
  template <typename T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  std::mt19937_64 random_{2024};
};

/// The order that a radix sort finds: by words while there are any, and then by comparing.
template <typename T>
std::weak_ordering compareByWords(const T& left, const T& right) {
  for (std::size_t index = 0;; ++index) {
    const OrderWord ours = orderWordOf(left, index);
    const OrderWord theirs = orderWordOf(right, index);
    EXPECT_TRUE(ours.state == theirs.state);
    if (ours.state == OrderWord::State::ended) return std::weak_ordering::equivalent;
    if (ours.state == OrderWord::State::opaque) return compareValues(left, right);
    if (ours.word != theirs.word) return ours.word <=> theirs.word;
  }
}

template <typename T>
void expectAgreement() {
  SCOPED_TRACE(signatureOf<T>());
  Values values;
  KeyEncoder<T> leftEncoder;
  KeyEncoder<T> rightEncoder;
  for (int round = 0; round < 3000; ++round) {
    const T left = values.make<T>();
    const T right = values.make<T>();
    const std::weak_ordering order = compareValues(left, right);
    ASSERT_TRUE(compareByWords(left, right) == order) << round;

    // A sort reads its keys back as views.
    const std::string bytes = bytesOf(std::pair{left, right});
    ByteReader in{reinterpret_cast<const std::byte*>(bytes.data())};
    const auto views = decode<std::pair<ViewOf<T>, ViewOf<T>>>(in);
    ASSERT_TRUE(compareByWords(views.first, views.second) == order) << round;

    const bool isEqual = std::is_eq(order);
    ASSERT_EQ(equalKeys(left, right), isEqual) << round;
    ASSERT_EQ(equalKeys(leftEncoder(left), rightEncoder(right)), isEqual) << round;
    ASSERT_TRUE(!isEqual || hashOf(left) == hashOf(right)) << round;
    ASSERT_TRUE(equalKeys(keyFromWire<T>(leftEncoder(left)), left)) << round;
  }
}

TEST(OrderWordsTest, NumbersAgreeWithComparingHashingAndEquality) {
  expectAgreement<std::int64_t>();
  expectAgreement<std::uint64_t>();
  expectAgreement<double>();
  expectAgreement<std::tuple<bool, Level, float>>();
  expectAgreement<std::pair<char, long double>>();
}

TEST(OrderWordsTest, SoDoTextsAndWhatFollowsThem) {
  expectAgreement<std::string>();
  expectAgreement<std::pair<std::string, std::string>>();
  expectAgreement<std::tuple<std::optional<std::string>, Empty, Padded>>();
}

TEST(OrderWordsTest, SoDoKeysWithAPartThatHasNoWords) {
  expectAgreement<std::tuple<bool, Backwards, std::string>>();
  expectAgreement<std::pair<std::optional<std::vector<double>>, int>>();
}

static_assert(std::same_as<Owned<std::pair<View, Group<std::optional<View>>>>,
                           std::pair<std::string, std::vector<std::optional<std::string>>>>);
static_assert(kBorrows<Named> && kBorrows<Nested> && kBorrows<std::map<int, View>> && kBorrows<const char*> &&
              kBorrows<std::span<int>> && kBorrows<std::variant<int, View>>);
static_assert(kBorrows<Holder<std::variant<int, View>>> &&
              kBorrows<Holder<std::optional<std::variant<int, Named>>>> &&
              kBorrows<Holder<std::tuple<std::variant<int, View>>>> &&
              kHoldsGroup<Holder<std::variant<int, Group<int>>>>);
static_assert(!kBorrows<Holder<std::variant<int, std::string>>> && !kBorrows<Holder<std::optional<int>>>);
static_assert(!kBorrows<Tree> && !kBorrows<Padded> && !kBorrows<Empty> && !kBorrows<Group<View>>);

TEST(OwnershipTest, ConvertingCopiesEveryViewInside) {
  using Views = std::tuple<std::optional<View>, std::vector<View>, std::array<View, 1>>;
  std::string text = "before";
  const auto owned = convertTo<Owned<Views>>(Views{text, {text, ""}, {text}});
  text = "after!";
  EXPECT_TRUE(owned == Owned<Views>("before", {"before", ""}, {"before"}));
}

TEST(OwnershipTest, AKeptValueOutlivesItsSourceAndItsOriginal) {
  using Value = std::tuple<Nested, std::map<View, int>, std::variant<int, View>>;
  auto text = std::make_unique<std::string>(40, 'a');
  auto original = std::make_unique<Kept<Value>>(Value{{"title", Named{1, *text}}, {{*text, 2}}, View{*text}});
  const std::string bytes = bytesOf(original->get());
  text->assign(40, 'b');
  text.reset();

  const Kept<Value> copy = *original;
  original.reset();
  EXPECT_EQ(bytesOf(copy.get()), bytes);
}

TEST(OwnershipTest, AnUpdateMayMixOldViewsWithNewOnes) {
  Kept<std::pair<View, View>> kept{{"", ""}};
  for (const char letter : {'a', 'b', 'c'}) {
    const std::string text(30, letter);
    kept.update([&](auto& pair) { pair = {pair.second, text}; });
  }
  EXPECT_EQ(kept.get().first, std::string(30, 'b'));
  EXPECT_EQ(kept.get().second, std::string(30, 'c'));
}

TEST(HeapSizeTest, CountsWhatAValueOwnsAtAnyDepth) {
  EXPECT_EQ(heapSizeOf(std::pair{"short"s, View{"a view owns nothing at all"}}), 0U);
  const std::size_t size = heapSizeOf(Tree{"", {{std::string(10'000, 'x'), {}}}});
  EXPECT_GT(size, 10'000 + sizeof(Tree));
  EXPECT_LT(size, 10'200U);
}

// Object files store these.
TEST(SignatureTest, TheSpellingIsFixed) {
  EXPECT_EQ((signatureOf<std::tuple<bool, char, Level, std::uint16_t, float, View>>()),
            "(bool,char,i8,u16,f32,text)");
  EXPECT_EQ((signatureOf<std::map<std::string, std::optional<Padded>>>()), "[(text,(char,f64)?)]");
  EXPECT_EQ((signatureOf<std::variant<Empty, std::array<int, 3>, Group<std::int64_t>>>()),
            "<()|[i32;3]|{i64}>");
  EXPECT_EQ(signatureOf<Tree>(), "(text,[^2])");
}

}  // namespace
}  // namespace tindra::detail
