#include "tindra/task/batch.hpp"

#include <algorithm>
#include <utility>

namespace tindra::detail {
namespace {

/// A batch and the one made from it should fit the first-level cache together.
constexpr std::size_t kMostBatchBytes = std::size_t{16} << 10U;
constexpr std::size_t kGrowth = 4;
constexpr std::chrono::milliseconds kSlowBatch{2};

/// At full size, reading the clock after every batch would show in the fastest pipelines.
constexpr unsigned kBatchesPerClockAtFullSize = 8;

}  // namespace

BatchPacer::BatchPacer(const Task& task, std::size_t elementSize)
    : task_(&task),
      most_(std::clamp<std::size_t>(kMostBatchBytes / elementSize, 1, task.resources().batchSize)) {}

void BatchPacer::adapt() {
  const auto now = std::chrono::steady_clock::now();
  const unsigned batches = limit_ == most_ ? kBatchesPerClockAtFullSize : 1;
  const bool slow = now - std::exchange(lastClock_, now) > kSlowBatch * batches;
  limit_ = std::clamp<std::size_t>(slow ? limit_ / kGrowth : limit_ * kGrowth, 1, most_);
  batchesUntilClock_ = limit_ == most_ ? kBatchesPerClockAtFullSize : 1;
}

bool pushStored(const void* elements, std::size_t count, std::size_t elementSize, BatchPacer& pacer,
                Sink sink) {
  for (const auto* next = static_cast<const std::byte*>(elements); count > 0;) {
    const std::size_t size = std::min(count, pacer.limit());
    if (!sink({next, size, false})) return false;
    pacer.advance();
    next += size * elementSize;
    count -= size;
  }
  return true;
}

}  // namespace tindra::detail
