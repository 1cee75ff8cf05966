#include "lineage/stage_plan.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

namespace tindra::detail {
namespace {

/// A stage whose parents have yet to be planned.
struct OpenStage {
  PlannedStage stage;
  std::vector<Dependency> boundaries = {};  // the needed ones first
  std::size_t neededBoundaries = 0;
};

/// Walks the narrow dependencies of a stage, up to the wide ones that bound it.
OpenStage explore(PlannedStage stage) {
  OpenStage open{std::move(stage)};
  boost::unordered_flat_set<const void*> seen;
  std::vector<NodePtr> toVisit;
  const auto follow = [&](const std::vector<Dependency>& dependencies) {
    for (const Dependency& dependency : dependencies) {
      if (dependency.output) {
        if (seen.insert(dependency.output.get()).second) open.boundaries.push_back(dependency);
      } else if (seen.insert(dependency.parent.get()).second) {
        toVisit.push_back(dependency.parent);
      }
    }
  };
  std::vector<NodePtr> cached;
  const auto visitAll = [&](bool stopAtCached) {
    while (!toVisit.empty()) {
      const NodePtr& node = open.stage.nodes.emplace_back(std::move(toVisit.back()));
      toVisit.pop_back();
      if (stopAtCached && node->isFullyCached())
        cached.push_back(node);
      else
        follow(node->op()->dependencies);
    }
  };

  if (open.stage.output)
    follow(open.stage.output->inputs());
  else
    toVisit.push_back(open.stage.last);
  visitAll(true);
  open.neededBoundaries = open.boundaries.size();
  for (const NodePtr& node : cached) follow(node->op()->dependencies);
  visitAll(false);
  return open;
}

}  // namespace

std::vector<PlannedStage> planStages(const NodePtr& target) {
  std::vector<PlannedStage> plan;
  boost::unordered_flat_map<const StageOutput*, std::size_t> positions;
  std::vector<OpenStage> path;
  path.push_back(explore({target, nullptr}));
  while (!path.empty()) {
    OpenStage& open = path.back();
    const std::size_t next = open.stage.parents.size();
    if (next == open.boundaries.size()) {
      positions.emplace(open.stage.output.get(), plan.size());
      plan.push_back(std::move(open.stage));
      path.pop_back();
      continue;
    }
    const Dependency& boundary = open.boundaries[next];
    if (const auto planned = positions.find(boundary.output.get()); planned != positions.end()) {
      open.stage.parents.push_back(planned->second);
      if (next < open.neededBoundaries) open.stage.neededParents.push_back(planned->second);
    } else {
      path.push_back(explore({boundary.parent, boundary.output, boundary.kind}));
    }
  }
  return plan;
}

}  // namespace tindra::detail
