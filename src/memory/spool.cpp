#include "tindra/memory/spool.hpp"

#include "memory/record_reader.hpp"

namespace tindra::detail {

Spool::Spool(std::shared_ptr<MemoryBudget> memory, RecordStorePtr records)
    : reader_(std::make_unique<RecordReader>(std::move(memory), std::move(records))) {}

Spool::~Spool() = default;

Bucket Spool::nextPiece() {
  return reader_->nextPiece(0, position_);
}

Bucket Spool::whole() {
  return reader_->load(0, 1);
}

}  // namespace tindra::detail
