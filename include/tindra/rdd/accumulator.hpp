#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "tindra/serial/ownership.hpp"
#include "tindra/serial/text_form.hpp"
#include "tindra/task/task.hpp"

namespace tindra {
namespace detail {

template <typename Number>
struct Tally {
  using Sum = Number;
  Number sum = 0;
  std::size_t count = 0;
};

/// See `AccumulatorInfo::value`.
template <typename T>
std::string summaryOf(const T& total) {
  std::string text;
  if constexpr (std::is_integral_v<T> || std::same_as<T, double> || std::same_as<T, float> ||
                std::same_as<T, std::string>) {
    appendText(text, total);
  } else if constexpr (requires { requires std::same_as<T, Tally<typename T::Sum>>; }) {
    text = summaryOf(total.sum);
  } else if constexpr (std::ranges::sized_range<const T>) {
    const auto size = std::ranges::size(total);
    text = std::to_string(size) + (size == 1 ? " element" : " elements");
  }
  return text;
}

}  // namespace detail

/// A total that tasks add to and the caller reads. A cheap handle: capture it by value. Thread-safe.
///
/// An action's additions arrive when it ends, merged in the order of the partitions. Failed attempts add
/// nothing, and a partition that is cached or shuffled adds once, however often it is computed. Any other
/// partition adds each time that an action computes it.
template <typename T>
class Accumulator {
  static_assert(detail::checkOwning<T>());

 public:
  /// `merge(total, part)` changes `total`. Each task starts from a copy of `zero`, which must be neutral.
  /// `Context::accumulator` makes one.
  Accumulator(T zero, std::function<void(T&, const T&)> merge, std::string name = {})
      : total_(std::make_shared<Total>(std::move(zero), std::move(merge), std::move(name))) {}

  /// Merges `part` in.
  void add(const T& part) const {
    update([&](T& value) { total_->mergeInto(value, part); });
  }

  /// Calls `change(T&)`, which is cheaper than `add` where making a whole `T` is not.
  template <typename Change>
  void update(Change change) const {
    if (detail::Task* task = detail::Task::current()) [[likely]] {
      void* partial = task->updates().find(total_.get());
      if (partial == nullptr) [[unlikely]]
        partial = task->updates().add(total_, std::make_shared<T>(total_->zero));
      change(*static_cast<T*>(partial));
    } else {
      const std::lock_guard lock{total_->mutex};
      change(total_->value);
    }
  }

  /// The total. Inside a task, only what that task has added.
  [[nodiscard]] T value() const {
    std::optional<T> copy;
    update([&](const T& value) { copy.emplace(value); });
    return std::move(*copy);
  }

  void reset() const {
    update([&](T& value) { value = total_->zero; });
  }

  [[nodiscard]] const std::string& name() const { return total_->name; }

 private:
  struct Total final : detail::UpdateTarget {
    Total(T neutral, std::function<void(T&, const T&)> merger, std::string label)
        : zero(neutral), mergeInto(std::move(merger)), name(std::move(label)), value(std::move(neutral)) {}

    void merge(void* partial) override {
      const std::lock_guard lock{mutex};
      mergeInto(value, *static_cast<const T*>(partial));
    }

    AccumulatorInfo describe() override {
      if (name.empty()) return {};
      const std::lock_guard lock{mutex};
      return {name, detail::summaryOf(value)};
    }

    const T zero;
    const std::function<void(T&, const T&)> mergeInto;
    const std::string name;
    std::mutex mutex;  // guards value
    T value;
  };

  std::shared_ptr<Total> total_;
};

/// An `Accumulator` of the sum and count of numbers.
template <typename Number>
class NumberAccumulator {
 public:
  explicit NumberAccumulator(std::string name = {})
      : tally_(
            {},
            [](Tally& total, const Tally& part) { total = {total.sum + part.sum, total.count + part.count}; },
            std::move(name)) {}

  void add(Number number) const {
    tally_.update([number](Tally& tally) { tally = {tally.sum + number, tally.count + 1}; });
  }

  [[nodiscard]] Number value() const { return sum(); }
  [[nodiscard]] Number sum() const { return tally_.value().sum; }
  [[nodiscard]] std::size_t count() const { return tally_.value().count; }

  /// NaN if nothing was added.
  [[nodiscard]] double avg() const {
    const Tally tally = tally_.value();
    return tally.count == 0 ? std::numeric_limits<double>::quiet_NaN()
                            : static_cast<double>(tally.sum) / static_cast<double>(tally.count);
  }

  [[nodiscard]] bool isZero() const { return count() == 0; }
  void reset() const { tally_.reset(); }
  [[nodiscard]] const std::string& name() const { return tally_.name(); }

 private:
  using Tally = detail::Tally<Number>;

  Accumulator<Tally> tally_;
};

using LongAccumulator = NumberAccumulator<std::int64_t>;
using DoubleAccumulator = NumberAccumulator<double>;

/// An `Accumulator` of a list of elements.
template <typename T>
class CollectionAccumulator {
 public:
  explicit CollectionAccumulator(std::string name = {})
      : list_(
            {},
            [](std::vector<T>& total, const std::vector<T>& part) {
              total.insert(total.end(), part.begin(), part.end());
            },
            std::move(name)) {}

  void add(T element) const {
    list_.update([&](std::vector<T>& list) { list.push_back(std::move(element)); });
  }

  [[nodiscard]] std::vector<T> value() const { return list_.value(); }

  [[nodiscard]] bool isZero() const {
    bool isEmpty = true;
    list_.update([&](const std::vector<T>& list) { isEmpty = list.empty(); });
    return isEmpty;
  }
  void reset() const { list_.reset(); }
  [[nodiscard]] const std::string& name() const { return list_.name(); }

 private:
  Accumulator<std::vector<T>> list_;
};

}  // namespace tindra
