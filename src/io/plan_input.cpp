#include "io/plan_input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "io/compression.hpp"
#include "io/encoding.hpp"
#include "io/input_stream.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

/// Hadoop's block size for local files.
constexpr std::uint64_t kLargestSplit = 32 << 20;
/// The last split of a file may be this much larger, which avoids a sliver after it.
constexpr double kSplitSlack = 1.1;
/// Up to here partitions are Spark's. Beyond, a task for each file costs more than it is worth.
constexpr std::size_t kMostUnpackedFiles = 1000;
/// Opening a file takes about as long as processing this many bytes.
constexpr std::uint64_t kOpenCost = 16 << 10;

std::uint64_t wantedPartitions(std::optional<std::int64_t> minPartitions, std::size_t parallelism) {
  if (!minPartitions) return std::clamp<std::uint64_t>(parallelism, 1, 2);
  if (*minPartitions < 0) {
    throw InvalidArgument(fmt::format("minPartitions is {}, but must not be negative", *minPartitions));
  }
  return std::max<std::uint64_t>(static_cast<std::uint64_t>(*minPartitions), 1);
}

std::uint64_t totalSize(const InputFiles& files) {
  std::uint64_t total = 0;
  for (const InputFilePtr& file : files) total += file->status.size;
  return total;
}

void cutFile(const InputFilePtr& file, std::uint64_t splitSize, std::vector<Split>& splits) {
  const std::uint64_t size = file->status.size;
  std::uint64_t start = 0;
  for (; static_cast<double>(size - start) / static_cast<double>(splitSize) > kSplitSlack;
       start += splitSize) {
    splits.push_back({file, start, splitSize});
  }
  if (start < size) splits.push_back({file, start, size - start});
}

std::vector<InputPartition> partitionSplits(std::vector<Split> splits, std::size_t fileCount,
                                            std::uint64_t wanted) {
  std::uint64_t capacity = 0;
  if (fileCount > kMostUnpackedFiles) {
    std::uint64_t total = 0;
    for (const Split& split : splits) total += split.length + kOpenCost;
    capacity = std::min((total + wanted - 1) / wanted, kLargestSplit);
  }

  std::vector<InputPartition> partitions;
  std::uint64_t used = 0;
  for (Split& split : splits) {
    const std::uint64_t cost = split.length + kOpenCost;
    if (partitions.empty() || used + cost > capacity) {
      partitions.emplace_back();
      used = 0;
    }
    used += cost;
    partitions.back().push_back(std::move(split));
  }
  return partitions;
}

/// As in Hadoop, a group ends with the file that brings it to `groupSize`.
std::vector<InputPartition> groupWholeFiles(const InputFiles& files, std::uint64_t groupSize) {
  std::vector<InputPartition> partitions;
  std::uint64_t used = 0;
  for (const InputFilePtr& file : files) {
    if (partitions.empty() || used >= groupSize) {
      partitions.emplace_back();
      used = 0;
    }
    used += file->status.size;
    partitions.back().push_back({file, 0, file->status.size});
  }
  return partitions;
}

}  // namespace

std::vector<InputPartition> planText(const InputFiles& files, const TextOptions& options,
                                     std::size_t parallelism) {
  checkEncoding(options.encoding);
  const std::uint64_t wanted = wantedPartitions(options.minPartitions, parallelism);
  const std::uint64_t splitSize = std::clamp<std::uint64_t>(totalSize(files) / wanted, 1, kLargestSplit);
  std::vector<Split> splits;
  for (const InputFilePtr& file : files) {
    if (isPlainText(*file, options.encoding)) {
      cutFile(file, splitSize, splits);
    } else if (file->status.size > 0) {
      splits.push_back({file, 0, file->status.size});
    }
  }
  return partitionSplits(std::move(splits), files.size(), wanted);
}

std::vector<InputPartition> planWholeTextFiles(const InputFiles& files, const TextOptions& options,
                                               std::size_t parallelism) {
  checkEncoding(options.encoding);
  const std::uint64_t wanted = wantedPartitions(options.minPartitions, parallelism);
  return groupWholeFiles(files, std::max<std::uint64_t>((totalSize(files) + wanted - 1) / wanted, 1));
}

std::vector<InputPartition> planBinaryFiles(const InputFiles& files,
                                            std::optional<std::int64_t> minPartitions,
                                            std::size_t parallelism) {
  // The defaults of spark.files.openCostInBytes and spark.files.maxPartitionBytes.
  constexpr std::uint64_t smallestGroup = 4 << 20;
  constexpr std::uint64_t largestGroup = 128 << 20;
  const auto wanted = std::max<std::uint64_t>(wantedPartitions(minPartitions, parallelism), parallelism);
  const std::uint64_t share = (totalSize(files) + files.size() * smallestGroup) / wanted;
  return groupWholeFiles(files, std::clamp(share, smallestGroup, largestGroup));
}

std::vector<InputPartition> planBinaryRecords(const InputFiles& files, std::int64_t recordLength) {
  if (recordLength <= 0) {
    throw InvalidArgument(fmt::format("recordLength is {}, but must be positive", recordLength));
  }
  const auto length = static_cast<std::uint64_t>(recordLength);
  std::vector<Split> splits;
  for (const InputFilePtr& file : files) {
    if (compressionOf(file->path) != Compression::none) {
      throw IoError(fmt::format("cannot read '{}' as fixed-length records: it is compressed", file->path));
    }
    if (file->status.size % length != 0) {
      throw IoError(
          fmt::format("cannot read '{}' as records of {} bytes: its size, {}, is not a multiple of that",
                      file->path, length, file->status.size));
    }
    cutFile(file, std::max(kLargestSplit / length * length, length), splits);
  }
  return partitionSplits(std::move(splits), files.size(), 1);
}

}  // namespace tindra::detail
