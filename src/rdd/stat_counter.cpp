#include "tindra/rdd/stat_counter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

namespace tindra {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// Folds `numbers` in independent lanes, which the processor works on at once, in an order that is fixed.
template <typename Step, typename Merge>
double foldInLanes(std::span<const double> numbers, double start, Step step, Merge merge) {
  std::array<double, 8> lanes{};
  lanes.fill(start);
  for (; numbers.size() >= lanes.size(); numbers = numbers.subspan(lanes.size())) {
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] = step(lanes[lane], numbers[lane]);
  }
  double result = start;
  for (const double lane : lanes) result = merge(result, lane);
  for (const double number : numbers) result = step(result, number);
  return result;
}

double lesser(double left, double right) {
  return std::min(left, right);
}

double greater(double left, double right) {
  return std::max(left, right);
}

}  // namespace

StatCounter::StatCounter(std::span<const double> numbers) : count_(numbers.size()) {
  if (numbers.empty()) return;
  const auto add = [](double total, double number) { return total + number; };
  const auto size = static_cast<double>(count_);
  sum_ = sumOf(numbers);
  min_ = foldInLanes(numbers, min_, [](double a, double b) { return lesser(a, b); }, lesser);
  max_ = foldInLanes(numbers, max_, [](double a, double b) { return greater(a, b); }, greater);
  // The sum may overflow where the mean does not.
  mean_ = std::isfinite(sum_)
              ? sum_ / size
              : foldInLanes(
                    numbers, 0, [size](double total, double number) { return total + number / size; }, add);
  mean_ = min_ == max_ && !std::isnan(mean_) ? min_ : mean_;
  squaredDeviations_ = foldInLanes(
      numbers, 0,
      [mean = mean_](double total, double number) { return total + (number - mean) * (number - mean); }, add);
  if (std::isnan(sum_) && std::ranges::any_of(numbers, [](double number) { return std::isnan(number); }))
    min_ = max_ = kNaN;
}

double StatCounter::sumOf(std::span<const double> numbers) {
  return foldInLanes(numbers, 0, std::plus{}, std::plus{});
}

void StatCounter::merge(const StatCounter& other) {
  if (other.count_ == 0) return;
  if (count_ == 0) {
    *this = other;
    return;
  }
  // The pairwise update of Chan, Golub and LeVeque.
  const double share = static_cast<double>(other.count_) / static_cast<double>(count_ + other.count_);
  const double distance = other.mean_ - mean_;
  squaredDeviations_ += other.squaredDeviations_ + distance * distance * static_cast<double>(count_) * share;
  mean_ = std::isfinite(distance) ? mean_ + distance * share : mean_ * (1 - share) + other.mean_ * share;
  count_ += other.count_;
  sum_ += other.sum_;
  min_ = std::isnan(other.min_) ? kNaN : lesser(min_, other.min_);
  max_ = std::isnan(other.max_) ? kNaN : greater(max_, other.max_);
}

double StatCounter::mean() const {
  return count_ == 0 ? kNaN : mean_;
}

double StatCounter::popVariance() const {
  return count_ == 0 ? kNaN : squaredDeviations_ / static_cast<double>(count_);
}

double StatCounter::popStdev() const {
  return std::sqrt(popVariance());
}

double StatCounter::sampleVariance() const {
  return count_ < 2 ? kNaN : squaredDeviations_ / static_cast<double>(count_ - 1);
}

double StatCounter::sampleStdev() const {
  return std::sqrt(sampleVariance());
}

std::string StatCounter::toString() const {
  return fmt::format("(count: {}, mean: {:f}, stdev: {:f}, max: {:f}, min: {:f})", count_, mean(), stdev(),
                     max_, min_);
}

}  // namespace tindra
