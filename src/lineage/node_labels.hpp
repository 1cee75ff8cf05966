#pragma once

#include <string>
#include <vector>

#include "lineage/stage_plan.hpp"
#include "tindra/lineage/dump_options.hpp"

namespace tindra::detail {

/// For example `totals ShuffledRDD[3] at reduceByKey at main.cpp:12`.
std::string describe(const Node& node);

/// Names the nodes of one lineage in a dump.
class NodeLabels {
 public:
  NodeLabels(const std::vector<PlannedStage>& plan, DumpOptions options);

  [[nodiscard]] std::size_t numberOf(const Node& node) const;

  /// As `describe`, with the storage level.
  [[nodiscard]] std::string labelOf(const Node& node) const;

 private:
  bool stable_;
  std::vector<std::size_t> sortedIds_;
};

}  // namespace tindra::detail
