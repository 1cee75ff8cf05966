#include "tindra/rdd/storage_ops.hpp"

#include <fmt/core.h>

#include "io/path.hpp"
#include "lineage/node_labels.hpp"
#include "rdd/engine.hpp"
#include "storage/cache.hpp"
#include "tindra/rdd/context.hpp"

namespace tindra::detail {
namespace {

void requestCheckpoint(const Handle& rdd, Checkpoints::Write write) {
  if (!rdd.node()->op()->checkpoint) rdd.engine()->checkpoints.request(rdd.node(), std::move(write));
}

/// The directory is listed by name, which puts part 100000 before part 20000.
std::vector<std::string> partFiles(const std::string& directory, std::size_t count) {
  std::vector<std::string> files;
  files.reserve(count);
  for (std::size_t partition = 0; partition < count; ++partition)
    files.push_back(joinPath(directory, fmt::format("part-{:05}", partition)));
  return files;
}

}  // namespace

void setName(const Handle& rdd, std::string name) {
  rdd.node()->setName({std::move(name)});
}

void persist(const Handle& rdd, const BlockFormat& format, StorageLevel level, const CallSite& site) {
  Node& node = *rdd.node();
  const auto cache =
      level == StorageLevel::NONE
          ? node.cache()
          : node.persist(std::make_shared<Cache>(rdd.engine()->blocks, format, level, node.id(),
                                                 describe(node), rdd.engine()->log));
  if (!cache) return;
  if (cache->level() != level) {
    throw IllegalState(site.describe(fmt::format(
        "the RDD has the storage level '{}' already; unpersist it first", description(cache->level()))));
  }
  rdd.engine()->notePersisted(rdd.node());
}

void unpersist(const Handle& rdd) {
  rdd.node()->unpersist();
}

void checkpoint(const Handle& rdd, ObjectFormat format, const CallSite& site) {
  const std::string parent = rdd.engine()->checkpoints.directory();
  if (parent.empty())
    throw IllegalState(site.describe("there is no checkpoint directory; call setCheckpointDir first"));
  const std::string directory = joinPath(parent, fmt::format("rdd-{}", rdd.node()->id()));
  requestCheckpoint(rdd, [directory, format = std::move(format)](const Handle& due, const CallSite& action) {
    saveObjects(due, directory, {.overwrite = true}, format, action);
    const Handle stored = readObjects(due.engine(), partFiles(directory, due.numPartitions()), format, action,
                                      "ReliableCheckpointRDD");
    stored.node()->setName({});
    due.node()->cutLineage(stored.node(), directory);
  });
}

void localCheckpoint(const Handle& rdd, const BlockFormat& format, const CallSite& site) {
  requestCheckpoint(rdd, [&format, site](const Handle& due, const CallSite& action) {
    // A cache of its own, so that `unpersist` cannot drop what can no longer be computed.
    const auto cache = std::make_shared<Cache>(due.engine()->blocks, format, StorageLevel::MEMORY_AND_DISK,
                                               due.node()->id(), describe(*due.node()), due.engine()->log);
    due.runJob(action, [&](std::size_t, const Computation& computation) {
      cache->read(
          computation.partition, computation.task, [&](Sink sink) { return computation.pushParent(sink); },
          [](Batch) { return false; });
    });
    const auto read = [cache, site](const Computation& computation, Sink sink) {
      const auto lost = [&](Sink) -> bool {
        throw IoError(site.describe(
            "its data is damaged and cannot be computed again; checkpoint() keeps data in reliable storage"));
      };
      return cache->read(computation.partition, computation.task, lost, sink);
    };
    due.node()->cutLineage(due.derive({"LocalCheckpointRDD", action, due.numPartitions(), {}, read}).node(),
                           "");
  });
}

}  // namespace tindra::detail
