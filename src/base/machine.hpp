#pragma once

#include <cstddef>
#include <string>

namespace tindra::detail {

/// What this process may use: the machine's resources, less what CPU affinity and control groups (v1 or v2,
/// at any level above the process) withhold.
struct MachineLimits {
  std::size_t processors;
  std::size_t memoryBytes;
};

/// `root` is put before the paths under /proc and /sys, so that tests can supply their own.
MachineLimits machineLimits(const std::string& root = "");

}  // namespace tindra::detail
