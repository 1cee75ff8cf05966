#include "shuffle/bucket_walk.hpp"

#include <algorithm>

namespace tindra::detail {
namespace {

/// Below this, setting up for a bucket costs more than its records do.
constexpr std::size_t kSmallBucket = std::size_t{32} << 10U;

/// A division aims at parts this many times smaller than the limit, which fit the processor's cache.
constexpr std::size_t kPartsPerLimit = 8;

std::size_t bytesOf(std::span<const RecordReader> inputs, std::size_t bucket) {
  std::size_t bytes = 0;
  for (const RecordReader& input : inputs) bytes += input.bytes(bucket);
  return bytes;
}

/// At the default limit, this keeps a task's tables within 48 MB.
constexpr std::size_t kMostMemoryPerByte = 7;

std::size_t limitOf(const Task& task, const Divider& divider) {
  const std::size_t usual = task.resources().mostBucketBytes;
  return divider.memoryPerByte <= kMostMemoryPerByte ? usual
                                                     : usual / divider.memoryPerByte * kMostMemoryPerByte + 1;
}

void checkCurrentTask() {
  Task::current()->checkInterrupted();
}

class BucketWalk {
 public:
  BucketWalk(Task& task, Divider divider, FunctionRef<bool(std::span<const Bucket>)> use)
      : task_(&task), limit_(limitOf(task, divider)), divider_(divider), use_(use) {}

  bool walk(std::span<RecordReader> inputs, const std::vector<bool>& isIndivisible, std::size_t level) {
    const std::size_t count = inputs.front().bucketCount();
    for (std::size_t first = 0, end = 0; first < count; first = end) {
      task_->checkInterrupted();
      std::size_t bytes = bytesOf(inputs, end++);
      while (end < count && bytes + bytesOf(inputs, end) <= std::min(kSmallBucket, limit_))
        bytes += bytesOf(inputs, end++);
      if (bytes == 0) continue;
      const bool oversized = bytes > limit_;
      if (oversized && (level == 0 || !isIndivisible[first])) {
        if (!walkParts(inputs, first, level)) return false;
        continue;
      }
      std::vector<Bucket> buckets;
      for (RecordReader& input : inputs)
        buckets.emplace_back(input.load(first, end, oversized ? checkCurrentTask : nullptr)).isIndivisible =
            oversized;
      if (!use_(buckets)) return false;
    }
    return true;
  }

 private:
  bool walkParts(std::span<RecordReader> inputs, std::size_t bucket, std::size_t level) {
    std::vector<Bucket> samples;
    for (RecordReader& input : inputs) samples.push_back(input.sample(bucket, OversizedBucket::kHeadBytes));
    const std::size_t wantedParts =
        std::min(bytesOf(inputs, bucket) * kPartsPerLimit / limit_, BucketLayout::kTargetBuckets);
    const Division division = divider_.divide({samples, wantedParts, level});

    const std::size_t count = division.isIndivisible.size();
    std::vector<RecordReader> parts;
    parts.reserve(inputs.size());
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      parts.emplace_back(task_->memory(), RecordStores{scatter(inputs[input], input, bucket, division)}, 0,
                         count, count);
    }
    return walk(parts, division.isIndivisible, level + 1);
  }

  RecordStorePtr scatter(RecordReader& reader, std::size_t input, std::size_t bucket,
                         const Division& division) {
    RecordWriter writer{task_->memory(), {1, division.isIndivisible.size()}, Residence::scratch};
    const auto out = writer.appender();
    reader.stream(bucket, [&](const Bucket& piece) {
      task_->checkInterrupted();
      for (const Segment& segment : piece.segments) {
        writer.setKind(segment.kind);
        for (ByteReader in{segment.begin, piece.owner}; in.next != segment.end;) {
          const std::byte* const record = in.next;
          const std::size_t part = division.route(input, in, segment.kind);
          const auto size = static_cast<std::size_t>(in.next - record);
          copyBytes(out.append(part, size), record, size);
        }
      }
      return true;
    });
    return writer.finish();
  }

  Task* task_;
  std::size_t limit_;
  Divider divider_;
  FunctionRef<bool(std::span<const Bucket>)> use_;
};

}  // namespace

bool walkBuckets(Task& task, std::span<RecordReader> inputs, Divider divider,
                 FunctionRef<bool(std::span<const Bucket>)> use) {
  return BucketWalk{task, divider, use}.walk(inputs, {}, 0);
}

}  // namespace tindra::detail
