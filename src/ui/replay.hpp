#pragma once

#include "base/raw_file.hpp"
#include "ui/status_store.hpp"

namespace tindra::ui {

/// Reads an event log into a store, and follows it as it grows. At the first line that cannot be read it
/// stops for good, and says so in the summary. Not thread-safe, but the application may be read meanwhile.
class Replay {
 public:
  /// The application is known by `id`, whatever the log says.
  /// @throws IoError if the file cannot be opened.
  Replay(const std::string& path, std::string id);

  /// Whether `path` is still the file that this has been reading. It is renamed when its application ends.
  [[nodiscard]] bool follows(const std::string& path) const;

  /// Reads what is new.
  void catchUp(const std::string& path);

  /// What the first and last lines alone tell.
  [[nodiscard]] static Summary glanceAt(const std::string& path, const std::string& id);

  [[nodiscard]] const std::shared_ptr<Application>& application() const { return application_; }

 private:
  /// Applies the whole lines among the first `limit` bytes.
  void readUpTo(std::uint64_t limit);
  void apply(std::string_view line);
  void conclude(const std::string& path, bool isBeingWritten);
  [[nodiscard]] bool isLocked() const;

  detail::RawFile file_;
  std::string id_;
  std::shared_ptr<Application> application_ = std::make_shared<Application>();
  std::uint64_t offset_ = 0;
  std::size_t linesRead_ = 0;
  std::string partialLine_;
  bool hasStopped_ = false;
};

}  // namespace tindra::ui
