#include "scheduler/job_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <set>

#include "storage/cache.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

/// After a failure, tasks for earlier partitions get this long to fail too. The error that is reported is
/// then the first in the input, not the one that happened to be reached first.
constexpr std::chrono::milliseconds kGraceTime{250};

/// A task may find the data of each task before it damaged, and this many more, before the disk is blamed.
constexpr std::size_t kSpareRecoveries = 4;

std::vector<StageInfo> describeStages(const std::vector<PlannedStage>& plan, const Job& job,
                                      std::size_t firstId) {
  std::vector<StageInfo> stages;
  stages.reserve(plan.size());
  for (const PlannedStage& stage : plan) {
    StageInfo& info = stages.emplace_back();
    info.id = firstId + stages.size() - 1;
    info.callSite = stage.output ? stage.last->site() : job.site;
    info.numTasks = stage.output ? stage.last->numPartitions() : job.partitions.size();
    info.writesShuffle = stage.kind == DependencyKind::shuffle;
    for (const std::size_t parent : stage.parents) info.parentIds.push_back(firstId + parent);
    for (const NodePtr& node : stage.nodes) info.rddIds.push_back(node->id());
    std::ranges::sort(info.rddIds);
  }
  return stages;
}

std::vector<RddInfo> describeRdds(const PlannedStage& stage) {
  std::vector<RddInfo> rdds;
  rdds.reserve(stage.nodes.size());
  for (const NodePtr& node : stage.nodes) {
    RddInfo& rdd = rdds.emplace_back(
        RddInfo{node->id(), node->kind(), node->name().text, node->site(), node->numPartitions(), {}});
    const auto op = node->op();
    for (const Dependency& dependency : op->dependencies) rdd.parentIds.push_back(dependency.parent->id());
    if (const auto cache = node->cache()) rdd.storageLevel = cache->level();
  }
  std::ranges::sort(rdds, {}, &RddInfo::id);
  return rdds;
}

}  // namespace

JobRun::JobRun(DagScheduler& scheduler, const Job& job)
    : scheduler_(&scheduler),
      job_(&job),
      plan_(planStages(job.target)),
      stages_(plan_.size()),
      pendingResults_(job.partitions.size()) {
  // Two for each stage, so that reporting never allocates.
  reports_.reserve(2 * stages_.size());
  std::iota(pendingResults_.begin(), pendingResults_.end(), 0);
  const std::lock_guard lock{scheduler.mutex_};
  if (scheduler.stopped_) throw IllegalState(job.site.describe("the context has been stopped"));
  info_ = {scheduler.nextJobId_++, job.site, describeStages(plan_, job, scheduler.nextStageId_),
           job.properties};
  scheduler.nextStageId_ += plan_.size();
  scheduler.activeJobs_.insert(this);
}

JobRun::~JobRun() {
  const std::lock_guard lock{scheduler_->mutex_};
  scheduler_->activeJobs_.erase(this);
  if (scheduler_->stopped_) scheduler_->wakeup_.notifyAll();
}

void JobRun::cancel(const std::string& reason) {
  if (cancelled_) return;
  cancelReason_ = reason;
  cancelled_ = true;
}

void JobRun::run() {
  EventBus& events = *scheduler_->services_.events;
  const std::stop_callback wakeOnCancel{job_->stopToken, [this] {
                                          const std::lock_guard lock{scheduler_->mutex_};
                                          scheduler_->wakeup_.notifyAll();
                                        }};
  if (events.wantsDetails()) {
    for (std::size_t stage = 0; stage < plan_.size(); ++stage)
      info_.stages[stage].rdds = describeRdds(plan_[stage]);
  }
  events.post([&](Listener& listener) { listener.onJobStart(info_); });
  do {
    findNeededStages();
    drive();
  } while (recover());
  applyUpdates();

  Outcome outcome;
  if (finished_) {
    for (std::size_t stage = 0; stage + 1 < stages_.size(); ++stage) {
      if (!stages_[stage].started)
        events.post([&](Listener& listener) { listener.onStageSkipped(info_.stages[stage]); });
    }
  } else if (error_) {
    outcome = {Outcome::State::failed, messageOf(error_)};
  } else {
    outcome.state = Outcome::State::cancelled;
    const std::string reason = cancelled_                ? cancelReason_
                               : scheduler_->isStopped() ? ", as its context was stopped"
                                                         : "";
    error_ = std::make_exception_ptr(
        JobCancelled{job_->site.describe(fmt::format("job {} was cancelled{}", info_.id, reason))});
  }
  events.post([&](Listener& listener) { listener.onJobEnd(info_, outcome); });
  if (error_) std::rethrow_exception(error_);
}

bool JobRun::recover() {
  if (finished_ || !error_ || !errorIsLostData_) return false;
  error_ = nullptr;
  if (isCancelled()) return false;
  aborting_ = false;
  graceEnd_.reset();
  ready_.clear();
  for (Stage& stage : stages_) {
    stage.needed = false;
    stage.unfinishedParents = 0;
    stage.waitingChildren.clear();
  }
  // Caches and shuffles may have gone since the plan was made, so any parent may be needed now.
  std::vector<PlannedStage> now = planStages(job_->target);
  const bool isSameGraph = std::ranges::equal(now, plan_, {}, &PlannedStage::output, &PlannedStage::output);
  for (std::size_t stage = 0; stage < plan_.size(); ++stage)
    plan_[stage].neededParents = isSameGraph ? now[stage].neededParents : plan_[stage].parents;
  return true;
}

void JobRun::applyUpdates() {
  try {
    for (const Stage& stage : stages_) {
      for (const auto& [partition, updates] : stage.updates) updates.apply();
    }
    if (scheduler_->services_.events->wantsDetails()) describeAccumulators();
  } catch (...) {
    if (!error_) error_ = std::current_exception();
    finished_ = false;
  }
}

void JobRun::describeAccumulators() {
  std::set<const UpdateTarget*> seen;
  const auto describeOnce = [&](UpdateTarget& target) {
    if (!seen.insert(&target).second) return;
    if (AccumulatorInfo info = target.describe(); !info.name.empty())
      info_.accumulators.push_back(std::move(info));
  };
  for (const Stage& stage : stages_) {
    for (const auto& [partition, updates] : stage.updates) updates.forEachTarget(describeOnce);
  }
}

void JobRun::findNeededStages() {
  stages_.back().needed = true;
  for (std::size_t child = plan_.size(); child-- > 0;) {
    if (!stages_[child].needed) continue;
    for (const std::size_t parent : plan_[child].neededParents) {
      if (job_->partitions.empty() || plan_[parent].output->missingPartitions().empty()) continue;
      stages_[parent].needed = true;
      stages_[parent].waitingChildren.push_back(child);
      ++stages_[child].unfinishedParents;
    }
    if (stages_[child].unfinishedParents == 0) ready_.push_back(child);
  }
  std::ranges::reverse(ready_);
}

void JobRun::drive() {
  while (running_ > 0 || !(finished_ || aborting_)) {
    if (!aborting_ && isCancelled()) abort(std::nullopt);
    if (graceEnd_ && std::chrono::steady_clock::now() >= *graceEnd_) abort(std::nullopt);
    try {
      if (!aborting_) startReadyStages();
      const std::optional<Report> report = awaitReport();
      if (report && report->second == StageRun::Report::tasksOver)
        onTasksOver(report->first);
      else if (report && !aborting_)
        abort(report->first);
    } catch (...) {
      // Running tasks point into this object, so even this must wait for them.
      error_ = std::current_exception();
      errorIsLostData_ = false;
      abort(std::nullopt);
    }
  }
}

void JobRun::startReadyStages() {
  for (const std::size_t stage : std::exchange(ready_, {})) {
    if (const StageOutput* output = plan_[stage].output.get()) {
      const std::lock_guard lock{scheduler_->mutex_};
      if (!scheduler_->claimed_.insert(output).second) {
        ready_.push_back(stage);
        continue;
      }
    }
    try {
      start(stage);
    } catch (...) {
      releaseClaim(stage);
      throw;
    }
  }
}

void JobRun::start(std::size_t stage) {
  const PlannedStage& planned = plan_[stage];
  StageRun::Order order{info_.stages[stage].id,
                        planned.last->numPartitions(),
                        planned.last->depth(),
                        &info_.properties,
                        {},
                        nullptr,
                        [this, stage](StageRun::Report report) {
                          const std::lock_guard lock{scheduler_->mutex_};
                          reports_.emplace_back(stage, report);
                          scheduler_->wakeup_.notifyAll();
                        }};
  if (planned.output) {
    order.partitions = planned.output->missingPartitions();
    order.body = [output = planned.output.get()](std::size_t, Task& task) {
      output->compute(task.partitionId(), task);
    };
  } else {
    for (const std::size_t index : pendingResults_) order.partitions.push_back(job_->partitions[index]);
    order.body = [this](std::size_t pending, Task& task) {
      if (!job_->addsToAccumulators) task.settleUpdates(false);
      job_->body(pendingResults_[pending], task);
    };
  }
  if (order.partitions.empty()) {
    releaseClaim(stage);
    markDone(stage);
    return;
  }
  info_.stages[stage].numTasks = order.partitions.size();
  auto run = std::make_unique<StageRun>(std::move(order), scheduler_->services_);
  scheduler_->services_.events->post([&](Listener& listener) { listener.onStageStart(info_.stages[stage]); });
  scheduler_->pool_.submit(*run, run->size());
  stages_[stage].run = std::move(run);
  stages_[stage].started = true;
  ++running_;
}

std::optional<JobRun::Report> JobRun::awaitReport() {
  const auto isStartable = [this](std::size_t stage) {
    return !scheduler_->claimed_.contains(plan_[stage].output.get());
  };
  std::unique_lock lock{scheduler_->mutex_};
  const bool canGoOn =
      aborting_ ? running_ == 0 : finished_ || isCancelled() || std::ranges::any_of(ready_, isStartable);
  if (reports_.empty() && !canGoOn) scheduler_->wakeup_.wait(lock, graceEnd_);
  if (reports_.empty()) return std::nullopt;
  const Report first = reports_.front();
  reports_.erase(reports_.begin());
  return first;
}

void JobRun::onTasksOver(std::size_t stage) {
  const std::unique_ptr<StageRun> run = std::move(stages_[stage].run);
  --running_;
  releaseClaim(stage);

  for (auto& [partition, updates] : run->takeUpdates())
    stages_[stage].updates[partition].append(std::move(updates));
  if (!plan_[stage].output) {
    const std::vector<std::size_t> tried = std::exchange(pendingResults_, {});
    for (std::size_t index = 0; index < tried.size(); ++index) {
      if (!run->succeeded(index)) pendingResults_.push_back(tried[index]);
    }
  }

  Outcome outcome;
  if (run->succeeded()) {
    markDone(stage);
  } else if (const auto failure = run->failure()) {
    outcome = {Outcome::State::failed, messageOf(failure->error)};
    if (!error_ || errorIsLostData_) {
      std::size_t mostLosses = kSpareRecoveries;
      for (const PlannedStage& planned : plan_) mostLosses += planned.last->numPartitions();
      error_ = errorOf(stage, *failure);
      errorIsLostData_ = failure->lostData && ++losses_[{stage, failure->partition}] <= mostLosses;
    }
  } else {
    outcome.state = Outcome::State::cancelled;
  }
  scheduler_->usage_->report();
  scheduler_->services_.events->post(
      [&](Listener& listener) { listener.onStageEnd(info_.stages[stage], outcome); });
}

void JobRun::markDone(std::size_t stage) {
  finished_ = stage + 1 == stages_.size();
  for (const std::size_t child : stages_[stage].waitingChildren) {
    if (--stages_[child].unfinishedParents == 0) ready_.push_back(child);
  }
}

void JobRun::releaseClaim(std::size_t stage) {
  if (!plan_[stage].output) return;
  const std::lock_guard lock{scheduler_->mutex_};
  scheduler_->claimed_.erase(plan_[stage].output.get());
  scheduler_->wakeup_.notifyAll();
}

void JobRun::abort(std::optional<std::size_t> failedStage) {
  aborting_ = true;
  graceEnd_ = failedStage ? Wakeup::Deadline{std::chrono::steady_clock::now() + kGraceTime} : std::nullopt;
  for (std::size_t stage = 0; stage < stages_.size(); ++stage) {
    const auto& run = stages_[stage].run;
    if (!run) continue;
    if (stage != failedStage) run->interruptFrom(0);
    scheduler_->pool_.withdraw(*run);
  }
}

bool JobRun::isCancelled() const {
  return cancelled_ || scheduler_->isStopped() || job_->stopToken.stop_requested();
}

std::exception_ptr JobRun::errorOf(std::size_t stage, const TaskFailure& failure) const {
  const StageInfo& info = info_.stages[stage];
  const std::string message = job_->site.describe(
      fmt::format("partition {} of stage {}{} failed after {} attempt{}: {}", failure.partition, info.id,
                  plan_[stage].output ? fmt::format(" ({})", info.callSite.toString()) : "", failure.attempts,
                  failure.attempts == 1 ? "" : "s", messageOf(failure.error)));
  try {
    std::rethrow_exception(failure.error);
  } catch (...) {
    return std::make_exception_ptr(JobFailed{message, info.id, failure.partition, failure.attempts});
  }
}

}  // namespace tindra::detail
