#pragma once

// The state of an application, as its events have left it.

#include <deque>
#include <map>
#include <optional>

#include "ui/events.hpp"

namespace tindra::ui {

/// How many tasks or stages are in each state.
struct Tally {
  std::int64_t active = 0;
  std::int64_t completed = 0;
  std::int64_t failed = 0;
  std::int64_t cancelled = 0;
  std::int64_t skipped = 0;

  void add(Status status, std::int64_t count = 1) {
    if (status == Status::running) active += count;
    if (status == Status::succeeded) completed += count;
    if (status == Status::failed) failed += count;
    if (status == Status::cancelled) cancelled += count;
    if (status == Status::skipped) skipped += count;
  }
};

struct JobRecord {
  Id id = 0;
  std::string name;
  std::string description;
  std::string group;
  std::vector<Id> stageIds;
  std::int64_t numTasks = 0;
  Micros start = 0;
  Micros end = 0;
  Status status = Status::running;
  std::string error;
  Tally tasks;
  Tally stages;
  Counters counters;
};

/// One attempt at a stage.
struct StageRecord : StageUpdate {
  std::optional<Id> job;
  Tally tasks;
  Counters counters;
  std::map<Id, TaskRun> runningTasks;
  std::deque<TaskRun> endedTasks;  ///< The latest ones.
};

struct CachedRdd {
  RddPlan plan;
  std::map<std::int64_t, BlockUpdate> blocks;  ///< By partition.
  std::int64_t memoryBytes = 0;
  std::int64_t diskBytes = 0;
  std::int64_t peakBytes = 0;
};

struct AccumulatorRecord {
  std::string value;
  Id stage = 0;  ///< After which it had this value.
};

/// Failed tasks with the same message in one stage.
struct ErrorRecord {
  StageKey stage;
  std::string stageName;
  std::string message;
  std::int64_t partition = 0;  ///< Of the first.
  Micros time = 0;
  std::int64_t count = 0;
};

}  // namespace tindra::ui
