#include "base/conf_keys.hpp"

#include <fmt/core.h>

#include <array>
#include <string>

#include "base/log.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

using enum ConfKey::Type;

constexpr auto kKeys = std::to_array<ConfKey>({
    {"spark.master", text, "local[*]", {}},
    {"spark.app.name", text, "tindra", {}},
    {"spark.executor.cores", integer, "", {1, 4096}},
    {"spark.default.parallelism", integer, "", {1, 10'000'000}},
    {"spark.task.maxFailures", integer, "1", {1, 1000}},

    {"spark.executor.memory", mebibytes, "", {64}},
    {"spark.driver.memory", mebibytes, "", {64}},
    {"spark.memory.fraction", fraction, "0.6", {}},
    {"spark.memory.storageFraction", fraction, "0.5", {}},
    {"spark.storage.memoryFraction", fraction, "1", {}},
    {"spark.shuffle.memoryFraction", fraction, "1", {}},
    {"spark.local.dir", text, "", {}},

    {"spark.log.level", logLevel, "WARN", {}, "INFO"},
    {"tindra.log.level.context", logLevel, "", {}},
    {"tindra.log.level.conf", logLevel, "", {}},
    {"tindra.log.level.scheduler", logLevel, "", {}},
    {"tindra.log.level.task", logLevel, "", {}},
    {"tindra.log.level.io", logLevel, "", {}},
    {"tindra.log.level.memory", logLevel, "", {}},
    {"tindra.log.level.events", logLevel, "", {}},
    {"tindra.log.level.ui", logLevel, "", {}},
    {"tindra.log.pattern", text, "%Y-%m-%d %T.%e %l tindra.%n: %v", {}},
    {"tindra.log.file", text, "", {}},
    {"spark.ui.showConsoleProgress", boolean, "false", {}, "true"},
    {"spark.ui.consoleProgress.update.interval", milliseconds, "200ms", {1, 3'600'000}},

    {"spark.ui.enabled", boolean, "false", {}, "true"},
    {"spark.ui.port", integer, "4040", {0, 65535}},
    {"spark.port.maxRetries", integer, "16", {0, 65535}},
    {"tindra.ui.host", text, "127.0.0.1", {}},
    {"spark.ui.retainedJobs", integer, "1000", {1}},
    {"spark.ui.retainedStages", integer, "1000", {1}},
    {"spark.ui.retainedTasks", integer, "100000", {1}},
    {"spark.eventLog.enabled", boolean, "false", {}},
    {"spark.eventLog.dir", text, "/tmp/spark-events", {}},
    {"spark.redaction.regex",
     text,
     "(?i)secret|passw(or)?d|token|credential|(access|account|api|private)[._-]?key|://[^/@]*:[^/@]*@",
     {}},

    {"tindra.batchSize", integer, "1024", {1, 1'048'576}},
    {"tindra.shuffle.maxRunSize", bytes, "", {}},
    {"tindra.shuffle.maxBucketSize", bytes, "6m", {1}},
});

void checkRange(const Conf& conf, const ConfKey& key, std::int64_t amount, std::string_view unit) {
  const auto [least, most] = key.range;
  if (amount >= least && amount <= most) return;
  rejectSetting(conf, key.name,
                most == ConfKey::Range{}.most ? fmt::format("at least {}{}", least, unit)
                                              : fmt::format("from {0}{2} to {1}{2}", least, most, unit));
}

void check(const Conf& conf, const ConfKey& key) {
  switch (key.type) {
    case text:
      break;
    case boolean:
      static_cast<void>(conf.getBoolean(key.name));
      break;
    case integer:
      checkRange(conf, key, conf.getInt(key.name), "");
      break;
    case fraction:
      if (const double share = conf.getDouble(key.name); share < 0 || share > 1)
        rejectSetting(conf, key.name, "a number from 0 to 1");
      break;
    case bytes:
      checkRange(conf, key, static_cast<std::int64_t>(conf.getSizeAsBytes(key.name)), "b");
      break;
    case mebibytes:
      checkRange(conf, key, static_cast<std::int64_t>(conf.getSizeAsMb(key.name)), "m");
      break;
    case milliseconds:
      checkRange(conf, key, conf.getTimeAsMs(key.name), "ms");
      break;
    case logLevel:
      static_cast<void>(logLevelOf(conf, key.name));
      break;
  }
}

}  // namespace

std::span<const ConfKey> confKeys() {
  return kKeys;
}

Conf checkedWithDefaults(Conf conf) {
  for (const ConfKey& key : kKeys) {
    if (conf.contains(key.name))
      check(conf, key);
    else if (!key.defaultValue.empty())
      conf.set(std::string{key.name}, std::string{key.defaultValue}, std::string{kDefaultOrigin});
  }
  return conf;
}

void rejectSetting(std::string_view key, std::string_view value, std::string_view origin,
                   std::string_view expected) {
  throw InvalidArgument(fmt::format("{} is '{}' (from {}), but must be {}", key, value, origin, expected));
}

void rejectSetting(const Conf& conf, std::string_view key, std::string_view expected) {
  rejectSetting(key, conf.get(key, ""), conf.originOf(key), expected);
}

}  // namespace tindra::detail
