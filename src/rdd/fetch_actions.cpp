#include "tindra/rdd/fetch_actions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "rdd/engine.hpp"
#include "tindra/base/error.hpp"
#include "tindra/rdd/reduce_actions.hpp"

namespace tindra::detail {

void throwEmpty(const CallSite& site) {
  throw EmptyCollection(site.describe("the RDD has no elements"));
}

void coverResults(Reservation& share, std::size_t bytes) {
  try {
    share.cover(bytes);
  } catch (const OutOfMemory& error) {
    throw OutOfMemory(
        fmt::format("a result of {} or more is too large to hold, so stream it with toLocalIterator, foreach "
                    "or a save, and read a Group where it is: {}",
                    formatBytes(bytes), error.what()));
  }
}

void scanUntil(const Handle& input, std::size_t wanted,
               FunctionRef<std::size_t(std::vector<std::size_t>, std::size_t)> scan) {
  constexpr double kGrowth = 4;
  constexpr double kMargin = 1.5;
  std::size_t found = 0;
  for (std::size_t scanned = 0; found < wanted && scanned < input.numPartitions();) {
    // As in Spark: one partition first, then as many as the yield so far suggests.
    double count = kGrowth * static_cast<double>(scanned);
    if (found > 0)
      count = std::min(count, std::ceil(kMargin * static_cast<double>(wanted - found) *
                                        static_cast<double>(scanned) / static_cast<double>(found)));
    std::vector<std::size_t> partitions(
        std::clamp<std::size_t>(static_cast<std::size_t>(count), 1, input.numPartitions() - scanned));
    std::iota(partitions.begin(), partitions.end(), scanned);
    scanned += partitions.size();
    found += scan(std::move(partitions), wanted - found);
  }
}

bool isEmpty(const Handle& input, const CallSite& site) {
  std::atomic<bool> found = false;
  scanUntil(input, 1, [&](std::vector<std::size_t> partitions, std::size_t) {
    input.runJob(site, std::move(partitions), [&](std::size_t, const Computation& computation) {
      if (!computation.pushParent([](Batch) { return false; })) found = true;
    });
    return std::size_t{found};
  });
  return !found;
}

std::size_t countElements(const Computation& computation) {
  std::size_t total = 0;
  computation.pushParent([&](Batch batch) {
    total += batch.size;
    return true;
  });
  return total;
}

std::size_t count(const Handle& input, const CallSite& site) {
  std::size_t total = 0;
  for (const auto& part : input.resultsOf(site, &countElements)) total += *part;
  return total;
}

void PartitionFeed::computePartition() {
  RecordStorePtr records;
  input_.runJob(
      site_, {partition_},
      [&](std::size_t, const Computation& computation) {
        records = storePartition(computation, 0, computation.partition, write_);
      },
      records_ ? Pass::preliminary : Pass::main);
  if (records_ && records_->fingerprint() != records->fingerprint()) {
    throw IllegalState(site_.describe(
        "a partition was damaged on disk while it was read, and computing it again gave other elements"));
  }
  records_ = std::move(records);
  spool_.emplace(input_.engine()->memory, records_);
  toSkip_ = delivered_;
}

void PartitionFeed::readPiece() {
  constexpr std::size_t kMostLosses = 4;
  for (std::size_t losses = 0;; ++losses) {
    if (!spool_) computePartition();
    try {
      Bucket piece = spool_->nextPiece();
      for (; piece.bytes > 0 && piece.bytes <= toSkip_; piece = spool_->nextPiece()) toSkip_ -= piece.bytes;
      segments_ = piece.segments;
      reader.owner = piece.owner;
      return;
    } catch (const LostData&) {
      spool_.reset();
      if (losses == kMostLosses) throw;
    }
  }
}

bool PartitionFeed::nextSegment() {
  while (partition_ < input_.numPartitions()) {
    if (segments_.empty()) readPiece();
    if (segments_.empty()) {
      spool_.reset();
      records_.reset();
      delivered_ = 0;
      ++partition_;
      continue;
    }
    const Segment segment = std::exchange(segments_, segments_.subspan(1)).front();
    const auto size = static_cast<std::size_t>(segment.end - segment.begin);
    const std::size_t skipped = std::min(size, toSkip_);
    toSkip_ -= skipped;
    if (skipped == size) continue;
    delivered_ += size - skipped;
    reader.next = segment.begin + skipped;
    segmentEnd_ = segment.end;
    return true;
  }
  return false;
}

}  // namespace tindra::detail
