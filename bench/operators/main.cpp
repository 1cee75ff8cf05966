// operator-bench [ROWS...] [WORD...]: times each operator beside the plain single-threaded code that a C++
// programmer would write, by default on 1,000 and on 10 million rows. Words choose among the operators, the
// elements (integer, string, struct) and the keys (uniform, skewed, sorted).

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "suite.hpp"

namespace bench {
namespace {

constexpr std::array kDistributions{"uniform", "skewed", "sorted"};
constexpr std::array kElements{"integer", "string", "struct"};

/// Takes the words that are among `names` out of `words`, and gives the positions that they choose: all if
/// none.
std::vector<std::size_t> choose(std::span<const char* const> names, std::vector<std::string>& words) {
  std::vector<std::size_t> chosen;
  const bool any = std::ranges::find_first_of(words, names) != words.end();
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (std::erase(words, names[i]) > 0 || !any) chosen.push_back(i);
  }
  return chosen;
}

/// The best of as many runs as fit a short time.
Timing timingOf(Suite::Run run) {
  constexpr double kTime = 0.05;
  constexpr double kTimeOfSingleRun = 0.5;
  std::int64_t checksum = 0;
  const auto once = [&] { checksum = run(); };
  double best = bestOf(1, once);
  if (best < kTimeOfSingleRun)
    best = std::min(best, bestOf(static_cast<int>(std::clamp(kTime / best, 1.0, 20.0)), once));
  return {best, checksum};
}

}  // namespace

Timing Plain::timing() const {
  if (!timing_) timing_ = timingOf(run_);
  return *timing_;
}

Suite::Suite(std::string_view element, Distribution keys, std::int64_t size, std::vector<std::string> wanted)
    : distribution(keys),
      rows(size),
      folder(std::filesystem::temp_directory_path() / fmt::format("operator-bench-{}", ::getpid())),
      element_(element),
      wanted_(std::move(wanted)) {
  if (!std::filesystem::create_directory(folder))
    throw std::runtime_error(fmt::format("'{}' exists already", folder));
}

Suite::~Suite() {
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
}

std::int64_t Suite::possibleKeyNumber(std::int64_t index) const {
  return distribution == Distribution::sorted ? index * (std::int64_t{UINT32_MAX} / rows * 10) : mix(index);
}

std::int64_t Suite::keyNumber(std::int64_t row) const {
  const std::int64_t keys = rows / 10;
  if (distribution == Distribution::sorted) return possibleKeyNumber(row / 10);
  if (distribution == Distribution::uniform) return possibleKeyNumber(mix(row) % keys);
  // Zipf's law.
  return possibleKeyNumber(static_cast<std::int64_t>(
      std::pow(static_cast<double>(keys), static_cast<double>(mix(row)) * 0x1p-32)));
}

bool Suite::wants(std::string_view name) const {
  return wanted_.empty() || std::ranges::find(wanted_, name) != wanted_.end();
}

void Suite::compare(std::string_view name, Run onTindra, const Plain& plain) const {
  time(name, onTindra, plain, 0);
}

void Suite::time(std::string_view name, Run onTindra, const Plain& plain, double tolerance) const {
  if (!wants(name)) return;
  const auto [ourTime, ours] = timingOf(onTindra);
  const auto [theirTime, theirs] = plain.timing();
  const double allowed =
      tolerance * static_cast<double>(theirs) * (1 + 100 / std::sqrt(static_cast<double>(rows)));
  if (static_cast<double>(std::abs(ours - theirs)) > allowed)
    throw std::runtime_error(
        fmt::format("{} on {} gives {}, and the plain code {}", name, element_, ours, theirs));
  fmt::print("| {} | {} | {} | {} | {:.3f} | {:.3f} | {:.2f} |\n", name, element_,
             kDistributions.at(static_cast<std::size_t>(distribution)), rows, 1e3 * ourTime, 1e3 * theirTime,
             theirTime / ourTime);
  std::fflush(stdout);
}

}  // namespace bench

int main(int argc, char** argv) try {
  using namespace bench;
  std::vector<std::string> words;
  std::vector<std::int64_t> sizes;
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
    if (word.find_first_not_of("0123456789") == std::string::npos)
      sizes.push_back(std::max<std::int64_t>(100, std::stoll(word)));
    else
      words.push_back(word);
  }
  if (sizes.empty()) sizes = {1000, 10'000'000};
  const auto elements = choose(kElements, words);
  const auto distributions = choose(kDistributions, words);

  fmt::print(
      "| Operator | Element | Keys | Rows | Tindra (ms) | Plain (ms) | Ratio "
      "|\n|---|---|---|---|---|---|---|\n");
  for (const std::int64_t rows : sizes) {
    for (const std::size_t element : elements) {
      for (const std::size_t distribution : distributions) {
        std::array{runOnIntegers, runOnStrings, runOnStructs}.at(element)(
            Suite{kElements.at(element), static_cast<Distribution>(distribution), rows, words});
      }
    }
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "operator-bench: {}\n", error.what());
  return 1;
}
