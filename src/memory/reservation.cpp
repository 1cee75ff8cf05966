#include "tindra/memory/reservation.hpp"

#include "memory/memory_budget.hpp"

namespace tindra::detail {

Reservation::~Reservation() {
  if (bytes_ != 0) remove(bytes_);
}

void Reservation::add(std::size_t bytes) {
  budget_->acquire(bytes, use_);
  bytes_ += bytes;
}

void Reservation::remove(std::size_t bytes) noexcept {
  budget_->release(bytes, use_);
  bytes_ -= bytes;
}

}  // namespace tindra::detail
