// The web UI and event log of a running context.

#include <fmt/format.h>
#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <condition_variable>
#include <filesystem>

#include "base/conf_keys.hpp"
#include "rdd/engine.hpp"
#include "tindra/base/error.hpp"
#include "ui/quiet_thread.hpp"
#include "ui/recorder.hpp"
#include "ui/redaction.hpp"
#include "ui/translator.hpp"

namespace tindra::ui {
namespace {

using detail::Engine;
using detail::LogComponent;

/// How often memory is sampled and the log written, and so the most that a crash loses.
constexpr std::chrono::milliseconds kTick{100};

std::string userName() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  ::getpwuid_r(::geteuid(), &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? found->pw_name : std::to_string(::geteuid());
}

EnvironmentUpdate environmentOf(const Engine& engine) {
  const detail::Settings& settings = engine.settings;
  Conf conf = engine.conf;
  const std::string origin{detail::kDefaultOrigin};
  conf.setIfMissing("spark.master", settings.master, origin)
      .setIfMissing("spark.app.name", settings.appName, origin);
  conf.setIfMissing("spark.default.parallelism", std::to_string(settings.parallelism), origin);
  if (!conf.contains("spark.driver.memory"))
    conf.setIfMissing("spark.executor.memory", fmt::format("{}m", settings.memory.total >> 20U), origin);
  conf.setIfMissing("spark.local.dir", fmt::to_string(fmt::join(settings.localDirs, ",")), origin);

  EnvironmentUpdate environment;
  for (const auto& [key, value] : conf.getAll())
    environment.settings.push_back({key, value, conf.originOf(key)});
  utsname system{};
  ::uname(&system);
  std::error_code ignored;
  environment.system = {{"host.name", system.nodename},
                        {"os.arch", system.machine},
                        {"os.name", system.sysname},
                        {"os.version", system.release},
                        {"process.id", std::to_string(::getpid())},
                        {"user.dir", std::filesystem::current_path(ignored).string()}};
  if (!redact(environment, conf.get("spark.redaction.regex")))
    detail::rejectSetting(conf, "spark.redaction.regex", "a regular expression");
  return environment;
}

std::string logDirectoryOf(const Conf& conf) {
  std::string directory = conf.get("spark.eventLog.dir");
  if (directory.starts_with("file:///")) directory.erase(0, std::string_view{"file://"}.size());
  if (directory.starts_with("file:/") && !directory.starts_with("file://"))
    directory.erase(0, std::string_view{"file:"}.size());
  if (directory.empty() || directory.find("://") != std::string::npos)
    detail::rejectSetting(conf, "spark.eventLog.dir", "a local folder");
  return directory;
}

std::optional<Retention> retentionOf(const Conf& conf) {
  if (!conf.getBoolean("spark.ui.enabled")) return std::nullopt;
  const auto limit = [&](std::string_view key) { return static_cast<std::size_t>(conf.getInt(key)); };
  return Retention{limit("spark.ui.retainedJobs"), limit("spark.ui.retainedStages"),
                   limit("spark.ui.retainedTasks")};
}

class LiveUi final : public detail::UiService {
 public:
  explicit LiveUi(Engine& engine)
      : engine_(&engine), recorder_(std::make_shared<Recorder>(retentionOf(engine.conf), engine.log)) {
    EnvironmentUpdate environment = environmentOf(engine);
    // First, so that a port in use leaves no log behind.
    if (engine.conf.getBoolean("spark.ui.enabled")) serve();
    announce(std::move(environment));
    engine.events.add(std::make_shared<Translator>(
        [recorder = recorder_](Event event) { recorder->add(std::move(event)); }));
    if (url_) engine.log->info(LogComponent::ui, "the web UI is at {}", *url_);
    ticker_ = startQuietThread([this] { tick(); });
  }
  LiveUi(const LiveUi&) = delete;
  LiveUi& operator=(const LiveUi&) = delete;
  ~LiveUi() override { LiveUi::stop(); }

  [[nodiscard]] std::optional<std::string> url() const override { return url_; }

  void stop() override {
    std::call_once(stopped_, [this] {
      {
        const std::lock_guard lock{mutex_};
        isStopping_ = true;
      }
      stopRequested_.notify_one();
      ticker_.join();
      recorder_->add(ApplicationEnd{currentTime()});
      recorder_->finish();
      server_.reset();
    });
  }

 private:
  void serve() {
    const Conf& conf = engine_->conf;
    const Address address{conf.get("tindra.ui.host"), static_cast<int>(conf.getInt("spark.ui.port")),
                          static_cast<int>(conf.getInt("spark.port.maxRetries"))};
    if (address.host.empty()) detail::rejectSetting(conf, "tindra.ui.host", "an address of this machine");
    try {
      server_.emplace(address, [this](const Request& request) { return respond(*recorder_, request); });
      url_ = server_->url();
    } catch (const IoError& error) {
      const std::string problem =
          fmt::format("the web UI {}; see spark.ui.port and tindra.ui.host", error.what());
      if (!detail::isUiOnlyByDefault(*engine_)) throw IoError(problem);
      engine_->log->warn(LogComponent::ui, "{}", problem);
    }
  }

  void announce(EnvironmentUpdate environment) {
    const Micros now = currentTime();
    const std::string id = engine_->conf.getBoolean("spark.eventLog.enabled")
                               ? recorder_->startLog(logDirectoryOf(engine_->conf), now / kMillisecond)
                               : applicationIdFor(now / kMillisecond);
    const detail::Settings& settings = engine_->settings;
    recorder_->add(LogStart{TINDRA_VERSION});
    recorder_->add(ApplicationStart{id, settings.appName, userName(), now});
    recorder_->add(ExecutorAdded{static_cast<std::int64_t>(settings.threads), now});
    recorder_->add(BlockManagerAdded{static_cast<std::int64_t>(settings.memory.total), now});
    recorder_->add(std::move(environment));
    recorder_->flush();
  }

  void tick() {
    std::unique_lock lock{mutex_};
    while (!stopRequested_.wait_for(lock, kTick, [this] { return isStopping_; })) {
      lock.unlock();
      try {
        engine_->usage.report();
      } catch (const std::exception& error) {
        engine_->log->warn(LogComponent::ui, "cannot sample memory: {}", error.what());
      }
      recorder_->flush();
      lock.lock();
    }
  }

  Engine* engine_;
  std::shared_ptr<Recorder> recorder_;
  std::optional<HttpServer> server_;
  std::optional<std::string> url_;
  std::once_flag stopped_;
  std::mutex mutex_;  // guards isStopping_
  std::condition_variable stopRequested_;
  bool isStopping_ = false;
  std::thread ticker_;
};

}  // namespace

void registerTarget() noexcept {
  detail::registerUi(
      [](Engine& engine) -> std::unique_ptr<detail::UiService> { return std::make_unique<LiveUi>(engine); });
}

}  // namespace tindra::ui
