#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <string>

namespace tindra {

/// The count, mean and spread of some numbers. What is undefined for so few is NaN, and one NaN among the
/// numbers makes everything but the count NaN.
class StatCounter {
 public:
  StatCounter() = default;
  explicit StatCounter(std::span<const double> numbers);

  /// `StatCounter{numbers}.sum()`, without the rest.
  [[nodiscard]] static double sumOf(std::span<const double> numbers);

  void merge(const StatCounter& other);

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] double sum() const { return sum_; }
  [[nodiscard]] double mean() const;

  /// Of no numbers, infinity.
  [[nodiscard]] double min() const { return min_; }
  /// Of no numbers, minus infinity.
  [[nodiscard]] double max() const { return max_; }

  /// That of the population, which divides by the count.
  [[nodiscard]] double variance() const { return popVariance(); }
  [[nodiscard]] double stdev() const { return popStdev(); }
  [[nodiscard]] double popVariance() const;
  [[nodiscard]] double popStdev() const;

  /// That of a sample, which divides by one less than the count.
  [[nodiscard]] double sampleVariance() const;
  [[nodiscard]] double sampleStdev() const;

  /// For example `(count: 4, mean: 2.500000, stdev: 1.118034, max: 4.000000, min: 1.000000)`.
  [[nodiscard]] std::string toString() const;

 private:
  std::size_t count_ = 0;
  double sum_ = 0;
  double mean_ = 0;
  double squaredDeviations_ = 0;
  double min_ = std::numeric_limits<double>::infinity();
  double max_ = -std::numeric_limits<double>::infinity();
};

}  // namespace tindra
