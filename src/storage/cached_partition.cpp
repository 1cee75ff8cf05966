#include "storage/cached_partition.hpp"

#include "memory/record_reader.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

bool fitsMemory(FunctionRef<void()> store) {
  try {
    store();
    return true;
  } catch (const OutOfMemory&) {
    return false;
  }
}

Residence residenceOf(StorageLevel level) {
  if (level == StorageLevel::MEMORY_ONLY_SER) return Residence::memory;
  return level == StorageLevel::MEMORY_AND_DISK_SER ? Residence::memoryAndDisk : Residence::disk;
}

}  // namespace

/// A writer that has been given the objects so far.
std::unique_ptr<RecordWriter> CachedPartition::startWriting(Residence residence) const {
  auto writer = std::make_unique<RecordWriter>(memory_, BucketLayout::coarse(1), residence);
  if (objects_) objects_->writeTo(*writer);
  return writer;
}

CachedPartition::Ptr CachedPartition::fill(const BlockFormat& format, StorageLevel level,
                                           const std::shared_ptr<MemoryBudget>& memory,
                                           FunctionRef<bool(Sink)> compute) {
  using enum StorageLevel;
  CachedPartition partition{format, level != MEMORY_ONLY && level != MEMORY_ONLY_SER, memory};
  std::unique_ptr<RecordWriter> writer;
  if (level == MEMORY_ONLY || level == MEMORY_AND_DISK)
    partition.objects_ = std::make_unique<Block>(format, memory);
  else
    writer = partition.startWriting(residenceOf(level));

  bool fits = true;
  compute([&](Batch batch) {
    if (!writer) {
      const std::size_t before = partition.objects_->size();
      if (fitsMemory([&] { partition.objects_->append(batch); })) return true;
      if (!partition.mayUseDisk_) return fits = false;
      const std::size_t taken = partition.objects_->size() - before;
      batch = {batch.elements<std::byte>() + taken * format.elementSize, batch.size - taken};
      writer = partition.startWriting(Residence::disk);
      partition.objects_.reset();
    }
    if (partition.mayUseDisk_)
      format.write(batch, *writer);
    else
      fits = fitsMemory([&] { format.write(batch, *writer); });
    return fits;
  });
  if (!fits) return nullptr;
  if (writer) partition.records_ = writer->finish();
  return std::make_shared<const CachedPartition>(std::move(partition));
}

bool CachedPartition::pushTo(const Task& task, Sink sink) const {
  if (objects_) return objects_->pushTo(task, sink);
  RecordReader reader{memory_, records_};
  return format_->push([&](FunctionRef<bool(const Bucket&)> use) { return reader.stream(0, use); }, task,
                       sink);
}

CachedPartition::Ptr CachedPartition::spilled() const {
  if (!mayUseDisk_) return nullptr;
  CachedPartition partition{*format_, true, memory_};
  partition.records_ = objects_ ? startWriting(Residence::disk)->finish() : records_->spilled();
  return std::make_shared<const CachedPartition>(std::move(partition));
}

}  // namespace tindra::detail
