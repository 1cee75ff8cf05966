#include "ui/recorder.hpp"

namespace tindra::ui {
namespace {

using detail::LogComponent;

constexpr std::size_t kMostQueued = 8192;

}  // namespace

Recorder::Recorder(std::optional<Retention> retention, std::shared_ptr<detail::Log> log)
    : application_(retention ? std::make_shared<Application>(*retention) : nullptr), log_(std::move(log)) {}

std::string Recorder::startLog(const std::string& directory, std::int64_t number) {
  const std::lock_guard lock{flushMutex_};
  const EventLog& eventLog = eventLog_.emplace(directory, number);
  log_->info(LogComponent::events, "the event log is {}", eventLog.path());
  return eventLog.applicationId();
}

void Recorder::add(Event event) {
  std::unique_lock lock{queueMutex_};
  queue_.push_back(std::move(event));
  if (queue_.size() < kMostQueued) return;
  lock.unlock();
  flush();
}

void Recorder::flush() noexcept {
  const std::lock_guard lock{flushMutex_};
  {
    const std::lock_guard queueLock{queueMutex_};
    batch_.swap(queue_);
  }
  useLog([&](EventLog& eventLog) { eventLog.append(batch_); });
  try {
    if (application_) {
      const std::lock_guard storeLock{application_->mutex};
      for (Event& event : batch_) application_->store.apply(std::move(event));
    }
  } catch (const std::exception& error) {
    log_->warn(LogComponent::ui, "the web UI has lost some events: {}", error.what());
  }
  batch_.clear();
}

void Recorder::finish() noexcept {
  flush();
  const std::lock_guard lock{flushMutex_};
  useLog(&EventLog::finish);
  eventLog_.reset();
}

void Recorder::useLog(const std::function<void(EventLog&)>& use) noexcept {
  try {
    if (eventLog_) use(*eventLog_);
  } catch (const std::exception& error) {
    log_->warn(LogComponent::events, "the event log ends here: {}", error.what());
    eventLog_.reset();
  }
}

std::vector<Summary> Recorder::list() {
  flush();
  const std::lock_guard lock{application_->mutex};
  return {application_->store.summary};
}

std::shared_ptr<Application> Recorder::find(std::string_view id) {
  return list().front().start.id == id ? application_ : nullptr;
}

}  // namespace tindra::ui
