#pragma once

#include <memory>
#include <vector>

#include "tindra/events/listener.hpp"

namespace tindra::detail {

/// The total of an accumulator.
class UpdateTarget {
 public:
  /// Merges in what one task has added. Thread-safe.
  virtual void merge(void* partial) = 0;

  /// Its name and present total. Thread-safe.
  [[nodiscard]] virtual AccumulatorInfo describe() = 0;

 protected:
  ~UpdateTarget() = default;
};

/// What computing one partition has added to accumulators. It counts only once it is applied.
class Updates {
 public:
  /// The partial value for `target`, or null.
  [[nodiscard]] void* find(const UpdateTarget* target) const {
    for (const Entry& entry : entries_) {
      if (entry.target.get() == target) return entry.partial.get();
    }
    return nullptr;
  }

  void* add(std::shared_ptr<UpdateTarget> target, std::shared_ptr<void> partial) {
    entries_.push_back({std::move(target), std::move(partial)});
    return entries_.back().partial.get();
  }

  /// Moves the entries of `other` behind these.
  void append(Updates other) {
    for (Entry& entry : other.entries_) entries_.push_back(std::move(entry));
  }

  void apply() const {
    for (const Entry& entry : entries_) entry.target->merge(entry.partial.get());
  }

  template <typename Use>
  void forEachTarget(Use use) const {
    for (const Entry& entry : entries_) use(*entry.target);
  }

  [[nodiscard]] bool empty() const { return entries_.empty(); }

 private:
  struct Entry {
    std::shared_ptr<UpdateTarget> target;
    std::shared_ptr<void> partial;
  };
  std::vector<Entry> entries_;
};

}  // namespace tindra::detail
