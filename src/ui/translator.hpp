#pragma once

#include <functional>
#include <map>

#include "tindra/events/listener.hpp"
#include "ui/events.hpp"

namespace tindra::ui {

/// Turns the calls of a context into events. It needs no lock, as they come one at a time.
class Translator final : public Listener {
 public:
  explicit Translator(std::function<void(Event)> emit) : emit_(std::move(emit)) {}

  [[nodiscard]] bool wantsDetails() const override { return true; }
  void onJobStart(const JobInfo& job) override;
  void onStageStart(const StageInfo& stage) override;
  void onTaskStart(const TaskInfo& task) override;
  void onTaskEnd(const TaskInfo& task, const TaskMetrics& metrics, const Outcome& outcome) override;
  void onStageEnd(const StageInfo& stage, const Outcome& outcome) override;
  void onJobEnd(const JobInfo& job, const Outcome& outcome) override;
  void onBlockUpdate(const BlockInfo& block) override;
  void onMemoryUpdate(const MemoryInfo& memory) override;

 private:
  struct Stage {
    StageUpdate latest;
    bool writesShuffle = false;
    bool isLastOfJob = false;
  };

  [[nodiscard]] TaskUpdate startOf(const TaskInfo& task) const;

  std::function<void(Event)> emit_;
  std::map<std::size_t, Stage> stages_;  // of the running jobs
};

}  // namespace tindra::ui
