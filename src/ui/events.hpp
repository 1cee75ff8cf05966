#pragma once

// What happened in an application, in the terms of Spark's event log. A running context and a replayed log
// give the same events, so both are shown alike.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace tindra::ui {

/// The version of Spark whose log format and routes these are.
inline constexpr const char* kSparkVersion = "4.1.2";
/// The version of what Tindra adds to that format. See docs/formats.md.
inline constexpr std::int64_t kLogFormat = 1;
inline constexpr const char* kInProgressSuffix = ".inprogress";

using Id = std::int64_t;
/// A duration, or a time since the epoch. Tasks are often shorter than Spark's milliseconds.
using Micros = std::int64_t;
inline constexpr Micros kMillisecond = 1000;

inline Micros microsOf(std::chrono::system_clock::time_point time) {
  return std::chrono::duration_cast<std::chrono::microseconds>(time.time_since_epoch()).count();
}

inline Micros currentTime() {
  return microsOf(std::chrono::system_clock::now());
}

enum class Status : std::uint8_t { pending, running, succeeded, failed, cancelled, skipped };

struct Level {
  bool usesDisk = false;
  bool usesMemory = false;
  bool isDeserialized = false;
  [[nodiscard]] bool isStored() const { return usesDisk || usesMemory; }
};

struct RddPlan {
  Id id = 0;
  std::string name;
  std::string operation;
  std::string callSite;
  std::vector<Id> parents;
  Level level;
  std::int64_t partitions = 0;
};

struct StagePlan {
  Id id = 0;
  std::string name;
  std::int64_t numTasks = 0;
  std::vector<Id> parents;
  std::vector<RddPlan> rdds;  ///< By id.
};
using StagePlanPtr = std::shared_ptr<const StagePlan>;

/// What a task did, or several together.
struct Counters {
  Micros runTime = 0;
  std::int64_t cpuNanos = 0;
  std::int64_t inputBytes = 0;
  std::int64_t inputRecords = 0;
  std::int64_t outputBytes = 0;
  std::int64_t outputRecords = 0;
  std::int64_t shuffleReadBytes = 0;
  std::int64_t shuffleWriteBytes = 0;
  std::int64_t spilledBytes = 0;

  /// Saturates, since a damaged log may hold any numbers.
  void add(const Counters& other) {
    for (const auto field :
         {&Counters::runTime, &Counters::cpuNanos, &Counters::inputBytes, &Counters::inputRecords,
          &Counters::outputBytes, &Counters::outputRecords, &Counters::shuffleReadBytes,
          &Counters::shuffleWriteBytes, &Counters::spilledBytes})
      this->*field = std::min(this->*field + other.*field, std::int64_t{1} << 60U);
  }
};

struct TaskRun {
  Id id = 0;
  std::int64_t index = 0;
  std::int64_t attempt = 0;
  std::int64_t partition = 0;
  std::int64_t thread = 0;
  Micros start = 0;
  Micros end = 0;
  Status status = Status::running;
  Counters counters = {};
  std::string error = {};

  [[nodiscard]] Micros duration() const { return std::max<Micros>(0, end - start); }
};

struct StageKey {
  Id id = 0;
  std::int64_t attempt = 0;
  auto operator<=>(const StageKey&) const = default;
};

struct Setting {
  std::string key;
  std::string value;
  std::string origin = {};
};

struct NamedValue {
  std::string name;
  std::string value;
};

struct LogStart {
  std::string tindraVersion;
};

struct ApplicationStart {
  std::string id;
  std::string name;
  std::string user;
  Micros time = 0;
};

struct ExecutorAdded {
  std::int64_t threads = 0;
  Micros time = 0;
};

struct BlockManagerAdded {
  std::int64_t memoryBytes = 0;
  Micros time = 0;
};

struct EnvironmentUpdate {
  std::vector<Setting> settings;
  std::vector<NamedValue> system;
};

struct JobStart {
  Id id = 0;
  Micros time = 0;
  std::vector<StagePlanPtr> stages;
  std::string description = {};
  std::string group = {};
};

/// A stage is submitted if its status is `running`, and else completed.
struct StageUpdate {
  StagePlanPtr plan;
  std::int64_t attempt = 0;
  std::int64_t numTasks = 0;
  Micros start = 0;
  Micros end = 0;
  Status status = Status::running;
  std::string error = {};
  std::vector<NamedValue> accumulators = {};
};

/// A task starts if its status is `running`, and else ends.
struct TaskUpdate {
  StageKey stage;
  bool writesShuffle = false;
  TaskRun task;
};

struct JobEnd {
  Id id = 0;
  Micros time = 0;
  Status status = Status::succeeded;
  std::string error = {};
};

struct BlockUpdate {
  Id rdd = 0;
  std::int64_t partition = 0;
  bool isStored = false;
  std::int64_t memoryBytes = 0;
  std::int64_t diskBytes = 0;
};

struct MemorySample {
  Micros time = 0;
  std::int64_t working = 0;
  std::int64_t shuffle = 0;
  std::int64_t storage = 0;
  [[nodiscard]] std::int64_t total() const { return working + shuffle + storage; }
};

struct ApplicationEnd {
  Micros time = 0;
};

using Event =
    std::variant<LogStart, ApplicationStart, ExecutorAdded, BlockManagerAdded, EnvironmentUpdate, JobStart,
                 StageUpdate, TaskUpdate, JobEnd, BlockUpdate, MemorySample, ApplicationEnd>;

}  // namespace tindra::ui
