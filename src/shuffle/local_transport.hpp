#pragma once

#include <map>
#include <mutex>
#include <set>

#include "shuffle/transport.hpp"

namespace tindra::detail {

/// The transport of a cluster of one: reducing tasks read the map tasks' pages where they lie.
class LocalTransport final : public ShuffleTransport {
 public:
  ShuffleId open(std::size_t mapTasks) override;
  void discard(ShuffleId shuffle) override;
  void close(ShuffleId shuffle) noexcept override;
  void clear() noexcept override;
  bool spillOne() override;
  void publish(ShuffleId shuffle, std::size_t mapTask, RecordStorePtr output) override;
  [[nodiscard]] std::vector<std::size_t> missing(ShuffleId shuffle) const override;
  [[nodiscard]] RecordStores fetch(ShuffleId shuffle, std::size_t first, std::size_t end) const override;

 private:
  struct Outputs {
    RecordStores byMapTask;
    std::set<std::size_t> inMemory = {};
    std::map<std::size_t, std::uint64_t> fingerprints = {};  // of those that were once here and have gone
  };

  mutable std::mutex mutex_;  // guards the members below
  ShuffleId nextId_ = 0;
  std::map<ShuffleId, Outputs> shuffles_;
};

}  // namespace tindra::detail
