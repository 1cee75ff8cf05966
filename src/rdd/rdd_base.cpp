#include "tindra/rdd/rdd_base.hpp"

#include <algorithm>
#include <set>

#include "lineage/dumps.hpp"
#include "lineage/node_labels.hpp"
#include "storage/cache.hpp"
#include "tindra/rdd/context.hpp"

namespace tindra {

std::size_t RddBase::id() const {
  return handle_.node()->id();
}

std::string RddBase::name() const {
  return handle_.node()->name().text;
}

std::vector<DependencyKind> RddBase::dependencies() const {
  const auto op = handle_.node()->op();
  std::vector<DependencyKind> kinds;
  for (const detail::Dependency& dependency : op->dependencies) {
    if (dependency.kind != DependencyKind::summary) kinds.push_back(dependency.kind);
  }
  return kinds;
}

std::size_t RddBase::getNumShuffles() const {
  return static_cast<std::size_t>(std::ranges::count(detail::planStages(handle_.node()),
                                                     DependencyKind::shuffle, &detail::PlannedStage::kind));
}

std::string RddBase::toString() const {
  return detail::describe(*handle_.node());
}

std::string RddBase::toDebugString(DumpOptions options) const {
  return detail::debugString(handle_.node(), options);
}

std::string RddBase::toDot(DumpOptions options) const {
  return detail::dotGraph(handle_.node(), options);
}

StorageLevel RddBase::getStorageLevel() const {
  const auto cache = handle_.node()->cache();
  return cache ? cache->level() : StorageLevel::NONE;
}

bool RddBase::isCheckpointed() const {
  return handle_.node()->op()->checkpoint.has_value();
}

std::optional<std::string> RddBase::getCheckpointFile() const {
  const auto op = handle_.node()->op();
  return op->checkpoint == "" ? std::nullopt : op->checkpoint;
}

void RddBase::cleanShuffleDependencies() const {
  std::set<const detail::Node*> seen;
  for (std::vector<detail::NodePtr> toVisit{handle_.node()}; !toVisit.empty();) {
    const auto op = toVisit.back()->op();
    toVisit.pop_back();
    for (const detail::Dependency& dependency : op->dependencies) {
      if (dependency.output) dependency.output->discard();
      if (!dependency.parent->cache() && seen.insert(dependency.parent.get()).second)
        toVisit.push_back(dependency.parent);
    }
  }
}

Context RddBase::context() const {
  return Context{handle_.engine()};
}

}  // namespace tindra
