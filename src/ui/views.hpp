#pragma once

// A store as JSON, under the names that Spark's routes use, with Tindra's own fields beside them.

#include <functional>
#include <span>

#include "ui/json_writer.hpp"
#include "ui/status_store.hpp"

namespace tindra::ui {

/// The present, or for an application that has ended or died, its last moment.
Micros nowOf(const Summary& summary);

/// Spark's words, which differ between the three.
const char* jobStatusText(Status status);
const char* stageStatusText(Status status);
const char* taskStatusText(Status status);

void writeApplication(JsonWriter& json, const Summary& summary);
void writeJob(JsonWriter& json, const JobRecord& job, Micros now);
void writeExecutors(JsonWriter& json, const StatusStore& store);
void writeCachedRdd(JsonWriter& json, const CachedRdd& rdd, std::size_t mostBlocks);
void writeEnvironment(JsonWriter& json, const StatusStore& store);
void writeOverview(JsonWriter& json, const StatusStore& store);
void writeMemory(JsonWriter& json, const StatusStore& store);
void writeAccumulators(JsonWriter& json, const StatusStore& store);
void writeErrors(JsonWriter& json, const StatusStore& store);

struct StageDetail {
  bool tasks = false;
  bool rdds = false;
};
void writeStage(JsonWriter& json, const StageRecord& stage, Micros now, StageDetail detail = {});

void writeTasksById(JsonWriter& json, const StageRecord& stage, Micros now);

struct TaskQuery {
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string sortBy;
  std::function<bool(Status)> isWanted;
};
/// @throws HttpError for an unknown order.
void writeTaskList(JsonWriter& json, const StageRecord& stage, Micros now, const TaskQuery& query);
/// @throws HttpError if no task has succeeded.
void writeTaskSummary(JsonWriter& json, const StageRecord& stage, std::span<const double> quantiles);

/// When each thread ran tasks of `stages`. Tasks too short to draw are merged, which bounds the size.
void writeTimeline(JsonWriter& json, std::span<const StageRecord* const> stages, Micros now);

}  // namespace tindra::ui
