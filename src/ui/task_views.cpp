#include <fmt/format.h>

#include <limits>

#include "ui/http_server.hpp"
#include "ui/text.hpp"
#include "ui/views.hpp"

namespace tindra::ui {
namespace {

using Tasks = std::vector<const TaskRun*>;
using Measure = std::int64_t (*)(const TaskRun&);

/// A timeline is drawn in this many steps, or fewer if there are many threads.
constexpr std::int64_t kMostSteps = 600;
constexpr std::int64_t kMostBars = 6000;

template <auto Field>
std::int64_t counter(const TaskRun& task) {
  return task.counters.*Field;
}

Tasks tasksOf(const StageRecord& stage) {
  Tasks tasks;
  for (const TaskRun& task : stage.endedTasks) tasks.push_back(&task);
  for (const auto& [id, task] : stage.runningTasks) tasks.push_back(&task);
  return tasks;
}

Micros endOf(const TaskRun& task, Micros now) {
  return std::max(task.start, task.status == Status::running ? now : task.end);
}

/// Writes each measure of tasks by `write(name, measure)`, nested as Spark nests them.
void writeMeasures(JsonWriter& json, const std::function<void(const char*, Measure)>& write) {
  write("executorRunTime", [](const TaskRun& task) { return task.counters.runTime / kMillisecond; });
  write("executorCpuTime", counter<&Counters::cpuNanos>);
  write("diskBytesSpilled", counter<&Counters::spilledBytes>);
  json.beginObject("inputMetrics");
  write("bytesRead", counter<&Counters::inputBytes>);
  write("recordsRead", counter<&Counters::inputRecords>);
  json.endObject().beginObject("outputMetrics");
  write("bytesWritten", counter<&Counters::outputBytes>);
  write("recordsWritten", counter<&Counters::outputRecords>);
  // Spark has other names for these two in a summary than in a task.
  json.endObject().beginObject("shuffleReadMetrics");
  write("localBytesRead", counter<&Counters::shuffleReadBytes>);
  write("readBytes", counter<&Counters::shuffleReadBytes>);
  write("remoteBytesRead", [](const TaskRun&) { return std::int64_t{0}; });
  json.endObject().beginObject("shuffleWriteMetrics");
  write("bytesWritten", counter<&Counters::shuffleWriteBytes>);
  write("writeBytes", counter<&Counters::shuffleWriteBytes>);
  json.endObject();
}

void writeTask(JsonWriter& json, const TaskRun& task, Micros now) {
  const Micros end = endOf(task, now);
  json.beginObject().field("taskId", task.id).field("index", task.index).field("attempt", task.attempt);
  json.field("partitionId", task.partition).field("launchTime", dateText(task.start));
  json.field("duration", end / kMillisecond - task.start / kMillisecond);
  json.field("startMicros", task.start)
      .field("durationMicros", end - task.start)
      .field("thread", task.thread);
  json.field("executorId", "driver").field("host", "localhost").field("status", taskStatusText(task.status));
  if (task.status == Status::failed) json.field("errorMessage", task.error);
  json.beginObject("taskMetrics");
  writeMeasures(json, [&](const char* name, Measure measure) { json.field(name, measure(task)); });
  json.endObject().endObject();
}

std::function<std::int64_t(const TaskRun&)> orderNamed(std::string_view name, Micros now) {
  if (name == "id" || name == "ID") return &TaskRun::id;
  if (name == "partition") return &TaskRun::partition;
  if (name == "runtime") return [now](const TaskRun& task) { return endOf(task, now) - task.start; };
  if (name == "cpu") return counter<&Counters::cpuNanos>;
  if (name == "input") return counter<&Counters::inputBytes>;
  if (name == "output") return counter<&Counters::outputBytes>;
  if (name == "shuffleRead") return counter<&Counters::shuffleReadBytes>;
  if (name == "shuffleWrite") return counter<&Counters::shuffleWriteBytes>;
  if (name == "spill") return counter<&Counters::spilledBytes>;
  throw HttpError(400, fmt::format("unknown sortBy: {}", name));
}

/// One task, or several short ones that followed each other.
struct Bar {
  const StageRecord* stage;
  const TaskRun* first;
  Micros start;
  Micros end;
  Micros busy = end - start;
  std::int64_t tasks = 1;
  Status status = first->status;
};

void writeBars(JsonWriter& json, std::vector<Bar>& bars, Micros step) {
  std::ranges::sort(bars, {}, &Bar::start);
  json.beginArray("bars");
  for (auto next = bars.begin(); next != bars.end();) {
    Bar bar = *next++;
    for (; next != bars.end() && next->end - bar.start <= step; ++next) {
      bar.end = std::max(bar.end, next->end);
      bar.busy = std::min(bar.busy + next->busy, bar.end - bar.start);
      ++bar.tasks;
      if (next->status == Status::failed) bar.status = Status::failed;
    }
    json.beginObject().field("start", bar.start).field("end", bar.end).field("busy", bar.busy);
    json.field("tasks", bar.tasks)
        .field("stageId", bar.stage->plan->id)
        .field("partitionId", bar.first->partition);
    json.field("status", taskStatusText(bar.status)).endObject();
  }
  json.endArray();
}

}  // namespace

void writeTasksById(JsonWriter& json, const StageRecord& stage, Micros now) {
  json.beginObject();
  // The job's events wait while an answer is written, so the rest is left to `taskList`, which has pages.
  constexpr std::size_t kMostTasks = 1000;
  Tasks tasks = tasksOf(stage);
  tasks.resize(std::min(tasks.size(), kMostTasks));
  for (const TaskRun* task : tasks) writeTask(json.key(fmt::to_string(task->id)), *task, now);
  json.endObject();
}

void writeTaskList(JsonWriter& json, const StageRecord& stage, Micros now, const TaskQuery& query) {
  const bool isDescending = query.sortBy.starts_with('-');
  const auto measure = orderNamed(std::string_view{query.sortBy}.substr(isDescending ? 1 : 0), now);
  std::vector<std::tuple<std::int64_t, Id, const TaskRun*>> ranked;
  for (const TaskRun* task : tasksOf(stage)) {
    if (query.isWanted(task->status))
      ranked.emplace_back(measure(*task) * (isDescending ? -1 : 1), task->id, task);
  }
  const std::size_t end = std::min(ranked.size(), query.offset + query.length);
  std::ranges::partial_sort(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(end));
  json.beginArray();
  for (std::size_t place = query.offset; place < end; ++place)
    writeTask(json, *std::get<2>(ranked[place]), now);
  json.endArray();
}

void writeTaskSummary(JsonWriter& json, const StageRecord& stage, std::span<const double> quantiles) {
  Tasks tasks = tasksOf(stage);
  std::erase_if(tasks, [](const TaskRun* task) { return task->status != Status::succeeded; });
  if (tasks.empty()) throw HttpError(404, "no task of this stage has succeeded, or none is retained");
  std::vector<std::int64_t> values(tasks.size());
  const auto write = [&](const char* name, Measure measure) {
    std::ranges::transform(tasks, values.begin(), [&](const TaskRun* task) { return measure(*task); });
    if (!std::ranges::is_sorted(values)) std::ranges::sort(values);
    json.beginArray(name);
    for (const double quantile : quantiles) {
      const auto place = static_cast<std::size_t>(quantile * static_cast<double>(values.size()));
      json.value(values[std::min(place, values.size() - 1)]);
    }
    json.endArray();
  };
  json.beginObject().list("quantiles", quantiles);
  write("duration", [](const TaskRun& task) { return task.end / kMillisecond - task.start / kMillisecond; });
  write("durationMicros", [](const TaskRun& task) { return task.duration(); });
  writeMeasures(json, write);
  json.endObject();
}

void writeTimeline(JsonWriter& json, std::span<const StageRecord* const> stages, Micros now) {
  std::map<std::int64_t, std::vector<Bar>> byThread;
  Micros start = std::numeric_limits<Micros>::max();
  Micros end = 0;
  for (const StageRecord* stage : stages) {
    for (const TaskRun* task : tasksOf(*stage)) {
      byThread[task->thread].push_back({stage, task, task->start, endOf(*task, now)});
      start = std::min(start, task->start);
      end = std::max(end, endOf(*task, now));
    }
  }
  start = std::min(start, end);
  const std::int64_t steps = std::clamp<std::int64_t>(kMostBars / (std::ssize(byThread) + 1), 1, kMostSteps);
  json.beginObject().field("start", start).field("end", end).beginArray("threads");
  for (auto& [thread, bars] : byThread) {
    json.beginObject().field("thread", thread);
    writeBars(json, bars, (end - start) / steps);
    json.endObject();
  }
  json.endArray().endObject();
}

}  // namespace tindra::ui
