#include "tindra/task/batch_writer.hpp"

#include <exception>

namespace tindra::detail {

BatchBuffer::BatchBuffer(const Task& task, Sink sink, std::size_t elementSize, std::size_t alignment,
                         Destroy destroy)
    : sink_(sink),
      pacer_(task, elementSize),
      copies_(task.memory()),
      elementSize_(elementSize),
      alignment_(std::align_val_t{std::max(alignment, alignof(std::max_align_t))}),
      destroy_(destroy) {
  applyLimit();
}

BatchBuffer::~BatchBuffer() {
  clear();
  ::operator delete(data_, alignment_);
}

bool BatchBuffer::flush() {
  if (size_ == 0) return true;
  struct Clear {
    BatchBuffer* buffer;
    ~Clear() { buffer->clear(); }
  } const clearAfter{this};
  return sink_({data_, size_, true});
}

bool BatchBuffer::writeAndFlush(FunctionRef<bool()> write) {
  std::exception_ptr error;
  try {
    if (!write()) return false;
  } catch (...) {
    if (size_ == 0) throw;
    error = std::current_exception();  // the sink may switch fibers, which a handler must not
  }
  if (!flush()) return false;
  if (error) std::rethrow_exception(error);
  return true;
}

bool BatchBuffer::flushFull() {
  if (!flush()) return false;
  pacer_.advance();
  applyLimit();
  return true;
}

void BatchBuffer::applyLimit() {
  if (pacer_.limit() > capacity_) {
    void* larger = ::operator new(pacer_.limit() * elementSize_, alignment_);
    ::operator delete(std::exchange(data_, larger), alignment_);
    capacity_ = pacer_.limit();
  }
  limit_ = pacer_.limit();
}

void BatchBuffer::clear() noexcept {
  if (destroy_ != nullptr) destroy_(data_, size_);
  size_ = 0;
  heapBytes_ = 0;
  copies_.clear();
}

}  // namespace tindra::detail
