#pragma once

#include "tindra/task/batch.hpp"

namespace tindra::detail {

/// Hands out, on request, the batches that a producer pushes.
class BatchPuller {
 public:
  /// The next batch, valid until the next call; an empty one at the end. Rethrows what the producer threw.
  virtual Batch next() = 0;

 protected:
  ~BatchPuller() = default;
};

/// Turns push into pull: runs `produce`, a chain of `depth` operators, on a fiber that pauses at each batch.
///
/// Returns what `consume` returns. The producer is stopped if `consume` leaves batches unread. Its failure
/// is rethrown even if `consume` caught it, so that no partial result can pass for a whole one.
bool pullBatches(Task& task, std::size_t depth, FunctionRef<bool(Sink)> produce,
                 FunctionRef<bool(BatchPuller&)> consume);

}  // namespace tindra::detail
