#pragma once

// How a context finds the target tindra::ui, on which it does not depend.

#include <memory>
#include <optional>
#include <string>

namespace tindra::detail {

class Engine;

/// The web UI and the event log of one context.
class UiService {
 public:
  virtual ~UiService() = default;

  /// Empty if there is only an event log.
  [[nodiscard]] virtual std::optional<std::string> url() const = 0;

  /// Finishes the log, closes the port and joins the threads. Thread-safe, and may be repeated.
  virtual void stop() = 0;
};

using UiFactory = std::unique_ptr<UiService> (*)(Engine& engine);

/// Called as a program that links tindra::ui starts.
void registerUi(UiFactory factory) noexcept;

/// Whether the UI is on only because that is the default under `tindra submit`. It then never fails a
/// program.
[[nodiscard]] bool isUiOnlyByDefault(const Engine& engine);

/// Null if the settings ask for neither the UI nor an event log.
/// @throws InvalidArgument if they do, and tindra::ui is not linked.
[[nodiscard]] std::unique_ptr<UiService> startUi(Engine& engine);

}  // namespace tindra::detail
