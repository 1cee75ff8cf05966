#pragma once

#include <cstdint>

namespace tindra {

/// What a context has done since it was made. See `Context::metrics`.
struct Metrics {
  std::uint64_t jobsRun = 0;
  std::uint64_t stagesRun = 0;
  std::uint64_t stagesSkipped =
      0;                          ///< Stages that a job did not need, as their output existed or was cached.
  std::uint64_t shufflesRun = 0;  ///< Those of `stagesRun` that wrote a shuffle.
  std::uint64_t tasksRun = 0;
  std::uint64_t tasksFailed = 0;
  std::uint64_t inputBytes = 0;
  std::uint64_t shuffleBytesWritten = 0;
  std::uint64_t shuffleBytesRead = 0;
  std::uint64_t spilledBytes = 0;  ///< Written to `spark.local.dir`, after compression.
};

}  // namespace tindra
