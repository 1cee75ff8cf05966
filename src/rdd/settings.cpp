#include "rdd/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "base/conf_keys.hpp"
#include "base/text.hpp"

namespace tindra::detail {
namespace {

constexpr std::size_t kMebibyte = std::size_t{1} << 20U;
constexpr std::size_t kMostThreads = 4096;
constexpr std::size_t kMostAttempts = 1000;

/// The budget allows one thread for each part of this size. It is also the smallest budget.
constexpr std::size_t kMemoryPerThread = 64 * kMebibyte;

/// What one task may need for its tables and buffers. Stored data never takes this, since the data that tasks
/// are reading or writing cannot make way.
constexpr std::size_t kWorkingMemoryPerThread = 48 * kMebibyte;

/// The rest of the machine's memory is for the host program and the page cache.
constexpr double kShareOfMachine = 0.6;

std::size_t countOf(const Conf& conf, std::string_view key, std::size_t fallback) {
  return static_cast<std::size_t>(conf.getInt(key, static_cast<std::int64_t>(fallback)));
}

std::size_t shareOf(std::size_t whole, const Conf& conf, std::string_view key) {
  return static_cast<std::size_t>(conf.getDouble(key) * static_cast<double>(whole));
}

struct Master {
  std::size_t threads;
  std::optional<std::size_t> attempts = {};
};

std::optional<Master> parseMaster(std::string_view master, std::size_t processors) {
  constexpr std::string_view kOpening = "local[";
  if (master == "local") return Master{1};
  if (!master.starts_with(kOpening) || !master.ends_with(']')) return std::nullopt;
  master = master.substr(kOpening.size(), master.size() - kOpening.size() - 1);
  const std::string_view count = master.substr(0, master.find(','));
  const auto threads =
      count == "*" ? std::min(processors, kMostThreads) : parseNumber<std::size_t>(count).value_or(0);
  if (threads < 1 || threads > kMostThreads) return std::nullopt;
  if (count.size() == master.size()) return Master{threads};
  master.remove_prefix(std::min(master.find_first_not_of(' ', count.size() + 1), master.size()));
  const std::size_t attempts = parseNumber<std::size_t>(master).value_or(0);
  if (attempts < 1 || attempts > kMostAttempts) return std::nullopt;
  return Master{threads, attempts};
}

std::size_t budgetOf(const Conf& conf, const MachineLimits& machine) {
  const std::string_view key =
      conf.contains("spark.executor.memory") ? "spark.executor.memory" : "spark.driver.memory";
  const auto usual = static_cast<std::size_t>(kShareOfMachine * static_cast<double>(machine.memoryBytes));
  return conf.contains(key) ? conf.getSizeAsMb(key) * kMebibyte : std::max(usual, kMemoryPerThread);
}

MemoryLimits memoryLimits(const Conf& conf, std::size_t budget, std::size_t threads) {
  MemoryLimits limits{budget};
  limits.data =
      std::min(shareOf(budget, conf, "spark.memory.fraction"), budget - threads * kWorkingMemoryPerThread);
  limits.protectedStorage = shareOf(limits.data, conf, "spark.memory.storageFraction");
  limits.storage = std::min(limits.data, shareOf(limits.total, conf, "spark.storage.memoryFraction"));
  limits.shuffle = std::min(limits.data, shareOf(limits.total, conf, "spark.shuffle.memoryFraction"));
  limits.leastRun = budget / (16 * std::max<std::size_t>(2, threads));
  limits.mostRun = conf.getSizeAsBytes("tindra.shuffle.maxRunSize", limits.total);
  limits.largestPiece = std::max(kWorkingMemoryPerThread, (limits.total - limits.data) / threads) / 3;
  return limits;
}

std::vector<std::string> localDirsOf(const Conf& conf) {
  std::error_code error;
  const std::filesystem::path temporary = std::filesystem::temp_directory_path(error);
  const std::string list = conf.get("spark.local.dir", error ? "/tmp" : temporary.string());
  std::vector<std::string> directories;
  for (const auto part : std::views::split(list, ',')) {
    const std::string_view directory = trimmed({part.begin(), part.end()});
    // Made absolute now, since the host may change directory.
    if (!directory.empty()) directories.push_back(std::filesystem::absolute(directory, error));
  }
  if (directories.empty()) rejectSetting(conf, "spark.local.dir", "one or more folders");
  return directories;
}

}  // namespace

Settings::Settings(const Conf& userConf, const MachineLimits& machine) {
  const Conf conf = checkedWithDefaults(userConf);
  master = trimmed(conf.get("spark.master"));
  appName = conf.get("spark.app.name");
  localDirs = localDirsOf(conf);
  const std::optional<Master> parsed =
      parseMaster(master, countOf(conf, "spark.executor.cores", machine.processors));
  if (!parsed) {
    rejectSetting(
        conf, "spark.master",
        fmt::format("local, local[N], local[*] or local[N,F], with 1 to {} threads and 1 to {} attempts",
                    kMostThreads, kMostAttempts));
  }
  mostAttempts = parsed->attempts.value_or(static_cast<std::size_t>(conf.getInt("spark.task.maxFailures")));
  isParallelismSet = conf.contains("spark.default.parallelism");
  parallelism = countOf(conf, "spark.default.parallelism", parsed->threads);
  // Each running task has its working memory for certain. Results do not depend on the number of threads.
  const std::size_t budget = budgetOf(conf, machine);
  threads = std::min(parsed->threads, budget / kMemoryPerThread);
  memory = memoryLimits(conf, budget, threads);

  batchSize = static_cast<std::size_t>(conf.getInt("tindra.batchSize"));
  mostBucketBytes = conf.getSizeAsBytes("tindra.shuffle.maxBucketSize");
}

}  // namespace tindra::detail
