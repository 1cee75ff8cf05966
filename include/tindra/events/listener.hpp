#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tindra/base/call_site.hpp"

namespace tindra {

/// A set of tasks that run the same chain of narrow operators, each on its own partition.
struct StageInfo {
  std::size_t id = 0;
  CallSite callSite;
  std::size_t numTasks = 0;
  bool writesShuffle = false;
  std::vector<std::size_t> parentIds;
  std::vector<std::size_t> rddIds;
};

/// See `Context::setLocalProperty`.
using Properties = std::map<std::string, std::string, std::less<>>;

struct JobInfo {
  std::size_t id = 0;
  CallSite callSite;
  /// Every stage of the lineage, parents first. Those whose output exists are listed, but do not run.
  std::vector<StageInfo> stages;
  Properties properties;
};

struct TaskInfo {
  std::size_t stageId = 0;
  std::size_t partitionId = 0;
  std::size_t attemptNumber = 0;
  std::size_t taskAttemptId = 0;
};

struct TaskMetrics {
  std::chrono::nanoseconds runTime{0};
  std::uint64_t inputBytes = 0;
  std::uint64_t shuffleBytesRead = 0;
  std::uint64_t shuffleBytesWritten = 0;
  std::uint64_t spilledBytes = 0;  ///< Written to `spark.local.dir`, after compression.
};

/// How a task, stage or job ended.
struct Outcome {
  enum class State { succeeded, failed, cancelled };
  State state = State::succeeded;
  std::string error;  ///< Empty unless it failed.
};

/// Is told what a context does. See `Context::addListener`.
///
/// Calls come one at a time, from the threads that do the work, and all of a job's come before its action
/// returns. So a listener should be quick, and must not run actions. What it throws is logged and dropped.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void onJobStart(const JobInfo& /*job*/) {}
  virtual void onStageStart(const StageInfo& /*stage*/) {}
  virtual void onTaskStart(const TaskInfo& /*task*/) {}
  virtual void onTaskEnd(const TaskInfo& /*task*/, const TaskMetrics& /*metrics*/,
                         const Outcome& /*outcome*/) {}
  virtual void onStageEnd(const StageInfo& /*stage*/, const Outcome& /*outcome*/) {}
  virtual void onStageSkipped(const StageInfo& /*stage*/) {}
  virtual void onJobEnd(const JobInfo& /*job*/, const Outcome& /*outcome*/) {}
};

}  // namespace tindra
