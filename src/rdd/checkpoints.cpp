#include "rdd/checkpoints.hpp"

#include <set>

#include "base/scope_exit.hpp"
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
  if (Request& request = requests_[node->id()]; !request.writer) request = {node, std::move(write)};
}

void Checkpoints::writeFor(const Handle& target, const CallSite& site) {
  std::unique_lock lock{mutex_};
  std::erase_if(requests_, [](const auto& entry) { return entry.second.node.expired(); });
  if (requests_.empty()) return;
  lock.unlock();
  // An ancestor has a lower id than its descendants.
  std::set<std::size_t> lineage;
  for (const PlannedStage& stage : planStages(target.node())) {
    for (const NodePtr& node : stage.nodes) lineage.insert(node->id());
  }

  lock.lock();
  const std::thread::id self = std::this_thread::get_id();
  for (const std::size_t id : lineage) {
    auto request = requests_.end();
    settled_.wait(lock, [&] {
      request = requests_.find(id);
      return request == requests_.end() || !request->second.writer || request->second.writer == self;
    });
    // The job that writes a checkpoint comes through here too.
    if (request == requests_.end() || request->second.writer) continue;
    request->second.writer = self;
    const Request due = request->second;
    bool isWritten = false;
    lock.unlock();
    const ScopeExit settle{[&] {
      lock.lock();
      if (isWritten)
        requests_.erase(id);
      else if (const auto failed = requests_.find(id); failed != requests_.end())
        failed->second.writer.reset();
      settled_.notify_all();
    }};
    if (NodePtr node = due.node.lock()) due.write(target.withNode(std::move(node)), site);
    isWritten = true;
  }
}

void Checkpoints::clear() {
  const std::lock_guard lock{mutex_};
  requests_.clear();
  settled_.notify_all();
}

}  // namespace tindra::detail
