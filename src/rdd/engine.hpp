#pragma once

#include <sys/types.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "base/log.hpp"
#include "events/event_bus.hpp"
#include "events/metrics_listener.hpp"
#include "events/progress_bar.hpp"
#include "io/file_systems.hpp"
#include "lineage/node.hpp"
#include "rdd/checkpoints.hpp"
#include "rdd/settings.hpp"
#include "rdd/ui_service.hpp"
#include "scheduler/dag_scheduler.hpp"
#include "shuffle/transport.hpp"
#include "storage/block_store.hpp"

namespace tindra::detail {

/// The parts of one context, wired together. Its RDDs share it, so it may outlive the `Context`. Thread-safe.
class Engine : public std::enable_shared_from_this<Engine> {
 public:
  explicit Engine(Conf userConf);

  [[nodiscard]] NodePtr newNode(NodeSpec spec) {
    return std::make_shared<Node>(nextNodeId_++, std::move(spec));
  }

  /// Whether this process is a fork of the one that made the engine, and so lacks its threads.
  [[nodiscard]] bool isForked() const;
  void stop();

  [[nodiscard]] std::optional<std::string> uiUrl() const { return ui_ ? ui_->url() : std::nullopt; }

  /// The local properties of the calling thread.
  [[nodiscard]] Properties properties() const;
  [[nodiscard]] Properties& editProperties();

  void notePersisted(const NodePtr& node);
  [[nodiscard]] std::vector<NodePtr> persistedNodes();

  const Conf conf;  ///< With the defaults of base/conf_keys.cpp filled in.
  const Settings settings;
  const std::shared_ptr<Log> log;
  const std::shared_ptr<MemoryBudget> memory;
  const std::shared_ptr<BlockStore> blocks;
  const std::shared_ptr<ShuffleTransport> transport;
  const std::shared_ptr<MetricsListener> metrics;
  FileSystems fileSystems;
  Checkpoints checkpoints;
  EventBus events;
  UsageReporter usage{*blocks, *memory, events};
  DagScheduler scheduler;

 private:
  void startReporting();

  std::shared_ptr<ProgressBar> progressBar_;  // null if it is off
  const pid_t process_;
  std::atomic<std::size_t> nextNodeId_ = 0;
  std::atomic<bool> hasProperties_ = false;
  std::mutex mutex_;  // guards persisted_
  std::map<std::size_t, std::weak_ptr<Node>> persisted_;
  std::unique_ptr<UiService> ui_;  // may be null; last, since its threads use the rest
};

}  // namespace tindra::detail
