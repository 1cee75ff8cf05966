#include "ui/history.hpp"

#include <filesystem>

#include "tindra/base/error.hpp"

namespace tindra::ui {
namespace {

constexpr std::size_t kMostLoaded = 4;

}  // namespace

History::History(std::string directory) : directory_(std::move(directory)) {
  static_cast<void>(paths());
}

std::map<std::string, std::string, std::less<>> History::paths() const {
  std::error_code error;
  const std::filesystem::directory_iterator entries{directory_, error};
  if (error) detail::throwIoError("list", directory_, error.value());
  std::map<std::string, std::string, std::less<>> byId;
  for (const auto& entry : entries) {
    const std::filesystem::path& path = entry.path();
    const std::string id = (path.extension() == kInProgressSuffix ? path.stem() : path.filename()).string();
    // Anyone who can write to the folder could link to a file that only this user may read.
    if (!id.starts_with('.') && !entry.is_symlink(error) && entry.is_regular_file(error))
      byId.emplace(id, path.string());
  }
  return byId;
}

std::vector<Summary> History::list() {
  std::vector<Summary> summaries;
  for (const auto& [id, path] : paths()) {
    try {
      summaries.push_back(Replay::glanceAt(path, id));
    } catch (const IoError& error) {
      Summary& unreadable = summaries.emplace_back();
      unreadable.start = {id, id, ""};
      unreadable.isAlive = false;
      unreadable.damage = error.what();
    }
  }
  std::ranges::sort(summaries, std::greater{}, [](const Summary& summary) { return summary.start.time; });
  return summaries;
}

std::shared_ptr<Application> History::find(std::string_view id) {
  const auto byId = paths();
  const auto found = byId.find(id);
  if (found == byId.end()) return nullptr;
  const std::string& path = found->second;

  const std::lock_guard lock{mutex_};
  loaded_.remove_if([&](const auto& entry) { return entry.first == id && !entry.second.follows(path); });
  const auto known = std::ranges::find_if(loaded_, [&](const auto& entry) { return entry.first == id; });
  if (known != loaded_.end())
    loaded_.splice(loaded_.begin(), loaded_, known);
  else
    loaded_.emplace_front(id, Replay{path, found->first});
  if (loaded_.size() > kMostLoaded) loaded_.pop_back();
  Replay& replay = loaded_.front().second;
  replay.catchUp(path);
  return replay.application();
}

}  // namespace tindra::ui
