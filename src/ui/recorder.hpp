#pragma once

#include <mutex>
#include <optional>

#include "base/log.hpp"
#include "ui/event_log.hpp"
#include "ui/site.hpp"

namespace tindra::ui {

/// Takes the events of a running application to its log and its store. Tasks only append to a queue, unless
/// that is full: nothing is dropped, and memory stays bounded. Thread-safe.
class Recorder final : public Catalog {
 public:
  /// Without `retention` it keeps no store.
  Recorder(std::optional<Retention> retention, std::shared_ptr<detail::Log> log);

  /// Must come before any event. Returns the application's id.
  /// @throws IoError
  std::string startLog(const std::string& directory, std::int64_t number);

  void add(Event event);

  /// Handles the queued events. A log that cannot be written is given up, with a warning.
  void flush() noexcept;

  /// Flushes, and gives the log its final name.
  void finish() noexcept;

  [[nodiscard]] std::vector<Summary> list() override;
  [[nodiscard]] std::shared_ptr<Application> find(std::string_view id) override;

 private:
  void useLog(const std::function<void(EventLog&)>& use) noexcept;

  std::shared_ptr<Application> application_;  // null if there is no store
  std::shared_ptr<detail::Log> log_;
  std::mutex flushMutex_;  // guards eventLog_ and batch_, and keeps batches in order
  std::optional<EventLog> eventLog_;
  std::vector<Event> batch_;
  std::mutex queueMutex_;  // guards queue_
  std::vector<Event> queue_;
};

}  // namespace tindra::ui
