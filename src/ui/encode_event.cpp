#include <fmt/format.h>

#include <ranges>

#include "ui/event_format.hpp"
#include "ui/json_writer.hpp"

namespace tindra::ui {
namespace {

/// Spark's time in milliseconds, and what that leaves out.
void writeTime(JsonWriter& json, std::string_view name, std::string_view restName, Micros time) {
  json.field(name, time / kMillisecond).field(restName, time % kMillisecond);
}

void writeLevel(JsonWriter& json, Level level) {
  json.beginObject("Storage Level").field("Use Disk", level.usesDisk).field("Use Memory", level.usesMemory);
  json.field("Deserialized", level.isDeserialized).field("Replication", 1).endObject();
}

void writeBlockManager(JsonWriter& json) {
  json.beginObject("Block Manager ID").field("Executor ID", "driver").field("Host", "localhost");
  json.field("Port", 1).endObject();  // Spark refuses 0.
}

void writeRdd(JsonWriter& json, const RddPlan& rdd) {
  std::string scope;
  JsonWriter{scope}
      .beginObject()
      .field("id", fmt::to_string(rdd.id))
      .field("name", rdd.operation)
      .endObject();
  json.beginObject().field("RDD ID", rdd.id).field("Name", rdd.name).field("Scope", scope);
  json.field("Callsite", rdd.callSite).list("Parent IDs", rdd.parents);
  writeLevel(json, rdd.level);
  json.field("Number of Partitions", rdd.partitions).field("Number of Cached Partitions", 0);
  json.field("Memory Size", 0).field("Disk Size", 0).endObject();
}

void writeStageFields(JsonWriter& json, const StagePlan& stage, std::int64_t attempt, std::int64_t numTasks) {
  json.field("Stage ID", stage.id).field("Stage Attempt ID", attempt).field("Stage Name", stage.name);
  json.field("Number of Tasks", numTasks).beginArray("RDD Info");
  for (const RddPlan& rdd : std::views::reverse(stage.rdds)) writeRdd(json, rdd);
  json.endArray().list("Parent IDs", stage.parents).field("Details", "");
}

void writeEndReason(JsonWriter& json, const TaskRun& task) {
  json.beginObject("Task End Reason");
  if (task.status == Status::succeeded) {
    json.field("Reason", "Success");
  } else if (task.status == Status::cancelled) {
    json.field("Reason", "TaskKilled").field("Kill Reason", "cancelled");
  } else {
    json.field("Reason", "ExceptionFailure").field("Class Name", "std::exception");
    json.field("Description", task.error).beginArray("Stack Trace").endArray();
  }
  json.endObject();
}

void writeMetrics(JsonWriter& json, const Counters& counters) {
  json.beginObject("Task Metrics").field("Executor Deserialize Time", 0);
  writeTime(json, "Executor Run Time", "Run Micros", counters.runTime);
  json.field("Executor CPU Time", counters.cpuNanos).field("Result Size", 0).field("JVM GC Time", 0);
  json.field("Result Serialization Time", 0).field("Memory Bytes Spilled", 0);
  json.field("Disk Bytes Spilled", counters.spilledBytes);
  if (counters.shuffleReadBytes > 0) {
    json.beginObject("Shuffle Read Metrics")
        .field("Remote Blocks Fetched", 0)
        .field("Local Blocks Fetched", 0);
    json.field("Fetch Wait Time", 0).field("Remote Bytes Read", 0);
    json.field("Local Bytes Read", counters.shuffleReadBytes).endObject();
  }
  if (counters.shuffleWriteBytes > 0) {
    json.beginObject("Shuffle Write Metrics").field("Shuffle Bytes Written", counters.shuffleWriteBytes);
    json.field("Shuffle Write Time", 0).endObject();
  }
  if (counters.inputBytes > 0) {
    json.beginObject("Input Metrics").field("Bytes Read", counters.inputBytes);
    json.field("Records Read", counters.inputRecords).endObject();
  }
  if (counters.outputBytes > 0) {
    json.beginObject("Output Metrics").field("Bytes Written", counters.outputBytes);
    json.field("Records Written", counters.outputRecords).endObject();
  }
  json.endObject();
}

void write(JsonWriter& json, const LogStart& event) {
  json.value("SparkListenerLogStart").field("Spark Version", kSparkVersion);
  json.field("Tindra Version", event.tindraVersion).field("Tindra Log Format", kLogFormat);
}

void write(JsonWriter& json, const ApplicationStart& event) {
  json.value("SparkListenerApplicationStart").field("App Name", event.name).field("App ID", event.id);
  json.field("User", event.user);
  writeTime(json, "Timestamp", "Micros", event.time);
}

void write(JsonWriter& json, const ExecutorAdded& event) {
  json.value("SparkListenerExecutorAdded").field("Timestamp", event.time / kMillisecond);
  json.field("Executor ID", "driver").beginObject("Executor Info").field("Host", "localhost");
  json.field("Total Cores", event.threads).beginObject("Log Urls").endObject().endObject();
}

void write(JsonWriter& json, const BlockManagerAdded& event) {
  json.value("SparkListenerBlockManagerAdded").field("Timestamp", event.time / kMillisecond);
  writeBlockManager(json);
  json.field("Maximum Memory", event.memoryBytes);
}

void write(JsonWriter& json, const EnvironmentUpdate& event) {
  json.value("SparkListenerEnvironmentUpdate").beginObject("JVM Information").endObject();
  json.beginObject("Spark Properties");
  for (const Setting& setting : event.settings) json.field(setting.key, setting.value);
  json.endObject().beginObject("Origins");
  for (const Setting& setting : event.settings) json.field(setting.key, setting.origin);
  json.endObject().beginObject("System Properties");
  for (const auto& [name, value] : event.system) json.field(name, value);
  json.endObject().beginObject("Classpath Entries").endObject();
}

void write(JsonWriter& json, const JobStart& event) {
  json.value("SparkListenerJobStart").field("Job ID", event.id);
  writeTime(json, "Submission Time", "Submission Micros", event.time);
  json.beginArray("Stage Infos");
  for (const StagePlanPtr& stage : event.stages) {
    writeStageFields(json.beginObject(), *stage, 0, stage->numTasks);
    json.endObject();
  }
  json.endArray().beginArray("Stage IDs");
  for (const StagePlanPtr& stage : event.stages) json.value(stage->id);
  json.endArray().beginObject("Properties");
  if (!event.description.empty()) json.field("spark.job.description", event.description);
  if (!event.group.empty()) json.field("spark.jobGroup.id", event.group);
  json.endObject();
}

void write(JsonWriter& json, const StageUpdate& event) {
  const bool hasEnded = event.status != Status::running;
  json.value(hasEnded ? "SparkListenerStageCompleted" : "SparkListenerStageSubmitted")
      .beginObject("Stage Info");
  writeStageFields(json, *event.plan, event.attempt, event.numTasks);
  writeTime(json, "Submission Time", "Submission Micros", event.start);
  if (hasEnded) writeTime(json, "Completion Time", "Completion Micros", event.end);
  if (event.status == Status::failed) json.field("Failure Reason", event.error);
  if (event.status == Status::cancelled) json.field("Failure Reason", "cancelled").field("Cancelled", true);
  json.beginArray("Accumulables");
  for (std::size_t id = 0; const auto& [name, value] : event.accumulators)
    json.beginObject().field("ID", id++).field("Name", name).field("Value", value).endObject();
  json.endArray().endObject();
}

void write(JsonWriter& json, const TaskUpdate& event) {
  const TaskRun& task = event.task;
  const bool hasEnded = task.status != Status::running;
  json.value(hasEnded ? "SparkListenerTaskEnd" : "SparkListenerTaskStart");
  json.field("Stage ID", event.stage.id).field("Stage Attempt ID", event.stage.attempt);
  json.beginObject("Task Info").field("Task ID", task.id).field("Index", task.index);
  json.field("Attempt", task.attempt).field("Partition ID", task.partition).field("Thread", task.thread);
  json.field("Executor ID", "driver").field("Host", "localhost").field("Locality", "PROCESS_LOCAL");
  writeTime(json, "Launch Time", "Launch Micros", task.start);
  writeTime(json, "Finish Time", "Finish Micros", task.end);
  json.field("Getting Result Time", 0).field("Failed", task.status == Status::failed);
  if (task.status == Status::cancelled) json.field("Killed", true);
  json.endObject();
  if (!hasEnded) return;
  json.field("Task Type", event.writesShuffle ? "ShuffleMapTask" : "ResultTask");
  writeEndReason(json, task);
  writeMetrics(json, task.counters);
}

void write(JsonWriter& json, const JobEnd& event) {
  json.value("SparkListenerJobEnd").field("Job ID", event.id);
  writeTime(json, "Completion Time", "Completion Micros", event.time);
  json.beginObject("Job Result")
      .field("Result", event.status == Status::succeeded ? "JobSucceeded" : "JobFailed");
  if (event.status != Status::succeeded) {
    const bool isCancelled = event.status == Status::cancelled;
    json.beginObject("Exception").field("Message", isCancelled ? "cancelled" : event.error);
    json.beginArray("Stack Trace").endArray().endObject().field("Cancelled", isCancelled);
  }
  json.endObject();
}

void write(JsonWriter& json, const BlockUpdate& event) {
  json.value("SparkListenerBlockUpdated").beginObject("Block Updated Info");
  writeBlockManager(json);
  json.field("Block ID", fmt::format("rdd_{}_{}", event.rdd, event.partition));
  const bool isInMemory = event.isStored && (event.memoryBytes > 0 || event.diskBytes == 0);
  writeLevel(json, {event.diskBytes > 0, isInMemory, isInMemory});
  json.field("Memory Size", event.memoryBytes).field("Disk Size", event.diskBytes).endObject();
}

void write(JsonWriter& json, const MemorySample& event) {
  json.value("tindra.MemorySample");
  writeTime(json, "Timestamp", "Micros", event.time);
  json.field("Working", event.working).field("Shuffle", event.shuffle).field("Storage", event.storage);
}

void write(JsonWriter& json, const ApplicationEnd& event) {
  writeTime(json.value("SparkListenerApplicationEnd"), "Timestamp", "Micros", event.time);
}

}  // namespace

void encode(const Event& event, std::string& log) {
  JsonWriter json{log};
  json.beginObject().key("Event");
  std::visit([&](const auto& specific) { write(json, specific); }, event);
  json.endObject();
  log += '\n';
}

}  // namespace tindra::ui
