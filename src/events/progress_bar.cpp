#include "events/progress_bar.hpp"

#include <pthread.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <vector>

namespace tindra::detail {
namespace {

/// A stage that is over sooner would only flicker.
constexpr std::chrono::milliseconds kDelay{500};
constexpr std::size_t kNarrowestBar = 36;

std::string drawBar(const StageProgress& stage, std::size_t width) {
  const std::string head = fmt::format("[Stage {}:", stage.id);
  const std::string tail = fmt::format("({} + {}) / {}]", stage.done, stage.running, stage.total);
  std::string middle(width - std::min(width, head.size() + tail.size()), ' ');
  const std::size_t filled =
      std::min(middle.size(), middle.size() * stage.done / std::max<std::size_t>(stage.total, 1));
  std::fill_n(middle.begin(), filled, '=');
  if (filled < middle.size()) middle[filled] = '>';
  return (head + middle + tail).substr(0, width);
}

/// Leaves the last column free, where some terminals would wrap.
std::size_t usableWidth() {
  winsize size{};
  const bool isKnown = ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return (isKnown ? std::size_t{size.ws_col} : 80) - 1;
}

/// A bar from there would overwrite the shell's prompt.
bool isInBackground() {
  const pid_t foreground = ::tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != ::getpgrp();
}

}  // namespace

std::string drawProgress(std::span<const StageProgress> stages, std::size_t width) {
  const std::size_t count = std::min(stages.size(), std::max<std::size_t>(1, width / kNarrowestBar));
  std::string line;
  for (std::size_t stage = 0; stage < count; ++stage) line += drawBar(stages[stage], width / count);
  return line;
}

bool ProgressBar::isPossible() {
  const char* const terminal = ::secure_getenv("TERM");
  return ::isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view{terminal} != "dumb");
}

ProgressBar::ProgressBar(Log& log, std::chrono::milliseconds interval)
    : log_(&log), thread_([this, interval] { refreshUntilStopped(interval); }) {
  ::pthread_setname_np(thread_.native_handle(), "tindra-progress");
}

void ProgressBar::stop() {
  {
    const std::lock_guard lock{mutex_};
    isStopped_ = true;
  }
  stopped_.notify_all();
  std::call_once(joined_, [this] { thread_.join(); });
}

void ProgressBar::onStageStart(const StageInfo& stage) {
  const std::lock_guard lock{mutex_};
  stages_[stage.id] = {Clock::now(), {.id = stage.id, .total = stage.numTasks}};
}

void ProgressBar::onTaskStart(const TaskInfo& task) {
  const std::lock_guard lock{mutex_};
  ++stages_.at(task.stageId).progress.running;
}

void ProgressBar::onTaskEnd(const TaskInfo& task, const TaskMetrics& /*metrics*/, const Outcome& outcome) {
  const std::lock_guard lock{mutex_};
  StageProgress& progress = stages_.at(task.stageId).progress;
  --progress.running;
  if (outcome.state == Outcome::State::succeeded) ++progress.done;
}

void ProgressBar::onStageEnd(const StageInfo& stage, const Outcome& /*outcome*/) {
  const std::lock_guard lock{mutex_};
  stages_.erase(stage.id);
  if (isShown_) refresh();
}

void ProgressBar::refreshUntilStopped(std::chrono::milliseconds interval) {
  std::unique_lock lock{mutex_};
  while (!stopped_.wait_for(lock, interval, [this] { return isStopped_; })) {
    try {
      refresh();
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next round tries again
    }
  }
}

void ProgressBar::refresh() {
  const Clock::time_point now = Clock::now();
  std::vector<StageProgress> slow;
  for (const auto& [id, stage] : stages_) {
    if (now - stage.start >= kDelay) slow.push_back(stage.progress);
  }
  isShown_ = !slow.empty() && !isInBackground();
  log_->showStatus(isShown_ ? drawProgress(slow, usableWidth()) : "");
}

}  // namespace tindra::detail
