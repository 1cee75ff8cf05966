#include "tindra/rdd/partition_ops.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "io/subprocess.hpp"
#include "lineage/node.hpp"
#include "tindra/base/error.hpp"
#include "tindra/rdd/kernels/collection.hpp"
#include "tindra/rdd/reduce_actions.hpp"
#include "tindra/rdd/split.hpp"

namespace tindra::detail {
namespace {

constexpr std::string_view kUnionKind = "UnionRDD";

/// RDDs one after another.
class Concatenation {
 public:
  void add(NodePtr node) {
    if (node->numPartitions() == 0) return;
    starts_.push_back(size_);
    size_ += node->numPartitions();
    nodes_.push_back(std::move(node));
  }

  bool push(std::size_t partition, Task& task, Sink sink) const {
    const auto index =
        static_cast<std::size_t>(std::ranges::upper_bound(starts_, partition) - starts_.begin()) - 1;
    return nodes_[index]->compute(partition - starts_[index], task, sink);
  }

 private:
  std::vector<NodePtr> nodes_;
  std::vector<std::size_t> starts_;
  std::size_t size_ = 0;
};

/// The inputs of a union, looking through those that are unions too. A union built in a loop is as deep as it
/// is wide, and each task would otherwise descend through all of it.
Concatenation flatten(std::span<const Dependency> dependencies) {
  Concatenation all;
  std::vector<Dependency> toVisit(dependencies.rbegin(), dependencies.rend());
  while (!toVisit.empty()) {
    NodePtr node = std::move(toVisit.back().parent);
    toVisit.pop_back();
    const auto op = node->op();
    if (node->kind() == kUnionKind && node->numPartitions() > 0 && !node->cache() && !op->checkpoint) {
      toVisit.insert(toVisit.end(), op->dependencies.rbegin(), op->dependencies.rend());
    } else {
      all.add(std::move(node));
    }
  }
  return all;
}

}  // namespace

Handle unite(const std::shared_ptr<Engine>& engine, std::span<const Handle> inputs, const CallSite& site) {
  NodeSpec spec{kUnionKind.data(), site, 0, {}, nullptr};
  for (const Handle& input : inputs) {
    if (input.engine() != engine) site.reject("the RDDs belong to different contexts");
    spec.numPartitions += input.numPartitions();
    spec.dependencies.push_back({DependencyKind::range, input.node()});
  }
  spec.compute = [](const Computation& computation, Sink sink) {
    const auto& all = computation.task.stageAttachments().get(
        computation.dependencies.data(), [&] { return flatten(computation.dependencies); });
    return all.push(computation.partition, computation.task, sink);
  };
  return inputs.empty() ? Handle{engine, std::move(spec)} : inputs.front().derive(std::move(spec));
}

Handle coalesce(const Handle& input, std::size_t partitions, const CallSite& site) {
  const std::size_t before = input.numPartitions();
  const std::size_t after = std::min(before, partitions);
  const auto compute = [before, after](const Computation& computation, Sink sink) {
    const std::size_t end = sliceStart(computation.partition + 1, after, before);
    for (std::size_t partition = sliceStart(computation.partition, after, before); partition < end;
         ++partition) {
      if (!computation.pushPartition(0, partition, sink)) return false;
    }
    return true;
  };
  return input.derive({"CoalescedRDD", site, after, {{DependencyKind::narrow, input.node()}}, compute});
}

Handle zipNode(std::span<const Handle> inputs, const CallSite& site, Compute compute) {
  constexpr std::array kKinds{"ZippedPartitionsRDD2", "ZippedPartitionsRDD3", "ZippedPartitionsRDD4"};
  const Handle& first = inputs.front();
  NodeSpec spec{kKinds.at(inputs.size() - 2), site, first.numPartitions(), {}, std::move(compute)};
  for (const Handle& input : inputs) {
    first.checkCombinable(input, site);
    if (input.numPartitions() != first.numPartitions()) {
      site.reject(fmt::format("the RDDs must have the same number of partitions, not {} and {}",
                              first.numPartitions(), input.numPartitions()));
    }
    spec.dependencies.push_back({DependencyKind::oneToOne, input.node()});
  }
  return first.derive(std::move(spec));
}

void throwUnequalZip(const CallSite& site, std::size_t partition) {
  site.reject(fmt::format(
      "the RDDs must have the same number of elements in each partition, and differ in partition {}",
      partition));
}

RecordStorePtr storePartition(const Computation& computation, std::size_t parent, std::size_t partition,
                              void (*write)(Batch, RecordWriter&)) {
  RecordWriter writer{computation.task.memory(), BucketLayout::coarse(1)};
  computation.pushPartition(parent, partition, [&](Batch batch) {
    write(batch, writer);
    return true;
  });
  return writer.finish();
}

Summary partitionStarts(const Handle& input) {
  // The size of the last partition does not matter.
  return Summary::of(input.node(), std::max<std::size_t>(1, input.numPartitions()) - 1, &countElements,
                     [](const std::vector<const std::size_t*>& sizes) {
                       std::vector<std::size_t> starts{0};
                       for (const std::size_t* size : sizes) starts.push_back(starts.back() + *size);
                       return starts;
                     });
}

std::vector<std::string> splitCommand(std::string_view command) {
  std::vector<std::string> arguments;
  for (const std::string_view word : words(command)) arguments.emplace_back(word);
  return arguments;
}

Handle pipe(const Handle& input, std::vector<std::string> command, const PipeOptions& options,
            PrintLines print, const CallSite& site) {
  if (command.empty()) site.reject("the command is empty");
  auto compute = [command = std::move(command), options, print](const Computation& computation, Sink sink) {
    BatchWriter<std::string_view> writer{computation.task, sink};
    const auto onLines = [&](std::span<const std::string_view> lines) {
      return writer.emitEach(lines.size(), [lines](std::size_t i) { return lines[i]; }) && writer.flush();
    };
    const auto checkInterrupted = [&] { computation.task.checkInterrupted(); };
    Subprocess process{command, options.environment, onLines, checkInterrupted};
    std::string text;
    computation.pushParent([&](Batch batch) {
      text.clear();
      print(batch, text);
      return process.feed(text);
    });
    return process.finish();
  };
  return input.derive({"PipedRDD",
                       site,
                       input.numPartitions(),
                       {{DependencyKind::oneToOne, input.node()}},
                       std::move(compute)});
}

}  // namespace tindra::detail
