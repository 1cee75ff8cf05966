#include "tindra/lineage/summary.hpp"

#include <atomic>
#include <mutex>

#include "tindra/base/error.hpp"

namespace tindra::detail {

struct Summary::State {
  std::function<Erased(std::span<const Erased>)> combine;
  std::atomic<const void*> known = nullptr;
  std::mutex mutex;  // guards the members below
  std::vector<Erased> parts;
  std::size_t missing = 0;
  Erased result;

  void combineParts() {
    result = combine(parts);
    known = result.get();
    parts = {};
  }
};

struct Summary::Pending {
  std::mutex mutex;  // guards dependencies
  std::vector<Dependency> dependencies;
};

class Summary::Stage final : public StageOutput {
 public:
  Stage(NodePtr parent, std::shared_ptr<State> state, std::weak_ptr<Pending> pending,
        std::function<Erased(const Computation&)> summarize)
      : StageOutput({{DependencyKind::oneToOne, std::move(parent)}}),
        state_(std::move(state)),
        pending_(std::move(pending)),
        summarize_(std::move(summarize)) {}

  [[nodiscard]] std::vector<std::size_t> missingPartitions() const override {
    const std::lock_guard lock{state_->mutex};
    std::vector<std::size_t> missing;
    for (std::size_t partition = 0; partition < state_->parts.size(); ++partition) {
      if (!state_->parts[partition]) missing.push_back(partition);
    }
    return missing;
  }

  void compute(std::size_t partition, Task& task) override {
    task.settleUpdates(false);
    Erased part = summarize_({partition, task, inputs()});
    // An interrupted function may have cut the partition short.
    task.checkInterrupted();
    const std::lock_guard lock{state_->mutex};
    if (state_->result || state_->parts[partition]) return;
    state_->parts[partition] = std::move(part);
    if (state_->missing == 1) finish(partition);
    --state_->missing;
  }

 private:
  void finish(std::size_t lastPartition) {
    try {
      state_->combineParts();
    } catch (...) {
      state_->parts[lastPartition] = nullptr;
      throw;
    }
    if (const auto pending = pending_.lock()) {
      const std::lock_guard lock{pending->mutex};
      pending->dependencies.clear();
    }
  }

  std::shared_ptr<State> state_;
  std::weak_ptr<Pending> pending_;
  std::function<Erased(const Computation&)> summarize_;
};

Summary::Summary(NodePtr parent, std::size_t partitions, std::function<Erased(const Computation&)> summarize,
                 std::function<Erased(std::span<const Erased>)> combine)
    : state_(std::make_shared<State>()), pending_(std::make_shared<Pending>()) {
  state_->combine = std::move(combine);
  state_->parts.resize(partitions);
  state_->missing = partitions;
  if (partitions == 0) {
    state_->combineParts();
    return;
  }
  auto stage = std::make_shared<Stage>(parent, state_, pending_, std::move(summarize));
  pending_->dependencies.push_back({DependencyKind::summary, std::move(parent), std::move(stage)});
}

std::vector<Dependency> Summary::dependencies() const {
  const std::lock_guard lock{pending_->mutex};
  return pending_->dependencies;
}

std::vector<Dependency> Summary::besides(NodePtr parent) const {
  std::vector<Dependency> all = dependencies();
  all.insert(all.begin(), {DependencyKind::oneToOne, std::move(parent)});
  return all;
}

const void* Summary::result() const {
  if (const void* known = state_->known) return known;
  throw IllegalState("the bounds of a range partitioner are known only once an action has used it");
}

}  // namespace tindra::detail
