#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "memory/spill_space.hpp"

namespace tindra::detail {

/// Runs of bytes on disk, compressed and checksummed. One thread may append while others read.
class SpillFile {
 public:
  struct Extent {
    std::uint64_t offset = 0;
    std::uint64_t storedSize = 0;
  };

  /// Gathers appended runs into large writes. They can be read once it is flushed.
  class Appender {
   public:
    explicit Appender(SpillFile& file) : file_(&file) {}
    Extent append(std::span<const std::byte> bytes);
    void flush();

   private:
    SpillFile* file_;
    std::vector<char> buffer_;
    std::size_t buffered_ = 0;
    std::size_t denseFrames_ = 0;  // how many in a row have hardly shrunk
  };

  explicit SpillFile(std::shared_ptr<SpillSpace> space);
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;
  ~SpillFile();

  /// Fills `target`, which has the size of the run. `buffer` is for reuse between calls.
  /// @throws LostData if the run is unreadable or damaged.
  void read(Extent extent, std::span<std::byte> target, std::vector<char>& buffer) const;

  /// Takes back what was appended beyond `size`.
  void truncate(std::uint64_t size) noexcept;

  /// Whether a read has failed.
  [[nodiscard]] bool isDamaged() const noexcept { return damaged_; }
  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

 private:
  void write(std::span<const char> bytes);
  /// A very long run may lie in a mapping, which must not become resident as a whole.
  void relieveAt(std::size_t bytesLeft) const;
  bool readStored(std::uint64_t offset, std::span<char> buffer) const;
  bool readFrames(Extent extent, std::span<std::byte> target, std::vector<char>& buffer) const;
  [[nodiscard]] SpillSpace::Slot slotAt(std::uint64_t offset) const;

  std::shared_ptr<SpillSpace> space_;
  std::atomic<std::uint64_t> size_ = 0;
  mutable std::atomic<bool> damaged_ = false;
  mutable std::mutex mutex_;  // guards slots_
  std::vector<SpillSpace::Slot> slots_;
};

}  // namespace tindra::detail
