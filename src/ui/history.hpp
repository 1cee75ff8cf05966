#pragma once

#include <list>
#include <map>

#include "ui/replay.hpp"
#include "ui/site.hpp"

namespace tindra::ui {

/// The event logs in a folder, which may come, grow and go. An application's id is the name of its file.
class History final : public Catalog {
 public:
  /// @throws IoError if `directory` cannot be listed.
  explicit History(std::string directory);

  [[nodiscard]] std::vector<Summary> list() override;
  [[nodiscard]] std::shared_ptr<Application> find(std::string_view id) override;

 private:
  /// By id.
  [[nodiscard]] std::map<std::string, std::string, std::less<>> paths() const;

  std::string directory_;
  std::mutex mutex_;                                  // guards loaded_
  std::list<std::pair<std::string, Replay>> loaded_;  // by id, the last used first
};

}  // namespace tindra::ui
