#include "ui/event_log.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cstdio>
#include <filesystem>

#include "tindra/base/error.hpp"
#include "ui/event_format.hpp"

namespace tindra::ui {

namespace fs = std::filesystem;

std::string applicationIdFor(std::int64_t number) {
  return "local-" + std::to_string(number);
}

EventLog::EventLog(const std::string& directory, std::int64_t number) : file_(create(directory, number)) {
  // On a file system without locks, the application merely looks crashed while it runs.
  ::flock(file_.descriptor(), LOCK_EX);
}

detail::RawFile EventLog::create(const std::string& directory, std::int64_t number) {
  std::error_code error;
  // Absolute, since the host may change directory.
  const fs::path folder = fs::absolute(directory, error);
  if (!error) fs::create_directories(folder, error);
  if (error) detail::throwIoError("make the event log's folder", directory, error.value());
  for (;; ++number) {
    id_ = applicationIdFor(number);
    path_ = (folder / id_).string() + kInProgressSuffix;
    try {
      detail::RawFile file{path_, O_WRONLY | O_CREAT | O_EXCL, path_, 0660};
      if (!fs::exists(folder / id_, error)) return file;
      fs::remove(path_, error);
    } catch (const IoError&) {
      if (!fs::exists(path_, error) && !fs::exists(folder / id_, error)) throw;
    }
  }
}

void EventLog::append(std::span<const Event> events) {
  constexpr std::size_t kWriteSize = std::size_t{128} << 10U;
  for (const Event& event : events) {
    encode(event, lines_);
    if (lines_.size() < kWriteSize && &event != &events.back()) continue;
    file_.writeAt(size_, lines_);
    size_ += lines_.size();
    lines_.clear();
  }
}

void EventLog::finish() {
  const std::string finalPath = fs::path{path_}.replace_extension().string();
  if (std::rename(path_.c_str(), finalPath.c_str()) != 0) detail::throwIoError("rename", path_, errno);
  path_ = finalPath;
  file_.close();
}

}  // namespace tindra::ui
