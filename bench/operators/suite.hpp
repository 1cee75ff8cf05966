#pragma once

#include <cstdint>
#include <string>
#include <tindra/tindra.hpp>
#include <vector>

#include "../keys.hpp"

namespace bench {

enum class Distribution { uniform, skewed, sorted };

struct Timing {
  double seconds;
  std::int64_t checksum;
};

/// Plain code that returns a checksum. It is timed once, however many operators it stands beside.
class Plain {
 public:
  template <std::invocable Run>
  Plain(Run run) : run_(std::move(run)) {}

  [[nodiscard]] Timing timing() const;

 private:
  std::function<std::int64_t()> run_;
  mutable std::optional<Timing> timing_;
};

/// Times operators beside plain code on one input, and prints a row for each.
class Suite {
 public:
  using Run = tindra::detail::FunctionRef<std::int64_t()>;

  Suite(std::string_view element, Distribution keys, std::int64_t size, std::vector<std::string> wanted);

  [[nodiscard]] bool wants(std::string_view name) const;

  /// Both return a checksum, and these must agree.
  void compare(std::string_view name, Run onTindra, const Plain& plain) const;

  /// The same, for a random or estimated result: they must agree within a tenth, and a little more on small
  /// inputs.
  void compareRoughly(std::string_view name, Run onTindra, const Plain& plain) const {
    time(name, onTindra, plain, 0.1);
  }

  /// The number behind the key of each row. There are about a tenth as many different ones as rows.
  [[nodiscard]] std::int64_t keyNumber(std::int64_t row) const;

  /// The number behind the key at `index` among all that can occur.
  [[nodiscard]] std::int64_t possibleKeyNumber(std::int64_t index) const;

  const tindra::Context sc;
  const Distribution distribution;
  const std::int64_t rows;
  const std::string folder;  ///< For output. Removed with the suite.

  Suite(const Suite&) = delete;
  Suite& operator=(const Suite&) = delete;
  ~Suite();

 private:
  void time(std::string_view name, Run onTindra, const Plain& plain, double tolerance) const;

  std::string element_;
  std::vector<std::string> wanted_;
};

/// A number that depends on all parts of a value, for checksums.
template <typename T>
std::int64_t weigh(const T& value) {
  if constexpr (std::is_arithmetic_v<T>)
    return static_cast<std::int64_t>(value) & 0xFFFF;
  else if constexpr (std::same_as<T, Account>)
    return weigh(value.region) + weigh(value.number);
  else if constexpr (std::convertible_to<T, std::string_view>)
    return std::ssize(value) + value[7];
  else if constexpr (requires { value.first; })
    return weigh(value.first) + weigh(value.second);
  else if constexpr (requires { value.has_value(); })
    return value ? weigh(*value) : 1;
  else
    return std::ssize(value);
}

template <typename T>
std::int64_t total(const tindra::Rdd<T>& rdd) {
  return rdd.aggregate(
      std::int64_t{0}, [](std::int64_t sum, const T& element) { return sum + weigh(element); }, std::plus{});
}

template <std::ranges::range Range>
std::int64_t total(const Range& range) {
  std::int64_t sum = 0;
  for (const auto& element : range) sum += weigh(element);
  return sum;
}

/// The input of a suite: pairs of a key and a number, in a vector and as an RDD that shares it.
template <typename K>
struct Input {
  using Pair = std::pair<K, std::int64_t>;

  explicit Input(const Suite& suite, std::int64_t size, std::int64_t (Suite::*numberOf)(std::int64_t) const)
      : shared([&] {
          auto made = std::make_shared<std::vector<Pair>>();
          made->reserve(static_cast<std::size_t>(size));
          for (std::int64_t row = 0; row < size; ++row)
            made->emplace_back(keyFor<K>((suite.*numberOf)(row)), row % 1000);
          return made;
        }()),
        rdd(suite.sc.parallelize(shared)) {}

  std::shared_ptr<const std::vector<Pair>> shared;
  const std::vector<Pair>& pairs = *shared;
  tindra::Rdd<Pair> rdd;
};

void runOnIntegers(const Suite& suite);
void runOnStrings(const Suite& suite);
void runOnStructs(const Suite& suite);

}  // namespace bench
