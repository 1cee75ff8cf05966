#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "tindra/rdd/handle.hpp"

namespace tindra::detail {

/// The checkpoints of one context that have been asked for and not yet written. Thread-safe.
class Checkpoints {
 public:
  /// Stores `rdd` by running a job on it, and cuts its lineage. `site` is the action's.
  using Write = std::function<void(const Handle& rdd, const CallSite& site)>;

  void setDirectory(std::string directory);

  /// Empty unless it was set.
  [[nodiscard]] std::string directory() const;

  /// Replaces an earlier request for `node`.
  void request(const NodePtr& node, Write write);

  /// Writes those in the lineage of `target`, ancestors first, so that the action then reads them and nothing
  /// is computed twice. It waits for those that another thread is writing. One that fails stays requested.
  void writeFor(const Handle& target, const CallSite& site);

  void clear();

 private:
  struct Request {
    std::weak_ptr<Node> node;
    Write write;
    std::optional<std::thread::id> writer = {};
  };

  mutable std::mutex mutex_;  // guards the members below
  std::condition_variable settled_;
  std::string directory_;
  std::map<std::size_t, Request> requests_;  // by node id
};

}  // namespace tindra::detail
