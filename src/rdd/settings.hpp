#pragma once

#include <string>
#include <vector>

#include "base/machine.hpp"
#include "memory/memory_budget.hpp"
#include "tindra/base/conf.hpp"

namespace tindra::detail {

/// A `Conf`, checked and with its defaults filled in. docs/configuration.md describes the keys.
struct Settings {
  /// @throws InvalidArgument that names the key, the value and its origin.
  Settings(const Conf& userConf, const MachineLimits& machine);

  std::string master;
  std::string appName;
  std::size_t threads = 1;
  std::size_t mostAttempts = 1;
  std::size_t parallelism = 1;
  bool isParallelismSet = false;
  MemoryLimits memory{0};
  std::vector<std::string> localDirs;
  std::size_t batchSize = 0;
  std::size_t mostBucketBytes = 0;
};

}  // namespace tindra::detail
