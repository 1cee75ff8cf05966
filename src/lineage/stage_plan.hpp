#pragma once

#include <vector>

#include "lineage/node.hpp"

namespace tindra::detail {

/// A part of the lineage that is held together by narrow dependencies.
struct PlannedStage {
  NodePtr last;
  /// What its tasks leave behind, and through which kind of dependency. Null for the job's final stage.
  std::shared_ptr<StageOutput> output;
  DependencyKind kind = DependencyKind::oneToOne;

  std::vector<NodePtr> nodes = {};
  /// Positions in the plan of the stages that this one depends on.
  std::vector<std::size_t> parents = {};
  /// Those of `parents` that are not hidden behind a fully cached RDD.
  std::vector<std::size_t> neededParents = {};
};

/// Cuts the lineage of `target` into stages. Parents come before their children, so the final stage is last.
std::vector<PlannedStage> planStages(const NodePtr& target);

}  // namespace tindra::detail
