#include "scheduler/dag_scheduler.hpp"

#include "scheduler/job_run.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {

DagScheduler::DagScheduler(std::size_t threads, std::size_t mostAttempts, TaskResources resources,
                           EventBus& events, UsageReporter& usage)
    : services_{std::move(resources), &events, mostAttempts}, usage_(&usage), pool_(threads) {}

void DagScheduler::checkMayRun(const CallSite& site) const {
  if (Task::current() != nullptr || services_.events->isDelivering()) {
    throw IllegalState(site.describe(
        "an action cannot run inside a task or a listener, where it could wait for its own thread. Run it "
        "beforehand and capture its result, or use a join."));
  }
}

void DagScheduler::run(const Job& job) {
  checkMayRun(job.site);
  JobRun{*this, job}.run();
}

void DagScheduler::cancel(FunctionRef<bool(const JobInfo&)> select, const std::string& reason) {
  const std::lock_guard lock{mutex_};
  for (JobRun* job : activeJobs_) {
    if (select(job->info())) job->cancel(reason);
  }
  wakeup_.notifyAll();
}

void DagScheduler::holdForRunningJobs(const std::shared_ptr<const void>& object) {
  const std::lock_guard lock{mutex_};
  for (JobRun* job : activeJobs_) job->hold(object);
}

void DagScheduler::stop() {
  const Task* task = Task::current();
  if ((task != nullptr && &task->resources() == &services_.resources) || services_.events->isDelivering()) {
    throw IllegalState("a context cannot be stopped by one of its own tasks or listeners");
  }
  {
    std::unique_lock lock{mutex_};
    stopped_ = true;
    wakeup_.notifyAll();
    while (!activeJobs_.empty()) wakeup_.wait(lock);
  }
  std::call_once(poolStopped_, [this] { pool_.stop(); });
}

}  // namespace tindra::detail
