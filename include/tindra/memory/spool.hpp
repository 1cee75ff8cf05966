#pragma once

#include <memory>

#include "tindra/memory/record_writer.hpp"

namespace tindra::detail {

class RecordReader;

/// Reads back what a `RecordWriter` with one bucket wrote. A bucket is valid until the next is asked for.
class Spool {
 public:
  Spool(std::shared_ptr<MemoryBudget> memory, RecordStorePtr records);
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  /// The next piece, or an empty one at the end.
  Bucket nextPiece();
  Bucket whole();

 private:
  std::unique_ptr<RecordReader> reader_;
  std::size_t position_ = 0;
};

}  // namespace tindra::detail
