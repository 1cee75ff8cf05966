#include <fmt/core.h>

#include <boost/unordered/unordered_flat_set.hpp>

#include "base/text.hpp"
#include "lineage/dumps.hpp"
#include "lineage/node_labels.hpp"
#include "storage/cache.hpp"

namespace tindra::detail {
namespace {

/// A tree repeats a shared parent's subtree, which can double its size with every level.
constexpr std::size_t kLinesBeforeBackReferences = 1000;

/// Where a node's lines go. The children of a stage hang from a bar below its partition count.
struct Indent {
  std::string firstLine;
  std::string children;
};

std::string barBelow(const std::string& count) {
  const std::size_t left = (count.size() - 1) / 2;
  return std::string(left, ' ') + "|" + std::string(count.size() - left, ' ');
}

Indent stageIndent(const Node& node, const std::string& branch, const std::string& belowBranch) {
  const std::string count = fmt::format("({})", node.numPartitions());
  return {branch + count + " ", belowBranch + barBelow(count)};
}

Indent indentOf(const Dependency& dependency, const std::string& childIndent, bool isLast) {
  if (dependency.kind != DependencyKind::shuffle) return {childIndent, childIndent};
  const std::string outer = childIndent.substr(0, childIndent.rfind('|'));
  return stageIndent(*dependency.parent, outer + "+-", outer + (isLast ? "  " : "| "));
}

}  // namespace

std::string debugString(const NodePtr& target, DumpOptions options) {
  const NodeLabels labels{planStages(target), options};
  boost::unordered_flat_set<const Node*> printed;
  std::vector<std::pair<NodePtr, Indent>> toPrint{{target, stageIndent(*target, "", "")}};
  std::string text;
  for (std::size_t line = 0; !toPrint.empty(); ++line) {
    const auto [node, indent] = std::move(toPrint.back());
    toPrint.pop_back();
    text += (line == 0 ? "" : "\n") + indent.firstLine + labels.labelOf(*node);

    std::vector<Dependency> parents = node->op()->dependencies;
    // A summary is made from an RDD that is among the parents anyway.
    std::erase_if(parents, [](const Dependency& parent) { return parent.kind == DependencyKind::summary; });
    const bool repeated = !printed.insert(node.get()).second;
    if (repeated && line >= kLinesBeforeBackReferences && !parents.empty()) {
      text += " (see above)";
      continue;
    }
    if (const auto cache = node->cache(); cache && !options.stable && cache->usage().blocks > 0) {
      const BlockStore::Usage usage = cache->usage();
      text += fmt::format("\n{}{}    CachedPartitions: {}; MemorySize: {}; DiskSize: {}", indent.children,
                          line == 0 ? " " : "", usage.blocks, formatBytes(usage.memoryBytes),
                          formatBytes(usage.diskBytes));
    }
    for (auto parent = parents.rbegin(); parent != parents.rend(); ++parent) {
      toPrint.emplace_back(parent->parent, indentOf(*parent, indent.children, parent == parents.rbegin()));
    }
  }
  return text;
}

}  // namespace tindra::detail
