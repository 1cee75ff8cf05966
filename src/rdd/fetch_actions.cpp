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

bool PartitionFeed::nextSegment() {
  while (segments_.empty()) {
    if (spool_) {
      const Bucket piece = spool_->nextPiece();
      segments_ = piece.segments;
      reader.owner = piece.owner;
      if (segments_.empty()) spool_.reset();
      continue;
    }
    if (nextPartition_ == input_.numPartitions()) return false;
    RecordStorePtr records;
    input_.runJob(site_, {nextPartition_}, [&](std::size_t, const Computation& computation) {
      records = storePartition(computation, 0, computation.partition, write_);
    });
    spool_.emplace(input_.engine()->memory, std::move(records));
    ++nextPartition_;
  }
  reader.next = segments_.front().begin;
  segmentEnd_ = segments_.front().end;
  segments_ = segments_.subspan(1);
  return true;
}

}  // namespace tindra::detail
