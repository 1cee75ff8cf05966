#include "lineage/node_labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "storage/cache.hpp"

namespace tindra::detail {
namespace {

/// The last part of each path in a comma-separated list.
std::string withoutFolders(const std::string& paths) {
  std::string names;
  for (const auto path : std::views::split(paths, ',')) {
    std::string_view name{path.begin(), path.end()};
    name = name.substr(0, name.find_last_not_of('/') + 1);
    if (!names.empty()) names += ',';
    names += name.substr(name.rfind('/') + 1);
  }
  return names;
}

std::string format(const std::string& name, const Node& node, std::size_t number, const std::string& site) {
  return fmt::format("{}{}{}[{}] at {}", name, name.empty() ? "" : " ", node.kind(), number, site);
}

}  // namespace

std::string describe(const Node& node) {
  return format(node.name().text, node, node.id(), node.site().toString());
}

NodeLabels::NodeLabels(const std::vector<PlannedStage>& plan, DumpOptions options) : stable_(options.stable) {
  for (const PlannedStage& stage : plan) {
    for (const NodePtr& node : stage.nodes) sortedIds_.push_back(node->id());
  }
  std::ranges::sort(sortedIds_);
  sortedIds_.erase(std::unique(sortedIds_.begin(), sortedIds_.end()), sortedIds_.end());
}

std::size_t NodeLabels::numberOf(const Node& node) const {
  if (!stable_) return node.id();
  return static_cast<std::size_t>(std::ranges::lower_bound(sortedIds_, node.id()) - sortedIds_.begin());
}

std::string NodeLabels::labelOf(const Node& node) const {
  const auto cache = node.cache();
  const std::string level = cache ? fmt::format(" [{}]", description(cache->level())) : "";
  if (!stable_) return describe(node) + (level.empty() ? " []" : level);
  const Node::Name name = node.name();
  return format(name.isPath ? withoutFolders(name.text) : name.text, node, numberOf(node),
                node.site().operation) +
         level;
}

}  // namespace tindra::detail
