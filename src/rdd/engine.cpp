#include "rdd/engine.hpp"

#include <unistd.h>

#include "base/conf_keys.hpp"
#include "base/text.hpp"
#include "base/unknown_keys.hpp"
#include "events/log_listener.hpp"
#include "shuffle/local_transport.hpp"
#include "task/fiber.hpp"

namespace tindra::detail {
namespace {

/// Kept with the thread and not with the engine, since a later thread may get the same id.
auto& propertiesOfThisThread() {
  thread_local std::map<std::weak_ptr<const Engine>, Properties, std::owner_less<>> byEngine;
  return byEngine;
}

}  // namespace

Engine::Engine(Conf userConf)
    : conf(checkedWithDefaults(std::move(userConf))),
      settings(conf, machineLimits()),
      log(std::make_shared<Log>(conf)),
      memory(
          std::make_shared<MemoryBudget>(settings.memory, std::make_shared<SpillSpace>(settings.localDirs))),
      blocks(std::make_shared<BlockStore>()),
      transport(std::make_shared<LocalTransport>()),
      metrics(std::make_shared<MetricsListener>()),
      events(*log),
      scheduler(settings.threads, settings.mostAttempts,
                {memory, std::make_shared<StackPool>(), settings.batchSize, settings.mostBucketBytes}, events,
                usage),
      process_(::getpid()) {
  // Weak, because blocks and shuffles hold the budget.
  memory->setReclaimers({.evictBlock =
                             [weak = std::weak_ptr{blocks}](MemoryUse need) {
                               const auto store = weak.lock();
                               return store && store->evictOne(need);
                             },
                         .spillShuffle =
                             [weak = std::weak_ptr{transport}] {
                               const auto shuffles = weak.lock();
                               return shuffles && shuffles->spillOne();
                             }});
  events.add(metrics);
  startReporting();
  ui_ = startUi(*this);
}

void Engine::startReporting() {
  log->info(LogComponent::context, "'{}' starts on {} with {} and a budget of {}", settings.appName,
            settings.master, formatCount(settings.threads, "thread"), formatBytes(settings.memory.total));
  for (const auto& [key, value] : conf.getAll()) {
    if (const auto warning = warningAboutKey(key, conf.originOf(key)))
      log->warn(LogComponent::conf, "{}", *warning);
  }
  if (conf.getBoolean("spark.ui.showConsoleProgress") && ProgressBar::isPossible()) {
    const std::chrono::milliseconds interval{conf.getTimeAsMs("spark.ui.consoleProgress.update.interval")};
    progressBar_ = std::make_shared<ProgressBar>(*log, interval);
    events.add(progressBar_);
  }
  events.add(std::make_shared<LogListener>(*log));
}

bool Engine::isForked() const {
  return ::getpid() != process_;
}

void Engine::stop() {
  if (isForked()) return;
  scheduler.stop();
  if (progressBar_) progressBar_->stop();
  if (ui_) ui_->stop();
  checkpoints.clear();
  blocks->clear();
  transport->clear();
  memory->trim();
}

Properties Engine::properties() const {
  if (!hasProperties_) return {};
  const auto& byEngine = propertiesOfThisThread();
  const auto found = byEngine.find(weak_from_this());
  return found == byEngine.end() ? Properties{} : found->second;
}

Properties& Engine::editProperties() {
  hasProperties_ = true;
  auto& byEngine = propertiesOfThisThread();
  std::erase_if(byEngine, [](const auto& entry) { return entry.first.expired(); });
  return byEngine[weak_from_this()];
}

void Engine::notePersisted(const NodePtr& node) {
  const std::lock_guard lock{mutex_};
  std::erase_if(persisted_, [](const auto& entry) { return entry.second.expired(); });
  persisted_[node->id()] = node;
}

std::vector<NodePtr> Engine::persistedNodes() {
  std::vector<NodePtr> nodes;
  const std::lock_guard lock{mutex_};
  for (const auto& [id, weak] : persisted_) {
    if (NodePtr node = weak.lock()) nodes.push_back(std::move(node));
  }
  return nodes;
}

}  // namespace tindra::detail
