#include "shuffle/local_transport.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/scope_exit.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

bool isMissing(const RecordStorePtr& output) {
  return !output || output->isDamaged();
}

}  // namespace

ShuffleId LocalTransport::open(std::size_t mapTasks) {
  const std::lock_guard lock{mutex_};
  shuffles_.emplace(nextId_, Outputs{RecordStores(mapTasks)});
  return nextId_++;
}

void LocalTransport::discard(ShuffleId shuffle) {
  const std::lock_guard lock{mutex_};
  Outputs& outputs = shuffles_.at(shuffle);
  for (std::size_t task = 0; const RecordStorePtr& output : outputs.byMapTask) {
    if (output) outputs.fingerprints.emplace(task, output->fingerprint());
    ++task;
  }
  std::ranges::fill(outputs.byMapTask, nullptr);
  outputs.inMemory.clear();
}

void LocalTransport::close(ShuffleId shuffle) noexcept {
  std::unique_lock lock{mutex_};
  const auto outputs = shuffles_.extract(shuffle);
  lock.unlock();
}

void LocalTransport::clear() noexcept {
  const std::lock_guard lock{mutex_};
  for (auto& [id, outputs] : shuffles_) {
    std::ranges::fill(outputs.byMapTask, nullptr);
    outputs.inMemory.clear();
  }
}

bool LocalTransport::spillOne() {
  std::unique_lock lock{mutex_};
  for (auto& [id, outputs] : shuffles_) {
    // A reducing task holds all of a shuffle's outputs, so one tells whether it is being read.
    if (outputs.inMemory.empty() || outputs.byMapTask[*outputs.inMemory.begin()].use_count() > 1) continue;
    const ShuffleId shuffle = id;
    // Out of the set, no other thread picks it.
    auto entry = outputs.inMemory.extract(outputs.inMemory.begin());
    const RecordStorePtr resident = outputs.byMapTask[entry.value()];
    RecordStorePtr spilled;
    lock.unlock();
    const ScopeExit replace{[&] {
      lock.lock();
      const auto now = shuffles_.find(shuffle);
      if (now == shuffles_.end() || now->second.byMapTask[entry.value()] != resident) return;
      if (spilled)
        now->second.byMapTask[entry.value()] = std::move(spilled);
      else
        now->second.inMemory.insert(std::move(entry));
    }};
    spilled = resident->spilled();
    return true;
  }
  return false;
}

void LocalTransport::publish(ShuffleId shuffle, std::size_t mapTask, RecordStorePtr output) {
  const std::lock_guard lock{mutex_};
  Outputs& outputs = shuffles_.at(shuffle);
  RecordStorePtr& slot = outputs.byMapTask.at(mapTask);
  // An attempt may fail after it has published, and another job may be reading that output by now.
  if (!isMissing(slot)) return;
  if (slot) outputs.fingerprints.emplace(mapTask, slot->fingerprint());
  if (const auto earlier = outputs.fingerprints.find(mapTask);
      earlier != outputs.fingerprints.end() && earlier->second != output->fingerprint()) {
    throw IllegalState(
        "this partition's shuffle output was lost or cleaned, and computing it again gave other records, "
        "which cannot "
        "be mixed with those already read. Make the functions deterministic, or checkpoint before the "
        "shuffle.");
  }
  if (output->memoryBytes() > 0)
    outputs.inMemory.insert(mapTask);
  else
    outputs.inMemory.erase(mapTask);
  slot = std::move(output);
}

std::vector<std::size_t> LocalTransport::missing(ShuffleId shuffle) const {
  const std::lock_guard lock{mutex_};
  const RecordStores& outputs = shuffles_.at(shuffle).byMapTask;
  std::vector<std::size_t> mapTasks;
  for (std::size_t task = 0; task < outputs.size(); ++task) {
    if (isMissing(outputs[task])) mapTasks.push_back(task);
  }
  return mapTasks;
}

RecordStores LocalTransport::fetch(ShuffleId shuffle, std::size_t /*first*/, std::size_t /*end*/) const {
  const std::lock_guard lock{mutex_};
  const RecordStores& outputs = shuffles_.at(shuffle).byMapTask;
  if (std::ranges::any_of(outputs, isMissing))
    throw LostData(fmt::format("shuffle {} has lost some of its output", shuffle));
  return outputs;
}

}  // namespace tindra::detail
