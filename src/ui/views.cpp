#include "ui/views.hpp"

#include <fmt/core.h>

#include <array>
#include <ranges>

#include "ui/text.hpp"

namespace tindra::ui {
namespace {

void writeCounters(JsonWriter& json, const Counters& counters) {
  json.field("executorRunTime", counters.runTime / kMillisecond).field("runMicros", counters.runTime);
  json.field("executorCpuTime", counters.cpuNanos);
  json.field("inputBytes", counters.inputBytes).field("inputRecords", counters.inputRecords);
  json.field("outputBytes", counters.outputBytes).field("outputRecords", counters.outputRecords);
  json.field("shuffleReadBytes", counters.shuffleReadBytes)
      .field("shuffleWriteBytes", counters.shuffleWriteBytes);
  json.field("memoryBytesSpilled", 0).field("diskBytesSpilled", counters.spilledBytes);
}

void writePeriod(JsonWriter& json, Status status, Micros start, Micros end, Micros now) {
  if (status == Status::pending || status == Status::skipped) return;
  json.field("submissionTime", dateText(start)).field("startMicros", start);
  if (status != Status::running) json.field("completionTime", dateText(end));
  json.field("durationMicros", std::max<Micros>(0, (status == Status::running ? now : end) - start));
  json.field("cancelled", status == Status::cancelled);
}

void writeTaskCounts(JsonWriter& json, const Tally& tasks) {
  json.field("numActiveTasks", tasks.active).field("numFailedTasks", tasks.failed);
  json.field("numKilledTasks", tasks.cancelled);
}

std::string levelText(Level level) {
  return fmt::format("{}{}{} 1x Replicated", level.usesDisk ? "Disk " : "", level.usesMemory ? "Memory " : "",
                     level.isDeserialized ? "Deserialized" : "Serialized");
}

void writeRddsOf(JsonWriter& json, const StagePlan& plan) {
  json.beginArray("rdds");
  for (const RddPlan& rdd : plan.rdds) {
    json.beginObject().field("id", rdd.id).field("name", rdd.name).field("operation", rdd.operation);
    json.field("callSite", rdd.callSite)
        .list("parentIds", rdd.parents)
        .field("numPartitions", rdd.partitions);
    json.field("cached", rdd.level.isStored()).endObject();
  }
  json.endArray();
}

}  // namespace

Micros nowOf(const Summary& summary) {
  return summary.isAlive ? currentTime() : summary.lastUpdate;
}

const char* jobStatusText(Status status) {
  return std::array{
      "UNKNOWN", "RUNNING", "SUCCEEDED", "FAILED", "FAILED", "UNKNOWN"}[static_cast<std::size_t>(status)];
}

const char* stageStatusText(Status status) {
  return std::array{
      "PENDING", "ACTIVE", "COMPLETE", "FAILED", "FAILED", "SKIPPED"}[static_cast<std::size_t>(status)];
}

const char* taskStatusText(Status status) {
  return std::array{
      "UNKNOWN", "RUNNING", "SUCCESS", "FAILED", "KILLED", "UNKNOWN"}[static_cast<std::size_t>(status)];
}

void writeApplication(JsonWriter& json, const Summary& summary) {
  const ApplicationStart& start = summary.start;
  json.beginObject().field("id", start.id).field("name", start.name).beginArray("attempts").beginObject();
  json.field("startTime", dateText(start.time)).field("startTimeEpoch", start.time / kMillisecond);
  json.field("endTime", summary.end ? dateText(*summary.end) : "1969-12-31T23:59:59.999GMT");
  json.field("endTimeEpoch", summary.end ? *summary.end / kMillisecond : -1);
  json.field("lastUpdated", dateText(summary.lastUpdate))
      .field("lastUpdatedEpoch", summary.lastUpdate / kMillisecond);
  json.field("duration", std::max<Micros>(0, nowOf(summary) / kMillisecond - start.time / kMillisecond));
  json.field("sparkUser", start.user).field("completed", summary.end.has_value());
  json.field("appSparkVersion", kSparkVersion).endObject().endArray();
  json.field("state", summary.end          ? "finished"
                      : summary.isAlive    ? "running"
                      : summary.hasCrashed ? "crashed"
                                           : "damaged");
  json.field("damage", summary.damage).field("tindraVersion", summary.tindraVersion).endObject();
}

void writeJob(JsonWriter& json, const JobRecord& job, Micros now) {
  json.beginObject()
      .field("jobId", job.id)
      .field("name", job.name)
      .field("status", jobStatusText(job.status));
  if (!job.description.empty()) json.field("description", job.description);
  if (!job.group.empty()) json.field("jobGroup", job.group);
  if (job.status == Status::failed) json.field("failureReason", job.error);
  writePeriod(json, job.status, job.start, job.end, now);
  json.list("stageIds", job.stageIds).field("numTasks", job.numTasks);
  json.field("numCompletedTasks", job.tasks.completed).field("numSkippedTasks", job.tasks.skipped);
  writeTaskCounts(json, job.tasks);
  json.field("numActiveStages", job.stages.active).field("numCompletedStages", job.stages.completed);
  json.field("numSkippedStages", job.stages.skipped)
      .field("numFailedStages", job.stages.failed + job.stages.cancelled);
  writeCounters(json, job.counters);
  json.endObject();
}

void writeStage(JsonWriter& json, const StageRecord& stage, Micros now, StageDetail detail) {
  const StagePlan& plan = *stage.plan;
  json.beginObject().field("stageId", plan.id).field("attemptId", stage.attempt).field("name", plan.name);
  json.field("status", stageStatusText(stage.status)).list("parentIds", plan.parents);
  if (stage.job) json.field("jobId", *stage.job);
  if (stage.status == Status::failed) json.field("failureReason", stage.error);
  writePeriod(json, stage.status, stage.start, stage.end, now);
  json.field("numTasks", stage.numTasks).field("numCompleteTasks", stage.tasks.completed);
  json.field("numRetainedTasks", stage.endedTasks.size() + stage.runningTasks.size());
  writeTaskCounts(json, stage.tasks);
  writeCounters(json, stage.counters);
  json.beginArray("rddIds");
  for (const RddPlan& rdd : std::views::reverse(plan.rdds)) json.value(rdd.id);
  json.endArray().beginArray("accumulatorUpdates");
  for (std::size_t id = 0; const auto& [name, value] : stage.accumulators)
    json.beginObject().field("id", id++).field("name", name).field("value", value).endObject();
  json.endArray();
  if (detail.rdds) writeRddsOf(json, plan);
  if (detail.tasks) writeTasksById(json.key("tasks"), stage, now);
  json.endObject();
}

void writeExecutors(JsonWriter& json, const StatusStore& store) {
  std::size_t blocks = 0;
  std::int64_t memoryBytes = 0;
  std::int64_t diskBytes = 0;
  for (const auto& [id, rdd] : store.cachedRdds) {
    blocks += rdd.blocks.size();
    memoryBytes += rdd.memoryBytes;
    diskBytes += rdd.diskBytes;
  }
  const Tally& tasks = store.allTasks;
  const Counters& counters = store.allCounters;
  json.beginArray()
      .beginObject()
      .field("id", "driver")
      .field("hostPort", "localhost")
      .field("isActive", true);
  json.field("totalCores", store.threads).field("maxTasks", store.threads).field("activeTasks", tasks.active);
  json.field("completedTasks", tasks.completed).field("failedTasks", tasks.failed);
  json.field("totalTasks", tasks.active + tasks.completed + tasks.failed + tasks.cancelled);
  json.field("totalDuration", counters.runTime / kMillisecond).field("totalInputBytes", counters.inputBytes);
  json.field("totalShuffleRead", counters.shuffleReadBytes)
      .field("totalShuffleWrite", counters.shuffleWriteBytes);
  json.field("rddBlocks", blocks).field("memoryUsed", memoryBytes).field("diskUsed", diskBytes);
  json.field("maxMemory", store.memoryBudget).endObject().endArray();
}

void writeCachedRdd(JsonWriter& json, const CachedRdd& rdd, std::size_t mostBlocks) {
  json.beginObject()
      .field("id", rdd.plan.id)
      .field("name", rdd.plan.name)
      .field("callSite", rdd.plan.callSite);
  json.field("numPartitions", rdd.plan.partitions).field("numCachedPartitions", rdd.blocks.size());
  json.field("storageLevel", levelText(rdd.plan.level)).field("peakBytes", rdd.peakBytes);
  json.field("memoryUsed", rdd.memoryBytes).field("diskUsed", rdd.diskBytes).beginArray("partitions");
  for (const auto& [partition, block] : rdd.blocks) {
    if (mostBlocks-- == 0) break;
    json.beginObject().field("blockName", fmt::format("rdd_{}_{}", rdd.plan.id, partition));
    json.field("memoryUsed", block.memoryBytes).field("diskUsed", block.diskBytes).endObject();
  }
  json.endArray().endObject();
}

void writeEnvironment(JsonWriter& json, const StatusStore& store) {
  json.beginObject().beginObject("runtime").field("tindraVersion", store.summary.tindraVersion).endObject();
  json.beginArray("sparkProperties");
  for (const Setting& setting : store.environment.settings)
    json.beginArray().value(setting.key).value(setting.value).endArray();
  json.endArray().beginObject("origins");
  for (const Setting& setting : store.environment.settings) json.field(setting.key, setting.origin);
  json.endObject().beginArray("systemProperties");
  for (const auto& [name, value] : store.environment.system)
    json.beginArray().value(name).value(value).endArray();
  json.endArray().endObject();
}

void writeOverview(JsonWriter& json, const StatusStore& store) {
  writeApplication(json.beginObject().key("application"), store.summary);
  const Tally& jobs = store.allJobs;
  json.field("threads", store.threads)
      .field("numActiveJobs", jobs.active)
      .field("numFailedJobs", jobs.failed);
  json.field("numJobs", jobs.active + jobs.completed + jobs.failed + jobs.cancelled);
  json.field("numRetainedJobs", store.jobs.size()).field("numRetainedStages", store.stages.size());
  json.field("numCompletedTasks", store.allTasks.completed).field("numErrors", store.errors.size());
  writeTaskCounts(json, store.allTasks);
  writeCounters(json, store.allCounters);
  json.beginArray("advice");
  for (const Advice& advice : store.advisor.advice()) {
    json.beginObject()
        .field("kind", advice.kind)
        .field("title", advice.title)
        .field("finding", advice.finding);
    json.field("remedy", advice.remedy).field("count", advice.count);
    if (advice.job) json.field("jobId", *advice.job);
    json.field("stageId", advice.stage.id).field("attemptId", advice.stage.attempt).endObject();
  }
  json.endArray().endObject();
}

void writeMemory(JsonWriter& json, const StatusStore& store) {
  json.beginObject().field("budget", store.memoryBudget).field("startMicros", store.summary.start.time);
  json.field("endMicros", nowOf(store.summary)).beginArray("samples");
  for (const MemorySample& sample : store.memory) {
    json.beginObject().field("micros", sample.time).field("working", sample.working);
    json.field("shuffle", sample.shuffle).field("storage", sample.storage).endObject();
  }
  json.endArray().endObject();
}

void writeAccumulators(JsonWriter& json, const StatusStore& store) {
  json.beginArray();
  for (const auto& [name, accumulator] : store.accumulators)
    json.beginObject()
        .field("name", name)
        .field("value", accumulator.value)
        .field("stageId", accumulator.stage)
        .endObject();
  json.endArray();
}

void writeErrors(JsonWriter& json, const StatusStore& store) {
  json.beginArray();
  for (const ErrorRecord& error : std::views::reverse(store.errors)) {
    json.beginObject().field("stageId", error.stage.id).field("attemptId", error.stage.attempt);
    json.field("stageName", error.stageName).field("message", error.message).field("count", error.count);
    json.field("partitionId", error.partition).field("micros", error.time).endObject();
  }
  json.endArray();
}

}  // namespace tindra::ui
