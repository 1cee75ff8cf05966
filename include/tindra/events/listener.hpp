#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tindra/base/call_site.hpp"

namespace tindra {

enum class StorageLevel : std::uint8_t;

/// An RDD as it is when a job starts.
struct RddInfo {
  std::size_t id = 0;
  const char* kind = "";  ///< Spark's class for it, such as `ShuffledRDD`.
  std::string name;       ///< From `setName`, or the paths of a source.
  CallSite callSite;
  std::size_t numPartitions = 0;
  std::vector<std::size_t> parentIds;  ///< Those in other stages too.
  StorageLevel storageLevel{};
};

/// A named accumulator and its total.
struct AccumulatorInfo {
  std::string name;
  std::string value;  ///< A number, text or the size of a collection. Empty for any other type.
};

/// A set of tasks that run the same chain of narrow operators, each on its own partition.
struct StageInfo {
  std::size_t id = 0;
  CallSite callSite;
  std::size_t numTasks = 0;
  bool writesShuffle = false;
  std::vector<std::size_t> parentIds;
  std::vector<std::size_t> rddIds;
  std::vector<RddInfo> rdds = {};  ///< A detail. In the order of `rddIds`.
};

/// See `Context::setLocalProperty`.
using Properties = std::map<std::string, std::string, std::less<>>;

struct JobInfo {
  std::size_t id = 0;
  CallSite callSite;
  /// Every stage of the lineage, parents first. Those whose output exists are listed, but do not run.
  std::vector<StageInfo> stages;
  Properties properties;
  /// A detail, for `onJobEnd`: those that the job added to.
  std::vector<AccumulatorInfo> accumulators = {};
};

struct TaskInfo {
  std::size_t stageId = 0;
  std::size_t partitionId = 0;
  std::size_t attemptNumber = 0;
  std::size_t taskAttemptId = 0;
  std::size_t index = 0;                                  ///< Its place among the tasks that the stage runs.
  std::size_t thread = 0;                                 ///< Which of the context's threads runs it, from 0.
  std::chrono::system_clock::time_point launchTime = {};  ///< A detail.
};

struct TaskMetrics {
  std::chrono::nanoseconds runTime{0};
  std::uint64_t inputBytes = 0;
  std::uint64_t shuffleBytesRead = 0;
  std::uint64_t shuffleBytesWritten = 0;
  std::uint64_t spilledBytes = 0;  ///< Written to `spark.local.dir`, after compression.
  std::uint64_t inputRecords = 0;
  std::uint64_t outputBytes = 0;  ///< Saved to files, before compression.
  std::uint64_t outputRecords = 0;
  std::chrono::nanoseconds cpuTime{0};  ///< A detail.
};

/// One cached partition.
struct BlockInfo {
  std::size_t rddId = 0;
  std::size_t partitionId = 0;
  bool isStored = false;  ///< False once it has been dropped.
  std::size_t memoryBytes = 0;
  std::size_t diskBytes = 0;
  auto operator<=>(const BlockInfo&) const = default;
};

/// How the memory budget is used, in bytes.
struct MemoryInfo {
  std::size_t working = 0;  ///< Tables, buffers and results.
  std::size_t shuffle = 0;
  std::size_t storage = 0;
  bool operator==(const MemoryInfo&) const = default;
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

  /// Whether it needs what is marked as a detail. Those cost each job some microseconds, so they are left
  /// empty until a listener asks. Called once, when the listener is added.
  [[nodiscard]] virtual bool wantsDetails() const { return false; }

  virtual void onJobStart(const JobInfo& /*job*/) {}
  virtual void onStageStart(const StageInfo& /*stage*/) {}
  virtual void onTaskStart(const TaskInfo& /*task*/) {}
  virtual void onTaskEnd(const TaskInfo& /*task*/, const TaskMetrics& /*metrics*/,
                         const Outcome& /*outcome*/) {}
  virtual void onStageEnd(const StageInfo& /*stage*/, const Outcome& /*outcome*/) {}
  virtual void onStageSkipped(const StageInfo& /*stage*/) {}
  virtual void onJobEnd(const JobInfo& /*job*/, const Outcome& /*outcome*/) {}

  // Details. Changes are reported before each stage ends, and with a web UI or event log also several times a
  // second, between jobs too.
  virtual void onBlockUpdate(const BlockInfo& /*block*/) {}
  virtual void onMemoryUpdate(const MemoryInfo& /*memory*/) {}
};

}  // namespace tindra
