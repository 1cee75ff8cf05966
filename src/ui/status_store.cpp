#include "ui/status_store.hpp"

#include <utility>

namespace tindra::ui {
namespace {

constexpr std::size_t kMostErrors = 200;
constexpr std::size_t kMostAccumulators = 1000;
constexpr std::size_t kMostMemorySamples = 1000;
/// Beyond this many, cached RDDs without blocks are forgotten.
constexpr std::size_t kMostCachedRdds = 200;

}  // namespace

void StatusStore::apply(Event event) {
  std::visit([this](auto& specific) { on(specific); }, event);
}

void StatusStore::on(LogStart& event) {
  summary.tindraVersion = std::move(event.tindraVersion);
}

void StatusStore::on(ApplicationStart& event) {
  noteTime(event.time);
  summary.start = std::move(event);
}

void StatusStore::on(ExecutorAdded& event) {
  threads = event.threads;
}

void StatusStore::on(BlockManagerAdded& event) {
  memoryBudget = event.memoryBytes;
}

void StatusStore::on(EnvironmentUpdate& event) {
  environment = std::move(event);
}

void StatusStore::on(ApplicationEnd& event) {
  noteTime(event.time);
  summary.end = event.time;
  summary.isAlive = false;
}

void StatusStore::on(JobStart& event) {
  noteTime(event.time);
  const auto [entry, isNew] = jobs.try_emplace(event.id);
  if (!isNew) return;
  JobRecord& job = entry->second;
  job.id = event.id;
  job.description = std::move(event.description);
  job.group = std::move(event.group);
  job.start = event.time;
  if (!event.stages.empty()) job.name = event.stages.back()->name;
  allJobs.add(Status::running);
  for (StagePlanPtr& plan : event.stages) {
    job.stageIds.push_back(plan->id);
    job.numTasks += plan->numTasks;
    const auto [place, isNewStage] = stages.try_emplace({plan->id, 0});
    if (!isNewStage) continue;
    StageRecord& stage = place->second;
    stage.job = job.id;
    stage.numTasks = plan->numTasks;
    stage.status = Status::pending;
    stage.plan = std::move(plan);
  }
}

void StatusStore::on(JobEnd& event) {
  noteTime(event.time);
  const auto found = jobs.find(event.id);
  if (found == jobs.end()) return;
  JobRecord& job = found->second;
  allJobs.add(job.status, -1);
  allJobs.add(event.status);
  job.status = event.status;
  job.end = event.time;
  job.error = std::move(event.error);
  skipPending(job.stageIds);
  trim();
}

void StatusStore::on(StageUpdate& event) {
  noteTime(std::max(event.start, event.end));
  const auto [entry, isNew] = stages.try_emplace({event.plan->id, event.attempt});
  StageRecord& stage = entry->second;
  if (isNew) {
    stage.status = Status::pending;
    stage.plan = event.plan;
    if (const auto first = stages.find({event.plan->id, 0}); first != stages.end())
      stage.job = first->second.job;
  }
  if (JobRecord* job = jobOf(stage); job != nullptr && stage.status == Status::pending &&
                                     event.attempt == 0 && event.status == Status::running) {
    // The output of the others is left from an earlier job.
    job->tasks.skipped += std::max<std::int64_t>(0, stage.numTasks - event.numTasks);
  }
  setStatus(stage, event.status);
  stage.numTasks = event.numTasks;
  stage.start = event.start;
  stage.end = event.end;
  stage.error = std::move(event.error);
  stage.accumulators = std::move(event.accumulators);

  if (stage.status == Status::running) {
    // Spark waits for the end of the job, which leaves work in its progress bar that will never be done.
    skipPending(stage.plan->parents);
    noteCachedRdds(*stage.plan);
  }
  if (stage.status == Status::succeeded) advisor.examine(stage, threads);
  for (const auto& [name, value] : stage.accumulators) {
    if (accumulators.size() < kMostAccumulators || accumulators.contains(name))
      accumulators[name] = {value, stage.plan->id};
  }
  if (!stage.job) trim();
}

void StatusStore::on(TaskUpdate& event) {
  TaskRun& task = event.task;
  noteTime(std::max(task.start, task.end));
  const auto found = stages.find(event.stage);
  if (found == stages.end()) return;
  StageRecord& stage = found->second;
  JobRecord* job = jobOf(stage);
  const auto count = [&](Status status, std::int64_t change) {
    stage.tasks.add(status, change);
    allTasks.add(status, change);
    if (job != nullptr) job->tasks.add(status, change);
  };
  if (stage.runningTasks.erase(task.id) > 0) count(Status::running, -1);
  count(task.status, 1);
  if (task.status == Status::running) {
    stage.runningTasks.emplace(task.id, task);
    return;
  }
  stage.counters.add(task.counters);
  allCounters.add(task.counters);
  if (job != nullptr) job->counters.add(task.counters);
  if (task.status == Status::failed) noteError(stage, task);
  keep(stage, std::move(task));
}

void StatusStore::on(BlockUpdate& event) {
  const auto found = cachedRdds.find(event.rdd);
  if (found == cachedRdds.end() && !event.isStored) return;
  CachedRdd& rdd = cachedRdds[event.rdd];
  rdd.plan.id = event.rdd;
  if (const auto old = rdd.blocks.extract(event.partition)) {
    rdd.memoryBytes -= old.mapped().memoryBytes;
    rdd.diskBytes -= old.mapped().diskBytes;
  }
  if (!event.isStored) return;
  rdd.blocks.emplace(event.partition, event);
  rdd.memoryBytes += event.memoryBytes;
  rdd.diskBytes += event.diskBytes;
  rdd.peakBytes = std::max(rdd.peakBytes, rdd.memoryBytes + rdd.diskBytes);
}

void StatusStore::on(MemorySample& event) {
  noteTime(event.time);
  // Of samples that lie close together the highest stays. The last is always the present state.
  const auto append = [this](const MemorySample& sample) {
    if (const std::size_t size = memory.size();
        size >= 2 && memory[size - 1].time - memory[size - 2].time < memoryInterval_) {
      if (memory[size - 1].total() > memory[size - 2].total()) {
        memory[size - 1].time = memory[size - 2].time;
        memory[size - 2] = memory[size - 1];
      }
      memory.pop_back();
    }
    memory.push_back(sample);
  };
  if (!memory.empty()) event.time = std::max(event.time, memory.back().time);
  append(event);
  if (memory.size() <= kMostMemorySamples) return;
  memoryInterval_ = 1 + 2 * (memory.back().time - memory.front().time) / Micros{kMostMemorySamples};
  for (const MemorySample& sample : std::exchange(memory, {})) append(sample);
}

JobRecord* StatusStore::jobOf(const StageRecord& stage) {
  const auto found = stage.job ? jobs.find(*stage.job) : jobs.end();
  return found == jobs.end() ? nullptr : &found->second;
}

void StatusStore::setStatus(StageRecord& stage, Status status) {
  if (JobRecord* job = jobOf(stage)) {
    job->stages.add(stage.status, -1);
    job->stages.add(status);
    if (stage.status == Status::skipped) job->tasks.skipped -= stage.numTasks;
    if (status == Status::skipped) job->tasks.skipped += stage.numTasks;
  }
  stage.status = status;
}

void StatusStore::skipPending(std::vector<Id> stageIds) {
  while (!stageIds.empty()) {
    const auto found = stages.find({stageIds.back(), 0});
    stageIds.pop_back();
    if (found == stages.end() || found->second.status != Status::pending) continue;
    setStatus(found->second, Status::skipped);
    const std::vector<Id>& parents = found->second.plan->parents;
    stageIds.insert(stageIds.end(), parents.begin(), parents.end());
  }
}

void StatusStore::noteCachedRdds(const StagePlan& plan) {
  for (auto rdd = cachedRdds.begin(); rdd != cachedRdds.end() && cachedRdds.size() > kMostCachedRdds;)
    rdd = rdd->second.blocks.empty() ? cachedRdds.erase(rdd) : std::next(rdd);
  for (const RddPlan& rdd : plan.rdds) {
    if (rdd.level.isStored()) cachedRdds[rdd.id].plan = rdd;
  }
}

void StatusStore::noteError(const StageRecord& stage, const TaskRun& task) {
  const StageKey key{stage.plan->id, stage.attempt};
  const auto same = std::ranges::find_if(
      errors, [&](const ErrorRecord& error) { return error.stage == key && error.message == task.error; });
  if (same != errors.end()) {
    ++same->count;
    return;
  }
  errors.push_back({key, stage.plan->name, task.error, task.partition, task.end, 1});
  if (errors.size() > kMostErrors) errors.pop_front();
}

void StatusStore::keep(StageRecord& stage, TaskRun task) {
  stage.endedTasks.push_back(std::move(task));
  if (stage.endedTasks.size() > retention_.tasks) {
    stage.endedTasks.pop_front();
    return;
  }
  if (++keptTasks_ / Retention::kFullStages <= retention_.tasks) return;
  const auto oldest = std::ranges::find_if(
      stages, [&](const auto& entry) { return &entry.second != &stage && !entry.second.endedTasks.empty(); });
  if (oldest != stages.end()) keptTasks_ -= std::exchange(oldest->second.endedTasks, {}).size();
}

void StatusStore::trim() {
  for (auto job = jobs.begin(); job != jobs.end() && jobs.size() > retention_.jobs;)
    job = job->second.status == Status::running ? std::next(job) : jobs.erase(job);
  for (auto stage = stages.begin(); stage != stages.end() && stages.size() > retention_.stages;) {
    const JobRecord* job = jobOf(stage->second);
    if ((job != nullptr ? job->status : stage->second.status) == Status::running) {
      ++stage;
    } else {
      keptTasks_ -= stage->second.endedTasks.size();
      stage = stages.erase(stage);
    }
  }
}

}  // namespace tindra::ui
