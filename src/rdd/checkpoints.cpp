#include "rdd/checkpoints.hpp"

#include "lineage/stage_plan.hpp"

namespace tindra::detail {

void Checkpoints::setDirectory(std::string directory) {
  const std::lock_guard lock{mutex_};
  directory_ = std::move(directory);
}

std::string Checkpoints::directory() const {
  const std::lock_guard lock{mutex_};
  return directory_;
}

void Checkpoints::request(const NodePtr& node, Write write) {
  const std::lock_guard lock{mutex_};
  requests_[node->id()] = {node, std::move(write)};
}

void Checkpoints::writeFor(const Handle& target, const CallSite& site) {
  std::unique_lock lock{mutex_};
  std::erase_if(requests_, [](const auto& entry) { return entry.second.node.expired(); });
  if (requests_.empty()) return;
  lock.unlock();
  std::vector<PlannedStage> plan = planStages(target.node());

  // An ancestor has a lower id than its descendants.
  std::map<std::size_t, Request> due;
  lock.lock();
  for (const PlannedStage& stage : plan) {
    for (const NodePtr& node : stage.nodes) due.insert(requests_.extract(node->id()));
  }
  lock.unlock();
  plan.clear();

  try {
    for (; !due.empty(); due.erase(due.begin())) {
      const Request& next = due.begin()->second;
      if (NodePtr node = next.node.lock()) next.write(target.withNode(std::move(node)), site);
    }
  } catch (...) {
    lock.lock();
    requests_.merge(due);
    throw;
  }
}

void Checkpoints::clear() {
  const std::lock_guard lock{mutex_};
  requests_.clear();
}

}  // namespace tindra::detail
