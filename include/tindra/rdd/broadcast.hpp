#pragma once

#include <atomic>
#include <memory>

#include "tindra/base/call_site.hpp"

namespace tindra {
namespace detail {

class Engine;

class BroadcastValue {
 public:
  BroadcastValue(std::weak_ptr<Engine> engine, std::shared_ptr<const void> value, Where where)
      : engine_(std::move(engine)), address_(value.get()), value_(std::move(value)), where_(where) {}

  [[nodiscard]] const void* get() const {
    const void* address = address_.load(std::memory_order_relaxed);
    if (address == nullptr) [[unlikely]]
      throwDestroyed();
    return address;
  }

  void destroy();

 private:
  [[noreturn]] void throwDestroyed() const;

  std::weak_ptr<Engine> engine_;
  std::atomic<const void*> address_;
  std::shared_ptr<const void> value_;
  Where where_;
};

}  // namespace detail

/// A read-only value that all tasks share without copying. A cheap handle: capture it by value. Thread-safe.
///
///     auto names = sc.broadcast(loadNames());
///     auto named = ids.map([names](int id) { return names->at(id); });
template <typename T>
class Broadcast {
 public:
  /// For the engine. See `Context::broadcast`.
  explicit Broadcast(std::shared_ptr<detail::BroadcastValue> value) : value_(std::move(value)) {}

  /// @throws IllegalState after `destroy`.
  [[nodiscard]] const T& value() const { return *static_cast<const T*>(value_->get()); }
  const T& operator*() const { return value(); }
  const T* operator->() const { return &value(); }

  /// Frees the copies that tasks use. They share the one value, so there is nothing to free.
  void unpersist() const {}

  /// Frees the value as soon as the jobs that are running have ended, even if functions still hold this
  /// handle.
  void destroy() const { value_->destroy(); }

 private:
  std::shared_ptr<detail::BroadcastValue> value_;
};

}  // namespace tindra
