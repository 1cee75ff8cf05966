#include <fmt/core.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "lineage/dumps.hpp"
#include "lineage/node_labels.hpp"

namespace tindra::detail {
namespace {

/// Leaves out the middle of a long label, such as a list of paths. Graphviz rejects one of over 16 KB.
std::string shortened(std::string label) {
  constexpr std::size_t kBytesAtEachEnd = 200;
  if (label.size() <= 3 * kBytesAtEachEnd) return label;
  const auto characterFrom = [&](std::size_t offset) {
    const std::size_t last = offset + 3;  // UTF-8 has no more continuation bytes than that
    while (offset < last && (static_cast<unsigned char>(label[offset]) & 0xC0U) == 0x80U) ++offset;
    return offset;
  };
  const std::size_t first = characterFrom(kBytesAtEachEnd);
  label.replace(first, characterFrom(label.size() - kBytesAtEachEnd) - first, "...");
  return label;
}

/// Makes `text`, which may hold a user's name or path, literal inside a quoted label.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    if (c == '&')
      result += "&amp;";
    else
      result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return result;
}

}  // namespace

std::string dotGraph(const NodePtr& target, DumpOptions options) {
  std::vector<PlannedStage> plan = planStages(target);
  const NodeLabels labels{plan, options};
  // An RDD that two stages compute is drawn in both, as Spark's UI does.
  const auto vertex = [&](std::size_t stage, const Node& node) {
    return fmt::format("s{}r{}", stage, labels.numberOf(node));
  };

  std::string boxes;
  std::string edges;
  boost::unordered_flat_map<const StageOutput*, std::size_t> stageOf;
  for (std::size_t index = 0; index < plan.size(); ++index) {
    PlannedStage& stage = plan[index];
    stageOf.emplace(stage.output.get(), index);
    const auto drawEdges = [&](std::span<const Dependency> dependencies, const Node& child) {
      for (const Dependency& dependency : dependencies) {
        const std::size_t from = dependency.output ? stageOf.at(dependency.output.get()) : index;
        const char* style = dependency.kind == DependencyKind::shuffle ? " [label=\"shuffle\", style=bold]"
                            : dependency.output                        ? " [label=\"summary\", style=dashed]"
                                                                       : "";
        edges +=
            fmt::format("  {} -> {}{};\n", vertex(from, *dependency.parent), vertex(index, child), style);
      }
    };

    const std::size_t tasks = stage.last->numPartitions();
    boxes += fmt::format("  subgraph cluster_{0} {{\n    label=\"Stage {0}: {1} task{2}\";\n", index, tasks,
                         tasks == 1 ? "" : "s");
    std::ranges::sort(stage.nodes, {}, &Node::id);
    for (const NodePtr& node : stage.nodes) {
      boxes += fmt::format("    {} [label=\"{}\"{}];\n", vertex(index, *node),
                           escaped(shortened(labels.labelOf(*node))),
                           node->cache() ? ", style=filled, fillcolor=palegreen" : "");
      drawEdges(node->op()->dependencies, *node);
    }
    boxes += "  }\n";
    if (stage.output) drawEdges(std::span{stage.output->inputs()}.subspan(1), *stage.last);
  }
  return "digraph lineage {\n  node [shape=box];\n" + boxes + edges + "}\n";
}

}  // namespace tindra::detail
