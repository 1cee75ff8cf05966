#pragma once

#include <string>

#include "tindra/lineage/dependency.hpp"
#include "tindra/lineage/dump_options.hpp"

namespace tindra::detail {

/// The lineage as an indented tree, in Spark's shape.
std::string debugString(const NodePtr& target, DumpOptions options);

/// The lineage as a Graphviz graph, with a box around each stage.
std::string dotGraph(const NodePtr& target, DumpOptions options);

}  // namespace tindra::detail
