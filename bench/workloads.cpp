// tindra-bench DATA WORKLOAD: times one workload, written as a user would, with default settings.
// Prints a row of workload, engine, best of three in seconds, and checksum for compare.py.

#include <algorithm>
#include <fstream>
#include <map>
#include <tindra/tindra.hpp>
#include <unordered_map>

#include "../examples/dates.hpp"
#include "keys.hpp"

namespace {

using bench::mix;
using tindra::Context;
using Pair = std::pair<std::int64_t, std::int64_t>;
using Job = std::function<std::int64_t()>;

/// By engine. Making them loads the data, which is not timed.
using Jobs = std::vector<std::pair<std::string, Job>>;

constexpr std::int64_t kRows = 50'000'000;
constexpr std::int64_t kPages = 1'000'000;

template <typename MakePair>
tindra::Rdd<Pair> load(const Context& sc, std::int64_t rows, MakePair makePair) {
  auto pairs = sc.range(0, rows).map(makePair).cache();
  pairs.count();
  return pairs;
}

/// The number of keys plus the largest value.
template <typename Pairs>
std::int64_t countPlusMax(const Pairs& pairs) {
  const auto [count, most] = pairs.aggregate(
      Pair{},
      [](Pair soFar, const auto& pair) { return Pair{soFar.first + 1, std::max(soFar.second, pair.second)}; },
      [](Pair left, Pair right) {
        return Pair{left.first + right.first, std::max(left.second, right.second)};
      });
  return count + most;
}

template <typename Pairs>
std::int64_t sumOfMaxima(const Pairs& pairs) {
  return pairs.groupByKey()
      .map([](const auto& key) { return std::ranges::max(key.second); })
      .reduce(std::plus{});
}

template <typename Pairs>
std::int64_t sumOfProducts(const Pairs& facts, const Pairs& dimension) {
  return facts.join(dimension)
      .map([](const auto& row) { return row.second.first * row.second.second; })
      .reduce(std::plus{});
}

Jobs sunday(const Context& sc, const std::string& data) {
  const std::string path = data + "/dates.txt";
  const auto onTindra = [&sc, path] {
    return static_cast<std::int64_t>(
        sc.textFile(path)
            .map([](std::string_view line) { return dates::weekdayOn(line); })
            .filter([](std::chrono::weekday day) { return day == std::chrono::Sunday; })
            .count());
  };
  const auto byGetline = [path] {
    std::ifstream file{path};
    std::int64_t sundays = 0;
    for (std::string line; std::getline(file, line);)
      sundays += dates::weekdayOn(line) == std::chrono::Sunday ? 1 : 0;
    return sundays;
  };
  return {{"tindra", onTindra}, {"getline", byGetline}};
}

Jobs wordCount(const Context& sc, const std::string& data) {
  const std::string path = data + "/words.txt";
  const auto onTindra = [&sc, path] {
    return countPlusMax(sc.textFile(path)
                            .flatMap([](std::string_view line) { return tindra::split(line, ' '); })
                            .map([](std::string_view word) { return std::pair{word, std::int64_t{1}}; })
                            .reduceByKey(std::plus{}));
  };
  const auto byGetline = [path] {
    std::ifstream file{path};
    std::unordered_map<std::string, std::int64_t> counts;
    std::int64_t most = 0;
    for (std::string line; std::getline(file, line);) {
      for (const std::string_view word : tindra::split(line, ' '))
        most = std::max(most, ++counts[std::string{word}]);
    }
    return std::ssize(counts) + most;
  };
  return {{"tindra", onTindra}, {"getline", byGetline}};
}

tindra::Rdd<Pair> loadKeyed(const Context& sc, std::int64_t keys) {
  return load(sc, kRows, [keys](std::int64_t i) { return Pair{mix(i) % keys, i % 1000}; });
}

template <std::int64_t Keys>
Jobs reduce(const Context& sc, const std::string& /*data*/) {
  return {{"tindra", [pairs = loadKeyed(sc, Keys)] { return countPlusMax(pairs.reduceByKey(std::plus{})); }}};
}

Jobs group(const Context& sc, const std::string& /*data*/) {
  return {{"tindra", [pairs = loadKeyed(sc, 1'000'000)] { return sumOfMaxima(pairs); }}};
}

Jobs join(const Context& sc, const std::string& /*data*/) {
  const auto facts = load(sc, kRows, [](std::int64_t i) { return Pair{mix(mix(i) % 5'000'000), i % 1000}; });
  const auto dimension = load(sc, 5'000'000, [](std::int64_t i) { return Pair{mix(i), i % 7}; });
  return {{"tindra", [=] { return sumOfProducts(facts, dimension); }}};
}

Jobs sort(const Context& sc, const std::string& /*data*/) {
  return {{"tindra", [pairs = load(sc, kRows, [](std::int64_t i) { return Pair{mix(i), i % 1000}; })] {
             const Pair last = pairs.sortByKey().reduce([](Pair, Pair later) { return later; });
             return last.first + last.second;
           }}};
}

Jobs pageRank(const Context& sc, const std::string& /*data*/) {
  return {{"tindra",
           [edges = load(sc, 10 * kPages, [](std::int64_t i) { return Pair{i % kPages, mix(i) % kPages}; })] {
             const auto links = edges.groupByKey().cache();
             auto ranks = links.mapValues([](const auto&) { return 1.0; });
             for (int round = 0; round < 10; ++round) {
               ranks = links.join(ranks)
                           .values()
                           .flatMap([](const auto& page) {
                             return page.first |
                                    std::views::transform([share = page.second / 10](std::int64_t target) {
                                      return std::pair{target, share};
                                    });
                           })
                           .reduceByKey(std::plus{})
                           .mapValues([](double sum) { return 0.15 + 0.85 * sum; });
             }
             return static_cast<std::int64_t>(ranks.values().max() * 1e6);
           }}};
}

Jobs tinyJobs(const Context& sc, const std::string& /*data*/) {
  return {{"tindra", [&sc] {
             std::int64_t total = 0;
             for (int job = 0; job < 1000; ++job) {
               total += sc.parallelize({1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, 2)
                            .map([](int x) { return 2 * x; })
                            .reduce(std::plus{});
             }
             return total;
           }}};
}

/// 10 million pairs over a million keys, which are strings or structs.
template <typename K>
struct Keyed {
  static constexpr std::int64_t kKeys = 1'000'000;

  static auto load(const Context& sc, std::int64_t rows) {
    auto pairs = sc.range(0, rows)
                     .map([rows](std::int64_t i) {
                       return std::pair{bench::keyFor<K>(mix(rows == kKeys ? i : mix(i) % kKeys)), i % 1000};
                     })
                     .cache();
    pairs.count();
    return pairs;
  }

  static Jobs reduce(const Context& sc, const std::string& /*data*/) {
    return {
        {"tindra", [pairs = load(sc, 10 * kKeys)] { return countPlusMax(pairs.reduceByKey(std::plus{})); }}};
  }

  static Jobs group(const Context& sc, const std::string& /*data*/) {
    return {{"tindra", [pairs = load(sc, 10 * kKeys)] { return sumOfMaxima(pairs); }}};
  }

  static Jobs join(const Context& sc, const std::string& /*data*/) {
    return {{"tindra", [facts = load(sc, 10 * kKeys), dimension = load(sc, kKeys)] {
               return sumOfProducts(facts, dimension);
             }}};
  }

  static Jobs distinct(const Context& sc, const std::string& /*data*/) {
    const auto keys = load(sc, 10 * kKeys).keys().cache();
    keys.count();
    return {{"tindra", [keys] { return static_cast<std::int64_t>(keys.distinct().count()); }}};
  }

  static Jobs sort(const Context& sc, const std::string& /*data*/) {
    return {{"tindra", [pairs = load(sc, 10 * kKeys)] {
               const K last =
                   pairs.sortByKey().reduce([](auto& kept, const auto& later) { kept = later; }).first;
               if constexpr (std::same_as<K, std::string>)
                 return std::int64_t{std::stoll(last, nullptr, 16)};
               else
                 return last.number;
             }}};
  }
};

using Strings = Keyed<std::string>;
using Structs = Keyed<bench::Account>;

using Workload = std::pair<std::string_view, Jobs (*)(const Context&, const std::string&)>;
constexpr std::array kWorkloads{
    Workload{"sunday", sunday},
    Workload{"wordcount", wordCount},
    Workload{"reduce-few", reduce<1000>},
    Workload{"reduce-many", reduce<10'000'000>},
    Workload{"group", group},
    Workload{"join", join},
    Workload{"sort", sort},
    Workload{"pagerank", pageRank},
    Workload{"tiny-jobs", tinyJobs},
    Workload{"reduce-string", Strings::reduce},
    Workload{"group-string", Strings::group},
    Workload{"join-string", Strings::join},
    Workload{"distinct-string", Strings::distinct},
    Workload{"sort-string", Strings::sort},
    Workload{"reduce-struct", Structs::reduce},
    Workload{"group-struct", Structs::group},
    Workload{"join-struct", Structs::join},
    Workload{"distinct-struct", Structs::distinct},
    Workload{"sort-struct", Structs::sort},

};

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments == std::vector<std::string>{"--list"}) {
    for (const Workload& workload : kWorkloads) fmt::print("{}\n", workload.first);
    return 0;
  }
  const auto* workload =
      arguments.size() < 2 ? kWorkloads.end() : std::ranges::find(kWorkloads, arguments[1], &Workload::first);
  if (workload == kWorkloads.end())
    throw std::runtime_error("usage: tindra-bench DATA WORKLOAD [ENGINE], or tindra-bench --list");

  const Context sc;
  for (const auto& [engine, job] : workload->second(sc, arguments[0])) {
    if (arguments.size() > 2 && arguments[2] != engine) continue;
    std::int64_t checksum = 0;
    const double seconds = bench::bestOf(3, [&checksum, &run = job] { checksum = run(); });
    fmt::print("{}\t{}\t{:.5f}\t{}\n", workload->first, engine, seconds, checksum);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "tindra-bench: {}\n", error.what());
  return 1;
}
