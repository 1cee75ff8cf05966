#pragma once

#include <stop_token>

#include "tindra/rdd/future_action.hpp"

namespace tindra::detail {

/// Actions that start at once and return a `FutureAction`, which can wait for them or cancel them.
///
///     auto pending = lines.countAsync();
///     std::size_t total = pending.get();
template <typename T>
class AsyncActions : public Operators<AsyncActions<T>, T> {
 public:
  auto countAsync(Where where = Where::current()) const {
    return started([where](const Rdd<T>& rdd) { return rdd.count(where); });
  }

  auto collectAsync(Where where = Where::current()) const {
    return started([where](const Rdd<T>& rdd) { return rdd.collect(where); });
  }

  auto takeAsync(std::integral auto count, Where where = Where::current()) const {
    return started([count, where](const Rdd<T>& rdd) { return rdd.take(count, where); });
  }

  template <typename F>
  auto foreachAsync(F function, Where where = Where::current()) const {
    return started(
        [function = std::move(function), where](const Rdd<T>& rdd) { rdd.foreach (function, where); });
  }

  template <typename F>
  auto foreachPartitionAsync(F function, Where where = Where::current()) const {
    return started([function = std::move(function), where](const Rdd<T>& rdd) {
      rdd.foreachPartition(function, where);
    });
  }

  /// The same RDD, such that a stop request cancels any action on it, or on an RDD that its operators make.
  /// The token of an RDD that is only an argument, as in `a.join(b)`, does not carry over, and a later token
  /// replaces this one.
  [[nodiscard]] Rdd<T> withStopToken(std::stop_token token) const {
    return Rdd<T>{this->source().withStopToken(std::move(token))};
  }

 private:
  template <typename Action>
  auto started(Action action) const {
    return FutureAction<std::invoke_result_t<Action, const Rdd<T>&>>{
        this->source(),
        [action = std::move(action)](const Handle& handle) { return action(Rdd<T>{handle}); }};
  }
};

}  // namespace tindra::detail
