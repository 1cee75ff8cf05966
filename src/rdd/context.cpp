#include "tindra/rdd/context.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <random>

#include "io/path.hpp"
#include "rdd/engine.hpp"
#include "storage/cache.hpp"

namespace tindra {
namespace {

constexpr std::string_view kJobGroupKey = "spark.jobGroup.id";
constexpr std::string_view kJobDescriptionKey = "spark.job.description";

}  // namespace

Context::Context(Conf conf) : engine_(std::make_shared<detail::Engine>(std::move(conf))) {}

// The source keeps the engine, so that it stays safe to use.
// NOLINTBEGIN(performance-move-constructor-init)
Context::Context(Context&& other) noexcept
    : engine_(other.engine_), isOwner_(std::exchange(other.isOwner_, false)) {}

// NOLINTEND(performance-move-constructor-init)

Context& Context::operator=(Context&& other) noexcept {
  Context taken{std::move(other)};
  std::swap(engine_, taken.engine_);
  std::swap(isOwner_, taken.isOwner_);
  return *this;
}

Context::~Context() {
  if (!isOwner_) return;
  if (engine_->isForked()) {
    // The engine's threads are in the parent, so it can be neither stopped nor destroyed. It is kept for
    // good.
    union Abandoned {
      std::shared_ptr<detail::Engine> engine;
      ~Abandoned() {}  // NOLINT(modernize-use-equals-default): that would be deleted
    } const abandoned{engine_};
    return;
  }
  try {
    engine_->stop();
  } catch (const std::exception& error) {
    engine_->log->warn(detail::LogComponent::context, "{}", error.what());
  }
}

Rdd<std::int64_t> Context::range(std::int64_t start, std::int64_t end, std::int64_t step,
                                 PartitionCount numSlices, Where where) const {
  const CallSite site{"range", where};
  if (step == 0) site.reject("the step cannot be 0");
  const std::size_t slices = numSlices.checkedOr(defaultParallelism(), site);
  // Unsigned arithmetic wraps, which is right even where a difference exceeds the signed range.
  const auto first = static_cast<std::uint64_t>(start);
  const auto stride = static_cast<std::uint64_t>(step);
  std::uint64_t size = 0;
  if (step > 0 && start < end) size = (static_cast<std::uint64_t>(end) - first - 1) / stride + 1;
  if (step < 0 && start > end) size = (first - static_cast<std::uint64_t>(end) - 1) / (0 - stride) + 1;

  const auto compute = [=](const detail::Computation& computation, detail::Sink sink) {
    const std::size_t begin = detail::sliceStart(computation.partition, slices, size);
    const std::size_t count = detail::sliceStart(computation.partition + 1, slices, size) - begin;
    detail::BatchWriter<std::int64_t> writer{computation.task, sink};
    return writer.emitEach(count, [base = first + begin * stride, stride](std::size_t i) {
      return static_cast<std::int64_t>(base + i * stride);
    }) && writer.flush();
  };
  return Rdd<std::int64_t>{
      detail::Handle{engine_, {"ParallelCollectionRDD", site, slices, {}, compute}}.alias(site)};
}

void Context::addFileSystem(std::string_view scheme, std::shared_ptr<FileSystem> fileSystem) const {
  engine_->fileSystems.add(scheme, std::move(fileSystem));
}

void Context::setCheckpointDir(const std::string& directory) const {
  engine_->fileSystems.find(directory)->makeDirectories(directory);
  // Made absolute now, since the host may change directory.
  const std::string parent =
      detail::schemeOf(directory).empty() ? std::filesystem::absolute(directory).string() : directory;
  std::random_device random;
  engine_->checkpoints.setDirectory(
      detail::joinPath(parent, fmt::format("{:08x}{:08x}", random(), random())));
}

void Context::setLocalProperty(const std::string& key, std::optional<std::string> value) const {
  Properties& properties = engine_->editProperties();
  if (value)
    properties[key] = std::move(*value);
  else
    properties.erase(key);
}

std::optional<std::string> Context::getLocalProperty(std::string_view key) const {
  const Properties properties = engine_->properties();
  const auto found = properties.find(key);
  return found == properties.end() ? std::nullopt : std::optional{found->second};
}

void Context::setJobGroup(std::string groupId, std::string description) const {
  setLocalProperty(std::string{kJobGroupKey}, std::move(groupId));
  setJobDescription(std::move(description));
}

void Context::clearJobGroup() const {
  setLocalProperty(std::string{kJobGroupKey}, std::nullopt);
  setLocalProperty(std::string{kJobDescriptionKey}, std::nullopt);
}

void Context::setJobDescription(std::string description) const {
  setLocalProperty(std::string{kJobDescriptionKey}, std::move(description));
}

void Context::cancelJob(std::size_t jobId) const {
  engine_->scheduler.cancel([&](const JobInfo& job) { return job.id == jobId; }, "");
}

void Context::cancelJobGroup(std::string_view groupId) const {
  const auto isInGroup = [&](const JobInfo& job) {
    const auto group = job.properties.find(kJobGroupKey);
    return group != job.properties.end() && group->second == groupId;
  };
  engine_->scheduler.cancel(isInGroup, fmt::format(" with its job group '{}'", groupId));
}

void Context::cancelAllJobs() const {
  engine_->scheduler.cancel([](const JobInfo&) { return true; }, " with all other jobs");
}

void Context::stop() const {
  engine_->stop();
}

bool Context::isStopped() const {
  return engine_->scheduler.isStopped();
}

Metrics Context::metrics() const {
  return engine_->metrics->snapshot();
}

void Context::addListener(std::shared_ptr<Listener> listener) const {
  if (!listener) throw InvalidArgument("the listener is null");
  engine_->events.add(std::move(listener));
}

void Context::setLogLevel(std::string_view level) const {
  engine_->log->setLevel(level);
}

void Context::setLogLevel(std::string_view component, std::string_view level) const {
  engine_->log->setLevel(component, level);
}

std::optional<std::string> Context::uiWebUrl() const {
  return engine_->uiUrl();
}

std::map<std::size_t, StorageInfo> Context::getPersistentRDDs() const {
  std::map<std::size_t, StorageInfo> byId;
  for (const detail::NodePtr& node : engine_->persistedNodes()) {
    const auto cache = node->cache();
    if (!cache) continue;
    const auto usage = cache->usage();
    byId[node->id()] = {node->name().text, cache->level(),    node->numPartitions(),
                        usage.blocks,      usage.memoryBytes, usage.diskBytes};
  }
  return byId;
}

const Conf& Context::getConf() const {
  return engine_->conf;
}

const std::string& Context::master() const {
  return engine_->settings.master;
}

const std::string& Context::appName() const {
  return engine_->settings.appName;
}

std::size_t Context::defaultParallelism() const {
  return engine_->settings.parallelism;
}

}  // namespace tindra
