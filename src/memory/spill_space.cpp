#include "memory/spill_space.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <random>
#include <utility>

#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

/// The kernel lets one thread at a time write to a file.
constexpr std::size_t kLeastFiles = 8;
constexpr unsigned kOwnerOnly = 0600;

thread_local std::uint64_t bytesWritten = 0;

/// Runs `action`, and adds the setting to its errors.
template <typename Action>
auto spilling(Action action) {
  try {
    return action();
  } catch (const IoError& error) {
    throw IoError(fmt::format("cannot spill to disk: {}; set spark.local.dir to a writable folder with room",
                              error.what()));
  }
}

}  // namespace

SpillSpace::SpillSpace(std::vector<std::string> directories)
    : directories_(std::move(directories)),
      process_(::getpid()),
      files_(std::max(kLeastFiles, directories_.size())) {}

RawFile SpillSpace::createFile(std::size_t number) const {
  const std::string& directory = directories_[number % directories_.size()];
  std::error_code ignored;  // opening reports the cause
  std::filesystem::create_directories(directory, ignored);
  // Not O_TMPFILE, which network file systems lack.
  std::random_device random;
  const std::string path = fmt::format("{}/.tindra-spill-{:08x}{:08x}", directory, random(), random());
  RawFile file{path, O_RDWR | O_CREAT | O_EXCL, directory, kOwnerOnly};
  ::unlink(path.c_str());
  return file;
}

SpillSpace::Slot SpillSpace::take() {
  const std::lock_guard lock{mutex_};
  const std::size_t number = nextFile_++ % files_.size();
  if (!files_[number])
    files_[number] = std::make_unique<File>(File{spilling([&] { return createFile(number); })});
  File& file = *files_[number];
  if (file.freeOffsets.empty()) {
    // With room for every slot, giving one back never allocates.
    const std::size_t slots = file.size / kSlotSize + 1;
    if (file.freeOffsets.capacity() < slots) file.freeOffsets.reserve(2 * slots);
    file.freeOffsets.push_back(std::exchange(file.size, file.size + kSlotSize));
  }
  const Slot slot{&file.file, file.freeOffsets.back()};
  file.freeOffsets.pop_back();
  ++slotsTaken_;
  return slot;
}

void SpillSpace::give(Slot slot) noexcept {
  // A forked child shares the files, and must leave its parent's data alone.
  if (::getpid() != process_) return;
  ::fallocate(slot.file->descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(slot.offset), kSlotSize);
  const std::lock_guard lock{mutex_};
  auto& file = *std::ranges::find_if(
      files_, [&](const auto& candidate) { return candidate && &candidate->file == slot.file; });
  file->freeOffsets.push_back(slot.offset);
  if (file->freeOffsets.size() * kSlotSize == file->size) file.reset();
  --slotsTaken_;
}

void SpillSpace::write(Slot slot, std::size_t offset, std::span<const char> bytes) const {
  spilling([&] {
    if (faults_.beforeWrite) faults_.beforeWrite();
    slot.file->writeAt(slot.offset + offset, bytes);
  });
  bytesWritten += bytes.size();
}

std::uint64_t SpillSpace::writtenByThisThread() noexcept {
  return bytesWritten;
}

bool SpillSpace::read(Slot slot, std::size_t offset, std::span<char> buffer) const {
  try {
    if (slot.file->readAt(slot.offset + offset, buffer) != buffer.size()) return false;
    if (faults_.afterRead) faults_.afterRead(buffer);
    return true;
  } catch (const IoError&) {
    return false;
  }
}

std::byte* SpillSpace::map(std::size_t size) {
  return spilling([&] {
    if (faults_.beforeWrite) faults_.beforeWrite();
    const RawFile file = createFile(0);
    // With its blocks reserved, a full disk is an error here and not a signal later.
    int code = EINTR;
    while (code == EINTR) code = ::posix_fallocate(file.descriptor(), 0, static_cast<off_t>(size));
    if (code != 0) throwIoError("write", file.name(), code);
    void* mapping = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), 0);
    if (mapping == MAP_FAILED) throwIoError("map a file in", file.name(), errno);
    const std::lock_guard lock{mutex_};
    hasMappings_ = true;
    return mappings_.emplace(static_cast<std::byte*>(mapping), size).first->first;
  });
}

void SpillSpace::unmap(std::byte* mapping) noexcept {
  std::unique_lock lock{mutex_};
  const std::size_t size = mappings_.extract(mapping).mapped();
  hasMappings_ = !mappings_.empty();
  lock.unlock();
  ::munmap(mapping, size);
}

void SpillSpace::relieve() const noexcept {
  if (!hasMappings_.load(std::memory_order_relaxed)) return;
  const std::lock_guard lock{mutex_};
  for (const auto& [mapping, size] : mappings_) ::madvise(mapping, size, MADV_DONTNEED);
}

std::size_t SpillSpace::used() const {
  const std::lock_guard lock{mutex_};
  return slotsTaken_ * kSlotSize;
}

}  // namespace tindra::detail
