#include "base/unknown_keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <vector>

#include "base/conf_keys.hpp"
#include "base/text.hpp"

namespace tindra::detail {
namespace {

constexpr std::string_view kSparkPrefix = "spark.";
constexpr std::string_view kTindraPrefix = "tindra.";

/// How Spark's other keys go on after `spark.`. Being absent from here only makes the warning less specific.
constexpr std::string_view kSparkOnly =
    "acls. admin. api. app.attempt. app.id appStateStore. archives authenticate barrier. blockManager. "
    "broadcast. buffer. checkpoint. cleaner. connect. cores.max decommission. deploy. diskStore. "
    "driver.bindAddress driver.blockManager. driver.cores driver.default driver.extra driver.host "
    "driver.log. driver.maxResultSize driver.memoryOverhead driver.port driver.resource driver.supervise "
    "driver.userClassPathFirst dynamicAllocation. eventLog.buffer. eventLog.compress eventLog.log "
    "eventLog.longForm. eventLog.overwrite eventLog.rolling. excludeOnFailure. executor.decommission. "
    "executor.default executor.extra executor.heartbeat executor.id executor.instances executor.logs. "
    "executor.memoryOverhead executor.metrics. executor.pyspark. executor.resource "
    "executor.userClassPathFirst executorEnv. extraListeners files graphx. hadoop history. hive. io. jars "
    "kerberos. kryo kubernetes. locality. log.callerContext log.structuredLogging. logConf master.rest. "
    "master.ui. memory.offHeap. metrics. modify. network. plugins pyspark. python. r. rdd. "
    "redaction.string. reducer. resources. rpc. scheduler. security. serializer shuffle.accurateBlock "
    "shuffle.checksum. shuffle.compress shuffle.detectCorrupt shuffle.file. shuffle.io. shuffle.manager "
    "shuffle.mapOutput. shuffle.push. shuffle.registration. shuffle.service. shuffle.sort. shuffle.spill "
    "shuffle.unsafe. speculation sql. ssl. stage. standalone. storage.blockManager storage.decommission. "
    "storage.memoryMapThreshold storage.replication. storage.unroll streaming. submit. task.cpus "
    "task.maxDirectResultSize task.reaper. task.resource. ui.custom. ui.dagGraph. ui.filters "
    "ui.killEnabled ui.liveUpdate. ui.prometheus. ui.proxy ui.retainedDeadExecutors ui.reverseProxy "
    "ui.store. ui.threadDump ui.timeline ui.view. unsafe. worker. yarn.";

bool isSparkOnly(std::string_view key) {
  if (!key.starts_with(kSparkPrefix)) return false;
  key.remove_prefix(kSparkPrefix.size());
  return std::ranges::any_of(std::views::split(kSparkOnly, ' '), [&](const auto& start) {
    return key.starts_with(std::string_view{start.begin(), start.end()});
  });
}

/// The fewest insertions, deletions and replacements of a character that turn one text into the other.
std::size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

std::string_view afterFirstDot(std::string_view key) {
  return key.substr(key.find('.') + 1);
}

/// Tindra's key that `key` most resembles, or nothing if none is close.
std::string_view nearestKey(std::string_view key, bool isReserved) {
  // Two edits swap a pair of letters. A program's own key gets no more benefit of the doubt than that.
  const std::size_t mostEdits = isReserved && key.size() > 16 ? 3 : 2;
  const std::string typed = normalized(key);
  std::string_view nearest;
  std::size_t fewest = mostEdits + 1;
  for (const ConfKey& known : confKeys()) {
    const std::string name = normalized(known.name);
    std::size_t edits = editDistance(typed, name);
    if (isReserved) edits = std::min(edits, 1 + editDistance(afterFirstDot(typed), afterFirstDot(name)));
    if (typed.find('.') != std::string::npos && typed == afterFirstDot(name)) edits = 1;
    if (edits < fewest) {
      fewest = edits;
      nearest = known.name;
    }
  }
  return nearest;
}

}  // namespace

std::optional<std::string> warningAboutKey(std::string_view key, std::string_view origin) {
  if (std::ranges::find(confKeys(), key, &ConfKey::name) != confKeys().end()) return std::nullopt;
  if (isSparkOnly(key))
    return fmt::format("{} (from {}) is ignored: this setting of Spark's means nothing to Tindra", key,
                       origin);
  const bool isReserved = key.starts_with(kSparkPrefix) || key.starts_with(kTindraPrefix);
  if (const std::string_view nearest = nearestKey(key, isReserved); !nearest.empty())
    return fmt::format("{} (from {}) is ignored: did you mean {}?", key, origin, nearest);
  if (isReserved) return fmt::format("{} (from {}) is ignored: Tindra has no such setting", key, origin);
  return std::nullopt;
}

}  // namespace tindra::detail
