#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <thread>

#include "base/log.hpp"
#include "tindra/events/listener.hpp"

namespace tindra::detail {

struct StageProgress {
  std::size_t id = 0;
  std::size_t done = 0;
  std::size_t running = 0;
  std::size_t total = 0;
};

/// Bars such as `[Stage 3:=====>    (5 + 2) / 10]` side by side, for as many of `stages` as fit in `width`.
[[nodiscard]] std::string drawProgress(std::span<const StageProgress> stages, std::size_t width);

/// Shows the stages that have run for half a second on the terminal at standard error. A bar is gone by the
/// time that its action returns. It has a thread of its own, since a slow task sends no events.
class ProgressBar final : public Listener {
 public:
  /// Whether standard error is a terminal that can erase a line.
  [[nodiscard]] static bool isPossible();

  ProgressBar(Log& log, std::chrono::milliseconds interval);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() override { stop(); }

  /// Ends the thread. It may be called again.
  void stop();

  void onStageStart(const StageInfo& stage) override;
  void onTaskStart(const TaskInfo& task) override;
  void onTaskEnd(const TaskInfo& task, const TaskMetrics& metrics, const Outcome& outcome) override;
  void onStageEnd(const StageInfo& stage, const Outcome& outcome) override;

 private:
  using Clock = std::chrono::steady_clock;

  struct RunningStage {
    Clock::time_point start;
    StageProgress progress;
  };

  void refreshUntilStopped(std::chrono::milliseconds interval);
  void refresh();

  Log* log_;
  std::mutex mutex_;  // guards the three members below, and is held while drawing
  std::map<std::size_t, RunningStage> stages_;
  bool isShown_ = false;
  bool isStopped_ = false;
  std::condition_variable stopped_;
  std::once_flag joined_;
  std::thread thread_;
};

}  // namespace tindra::detail
