#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "base/raw_file.hpp"

namespace tindra::detail {

/// The disk space of one context, handed out in slots of a few shared files. Thread-safe.
///
/// The files have no name and only their owner may read them, so nothing is left however the process ends,
/// and any number of spills takes only a few descriptors. They are opened on first use.
class SpillSpace {
 public:
  static constexpr std::size_t kSlotSize = std::size_t{1} << 20U;

  struct Slot {
    const RawFile* file;
    std::uint64_t offset;
  };

  /// Lets tests fail or damage transfers. Called before each write, and after each read.
  struct Faults {
    std::function<void()> beforeWrite;
    std::function<void(std::span<char>)> afterRead;
  };

  explicit SpillSpace(std::vector<std::string> directories);

  /// Must be set while no job runs.
  void setFaults(Faults faults) { faults_ = std::move(faults); }

  /// Like all that write, it throws an `IoError` that names the directory, the cause and the setting.
  Slot take();
  void give(Slot slot) noexcept;

  void write(Slot slot, std::size_t offset, std::span<const char> bytes) const;

  /// Returns false if the bytes cannot be read.
  bool read(Slot slot, std::size_t offset, std::span<char> buffer) const;

  /// `size` bytes of writable memory that lie in a file of their own.
  std::byte* map(std::size_t size);
  void unmap(std::byte* mapping) noexcept;

  /// Takes all mappings out of resident memory. They stay readable. Free if there are none.
  void relieve() const noexcept;

  /// How much the calling thread has ever written, to any space. A task is charged the difference.
  [[nodiscard]] static std::uint64_t writtenByThisThread() noexcept;

  /// The bytes of all slots that are taken.
  [[nodiscard]] std::size_t used() const;

 private:
  struct File {
    RawFile file;
    std::uint64_t size = 0;
    std::vector<std::uint64_t> freeOffsets = {};
  };

  [[nodiscard]] RawFile createFile(std::size_t number) const;

  std::vector<std::string> directories_;
  Faults faults_;
  pid_t process_;
  mutable std::mutex mutex_;  // guards the members below
  std::vector<std::unique_ptr<File>> files_;
  std::map<std::byte*, std::size_t> mappings_;  // their sizes
  std::atomic<bool> hasMappings_ = false;
  std::size_t nextFile_ = 0;
  std::size_t slotsTaken_ = 0;
};

}  // namespace tindra::detail
