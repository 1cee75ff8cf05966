#include "ui/translator.hpp"

#include <span>

#include "tindra/storage/storage_level.hpp"

namespace tindra::ui {
namespace {

/// A loop can make a stage of any length, and each of three lines of the log repeats it.
constexpr std::size_t kMostRddsOfStage = 200;
constexpr std::size_t kMostTextBytes = 4000;

std::int64_t number(std::uint64_t value) {
  return static_cast<std::int64_t>(value);
}

std::vector<Id> numbers(const std::vector<std::size_t>& values) {
  return {values.begin(), values.end()};
}

std::string shortened(std::string_view text) {
  return std::string{text.substr(0, kMostTextBytes)} + (text.size() > kMostTextBytes ? "..." : "");
}

std::string propertyOf(const JobInfo& job, std::string_view key) {
  const auto found = job.properties.find(key);
  return found == job.properties.end() ? "" : shortened(found->second);
}

Status statusOf(const Outcome& outcome) {
  if (outcome.state == Outcome::State::succeeded) return Status::succeeded;
  return outcome.state == Outcome::State::failed ? Status::failed : Status::cancelled;
}

Level levelOf(StorageLevel level) {
  using enum StorageLevel;
  return {level == MEMORY_AND_DISK || level == MEMORY_AND_DISK_SER || level == DISK_ONLY,
          level != NONE && level != DISK_ONLY, level == MEMORY_ONLY || level == MEMORY_AND_DISK};
}

StagePlanPtr planOf(const StageInfo& stage) {
  StagePlan plan{
      number(stage.id), stage.callSite.toString(), number(stage.numTasks), numbers(stage.parentIds), {}};
  for (const RddInfo& rdd : std::span{stage.rdds}.last(std::min(stage.rdds.size(), kMostRddsOfStage))) {
    plan.rdds.push_back({number(rdd.id), rdd.name.empty() ? rdd.kind : shortened(rdd.name),
                         rdd.callSite.operation, rdd.callSite.toString(), numbers(rdd.parentIds),
                         levelOf(rdd.storageLevel), number(rdd.numPartitions)});
  }
  return std::make_shared<const StagePlan>(std::move(plan));
}

}  // namespace

void Translator::onJobStart(const JobInfo& job) {
  JobStart event{number(job.id),
                 currentTime(),
                 {},
                 propertyOf(job, "spark.job.description"),
                 propertyOf(job, "spark.jobGroup.id")};
  for (const StageInfo& stage : job.stages) {
    event.stages.push_back(planOf(stage));
    stages_[stage.id] = {
        {.plan = event.stages.back(), .attempt = -1}, stage.writesShuffle, &stage == &job.stages.back()};
  }
  emit_(std::move(event));
}

void Translator::onStageStart(const StageInfo& stage) {
  StageUpdate& update = stages_.at(stage.id).latest;
  update = {update.plan, update.attempt + 1, number(stage.numTasks), currentTime()};
  emit_(update);
}

TaskUpdate Translator::startOf(const TaskInfo& task) const {
  const Stage& stage = stages_.at(task.stageId);
  return {{number(task.stageId), stage.latest.attempt},
          stage.writesShuffle,
          {number(task.taskAttemptId), number(task.index), number(task.attemptNumber),
           number(task.partitionId), number(task.thread), microsOf(task.launchTime)}};
}

void Translator::onTaskStart(const TaskInfo& task) {
  emit_(startOf(task));
}

void Translator::onTaskEnd(const TaskInfo& task, const TaskMetrics& metrics, const Outcome& outcome) {
  TaskUpdate event = startOf(task);
  event.task.status = statusOf(outcome);
  event.task.error = shortened(outcome.error);
  event.task.counters = {std::chrono::duration_cast<std::chrono::microseconds>(metrics.runTime).count(),
                         metrics.cpuTime.count(),
                         number(metrics.inputBytes),
                         number(metrics.inputRecords),
                         number(metrics.outputBytes),
                         number(metrics.outputRecords),
                         number(metrics.shuffleBytesRead),
                         number(metrics.shuffleBytesWritten),
                         number(metrics.spilledBytes)};
  // The present would include the wait for other listeners.
  event.task.end = event.task.start + event.task.counters.runTime;
  emit_(std::move(event));
}

void Translator::onStageEnd(const StageInfo& stage, const Outcome& outcome) {
  Stage& known = stages_.at(stage.id);
  known.latest.end = currentTime();
  known.latest.status = statusOf(outcome);
  known.latest.error = shortened(outcome.error);
  // Spark's format has accumulators in stages, but their totals are known only as the job ends.
  if (!known.isLastOfJob || known.latest.status != Status::succeeded) emit_(known.latest);
}

void Translator::onJobEnd(const JobInfo& job, const Outcome& outcome) {
  StageUpdate last = std::move(stages_.at(job.stages.back().id).latest);
  for (const StageInfo& stage : job.stages) stages_.erase(stage.id);
  if (last.status == Status::succeeded) {
    for (const auto& [name, value] : job.accumulators)
      last.accumulators.push_back({shortened(name), shortened(value)});
    emit_(std::move(last));
  }
  emit_(JobEnd{number(job.id), currentTime(), statusOf(outcome), shortened(outcome.error)});
}

void Translator::onBlockUpdate(const BlockInfo& block) {
  emit_(BlockUpdate{number(block.rddId), number(block.partitionId), block.isStored, number(block.memoryBytes),
                    number(block.diskBytes)});
}

void Translator::onMemoryUpdate(const MemoryInfo& memory) {
  emit_(MemorySample{currentTime(), number(memory.working), number(memory.shuffle), number(memory.storage)});
}

}  // namespace tindra::ui
