// Each mistake must fail to compile, with the advice in CMakeLists.txt as the first error.

#include <memory>
#include <tindra/tindra.hpp>

struct Word {
  std::string_view text;
};

class Secret {
 public:
  explicit Secret(long number) : number_(number) {}
  [[nodiscard]] long number() const { return number_; }

 private:
  long number_;
};

void makeMistake([[maybe_unused]] const tindra::Rdd<std::string_view>& lines,
                 [[maybe_unused]] const tindra::Rdd<long>& numbers) {
#if defined(WRONG_LAMBDA)
  lines.map([](int number) { return number + 1; }).count();
#elif defined(NON_COPYABLE_LAMBDA)
  numbers.map([step = std::make_unique<long>(1)](long number) { return number + *step; }).count();
#elif defined(VIEW_MEMBER_IN_COLLECT)  // L3
  const auto words = lines.map([](std::string_view line) { return Word{line}; }).collect();
#elif defined(POINTER_IN_CACHE)        // L3
  lines.map([](std::string_view line) { return line.data(); }).cache();
#elif defined(SPLIT_OF_A_TEMPORARY)    // L3
  lines.flatMap([](std::string_view line) { return tindra::split(std::string{line}, ' '); }).count();
#elif defined(OPAQUE_KEY)              // L5
  numbers.map([](long number) { return std::pair{Secret{number}, 1}; }).reduceByKey(std::plus{}).count();
#elif defined(PAIR_OPERATOR_ON_NON_PAIRS)
  numbers.reduceByKey(std::plus{}).count();
#elif defined(NARROWING_ZERO)
  const auto sum = numbers.aggregate(0, std::plus{}, std::plus{});
#elif defined(NARROWING_ZERO_IN_A_PAIR)
  const auto add = [](auto sum, long number) { return std::pair{sum.first + number, sum.second + 1}; };
  const auto sum = numbers.aggregate(std::pair{0, 0}, add, [](auto first, auto) { return first; });
#elif defined(VIEWS_INTO_A_PARAMETER)  // L3
  lines.context().parallelize({"a b"}).flatMap([](auto line) { return tindra::words(line); }).count();
#elif defined(NO_ORDER)
  const auto most = numbers.map([](long number) { return Secret{number}; }).max();
#endif
}
