#pragma once

#include <span>
#include <string>

#include "base/raw_file.hpp"
#include "ui/events.hpp"

namespace tindra::ui {

/// The log that an application is writing. It holds a lock on the file, by which a reader tells a running
/// application from one that has crashed.
class EventLog {
 public:
  /// Makes `directory` if need be, and in it a file for the first free id from `local-<number>` on.
  /// @throws IoError
  EventLog(const std::string& directory, std::int64_t number);

  [[nodiscard]] const std::string& applicationId() const { return id_; }
  [[nodiscard]] const std::string& path() const { return path_; }

  /// @throws IoError
  void append(std::span<const Event> events);

  /// Gives the file its final name.
  /// @throws IoError
  void finish();

 private:
  detail::RawFile create(const std::string& directory, std::int64_t number);

  std::string id_;
  std::string path_;
  detail::RawFile file_;
  std::uint64_t size_ = 0;
  std::string lines_;
};

std::string applicationIdFor(std::int64_t number);

}  // namespace tindra::ui
