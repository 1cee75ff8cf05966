#pragma once

#include <cstddef>
#include <vector>

#include "memory/record_reader.hpp"

namespace tindra::detail {

using ShuffleId = std::size_t;

/// Keeps map outputs and brings them to the tasks that reduce them. Thread-safe.
class ShuffleTransport {
 public:
  virtual ~ShuffleTransport() = default;

  /// Registers a shuffle with one output per map task. Ids follow the order of these calls.
  virtual ShuffleId open(std::size_t mapTasks) = 0;

  /// Frees a shuffle's outputs, so that all are missing again.
  virtual void discard(ShuffleId shuffle) = 0;

  /// Frees a shuffle's outputs and forgets it.
  virtual void close(ShuffleId shuffle) noexcept = 0;

  /// Frees the outputs of all shuffles.
  virtual void clear() noexcept = 0;

  /// Moves the oldest output that is in memory, and that no task is reading, to disk. False if there is none.
  virtual bool spillOne() = 0;

  /// Keeps `output` unless an intact one is there already.
  /// @throws IllegalState if this replaces a damaged or discarded output with other records, which would mix
  /// two attempts.
  virtual void publish(ShuffleId shuffle, std::size_t mapTask, RecordStorePtr output) = 0;

  /// The map tasks whose output is absent or damaged, in order.
  [[nodiscard]] virtual std::vector<std::size_t> missing(ShuffleId shuffle) const = 0;

  /// One output per map task, in order, each holding at least buckets [first, end).
  /// @throws LostData if one is missing.
  [[nodiscard]] virtual RecordStores fetch(ShuffleId shuffle, std::size_t first, std::size_t end) const = 0;
};

}  // namespace tindra::detail
