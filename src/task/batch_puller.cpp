#include "tindra/task/batch_puller.hpp"

#include <exception>

#include "task/fiber.hpp"

namespace tindra::detail {
namespace {

class FiberPuller final : public BatchPuller {
 public:
  FiberPuller(Task& task, std::size_t depth, FunctionRef<bool(Sink)> produce)
      : produce_(produce), fiber_(*task.resources().stacks, depth, [this] { runProducer(); }) {}

  Batch next() override {
    if (error_) std::rethrow_exception(error_);
    batch_ = {};
    try {
      fiber_.resume();
    } catch (...) {
      error_ = std::current_exception();
      throw;
    }
    return batch_;
  }

  /// Lets a paused producer return, and gives what it threw, then or before.
  std::exception_ptr stop() noexcept {
    stopping_ = true;
    try {
      if (fiber_.isSuspended()) fiber_.resume();
    } catch (...) {
      error_ = std::current_exception();
    }
    return error_;
  }

 private:
  void runProducer() {
    produce_([this](Batch batch) {
      if (stopping_) return false;
      batch_ = batch;
      fiber_.suspend();
      return !stopping_;
    });
  }

  FunctionRef<bool(Sink)> produce_;
  Fiber fiber_;
  Batch batch_;
  bool stopping_ = false;
  std::exception_ptr error_;
};

}  // namespace

bool pullBatches(Task& task, std::size_t depth, FunctionRef<bool(Sink)> produce,
                 FunctionRef<bool(BatchPuller&)> consume) {
  FiberPuller puller{task, depth, produce};
  bool wantsMore = false;
  std::exception_ptr consumerError;
  try {
    wantsMore = consume(puller);
  } catch (...) {
    consumerError = std::current_exception();
  }
  const std::exception_ptr producerError = puller.stop();
  if (consumerError) std::rethrow_exception(consumerError);
  if (producerError && wantsMore) std::rethrow_exception(producerError);
  return wantsMore;
}

}  // namespace tindra::detail
