#include "rdd/ui_service.hpp"

#include "base/conf_keys.hpp"
#include "rdd/engine.hpp"

namespace tindra::detail {
namespace {

constinit std::atomic<UiFactory> linkedUi = nullptr;

}  // namespace

void registerUi(UiFactory factory) noexcept {
  linkedUi = factory;
}

bool isUiOnlyByDefault(const Engine& engine) {
  return engine.conf.originOf("spark.ui.enabled") == "tindra submit";
}

std::unique_ptr<UiService> startUi(Engine& engine) {
  const bool wantsLog = engine.conf.getBoolean("spark.eventLog.enabled");
  if (!wantsLog && !engine.conf.getBoolean("spark.ui.enabled")) return nullptr;
  if (const UiFactory factory = linkedUi) return factory(engine);
  if (wantsLog || !isUiOnlyByDefault(engine)) {
    rejectSetting(engine.conf, wantsLog ? "spark.eventLog.enabled" : "spark.ui.enabled",
                  "false in a program that does not link the CMake target tindra::ui");
  }
  engine.log->info(LogComponent::ui, "there is no web UI, as this program does not link tindra::ui");
  return nullptr;
}

}  // namespace tindra::detail
