#include "tindra/rdd/broadcast.hpp"

#include "rdd/engine.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {

void BroadcastValue::destroy() {
  if (address_.exchange(nullptr) == nullptr) return;
  const std::shared_ptr<const void> value = std::move(value_);
  if (const auto engine = engine_.lock()) engine->scheduler.holdForRunningJobs(value);
}

void BroadcastValue::throwDestroyed() const {
  throw IllegalState(CallSite{"broadcast", where_}.describe("the value has been destroyed"));
}

}  // namespace tindra::detail
