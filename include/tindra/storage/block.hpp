#pragma once

#include <memory>
#include <vector>

#include "tindra/memory/arena.hpp"
#include "tindra/serial/heap_size.hpp"
#include "tindra/serial/ownership.hpp"
#include "tindra/task/records.hpp"

namespace tindra::detail {

class Block;

/// What a cache needs to know about its element type.
struct BlockFormat {
  std::size_t elementSize;
  std::size_t alignment;
  void (*append)(Block& block, Batch batch);
  void (*destroy)(void* elements, std::size_t count);
  void (*write)(Batch batch, RecordWriter& writer);
  bool (*push)(RecordStream records, const Task& task, Sink sink);
};

/// The elements of one partition, as objects in pooled pages, with all the bytes that they point to.
/// Filled by one task, then only read.
class Block {
 public:
  Block(const BlockFormat& format, const std::shared_ptr<MemoryBudget>& memory);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block();

  /// @throws OutOfMemory past the budget. `size()` then tells how much of the batch was taken.
  void append(Batch batch) { format_->append(*this, batch); }

  bool pushTo(const Task& task, Sink sink) const;
  void writeTo(RecordWriter& writer) const;

  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] std::size_t bytes() const noexcept { return pages_->bytes() + heapShare_.bytes(); }

  template <typename T>
  static const BlockFormat& formatOf() {
    static constexpr BlockFormat kFormat{
        sizeof(T),
        alignof(T),
        [](Block& block, Batch batch) { block.appendAs<T>(batch); },
        [](void* elements, std::size_t count) { std::destroy_n(static_cast<T*>(elements), count); },
        writeRecords<T>,
        pushRecords<T>};
    return kFormat;
  }

  // The home of the elements' views and groups; see `rehome`.
  std::string_view keep(std::string_view bytes) { return pages_->keep(bytes); }
  [[nodiscard]] Owner owner() const { return pages_; }

 private:
  struct Chunk {
    void* elements;
    std::size_t size;
    std::size_t capacity;
  };

  Chunk& chunkWithRoom();

  template <typename T>
  void appendAs(Batch batch) {
    std::size_t heapBytes = 0;
    batch.consume<T>([&](auto next) {
      for (std::size_t left = batch.size; left > 0;) {
        Chunk& chunk = chunkWithRoom();
        T* target = static_cast<T*>(chunk.elements) + chunk.size;
        const std::size_t run = std::min(left, chunk.capacity - chunk.size);
        left -= run;
        if constexpr (kIsLight<T> && !kBorrows<T>) {
          std::uninitialized_copy_n(next, run, target);
          next += run;
          chunk.size += run;
        } else {
          for (T* const end = target + run; target != end; ++target, ++next) {
            if constexpr (kBorrows<T> || kHoldsGroup<T>) {
              ::new (static_cast<void*>(target)) T(rehome<Groups::expand, T>(*next, *this));
            } else {
              ::new (static_cast<void*>(target)) T(*next);
            }
            ++chunk.size;
            heapBytes += heapSizeOf(*target);
          }
        }
      }
    });
    if (heapBytes != 0) heapShare_.add(heapBytes);
  }

  const BlockFormat* format_;
  std::shared_ptr<Arena> pages_;  // shared with groups that were copied out
  Reservation heapShare_;
  std::vector<Chunk> chunks_;
  std::size_t sizeOfFullChunks_ = 0;
};

}  // namespace tindra::detail
