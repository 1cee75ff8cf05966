#pragma once

#include <vector>

#include "tindra/rdd/fetch_actions.hpp"
#include "tindra/rdd/stat_counter.hpp"

namespace tindra {

/// Counts of numbers by bucket. Bucket i is from `bounds[i]` up to `bounds[i + 1]`, and only the last
/// includes its end.
struct Histogram {
  std::vector<double> bounds;
  std::vector<std::size_t> counts;
};

namespace detail {

/// Writes `count` elements of `batch`, from `first` on, as doubles.
using ToDoubles = void (*)(Batch batch, std::size_t first, std::size_t count, double* target);

double sumOf(const Handle& input, ToDoubles convert, const CallSite& site);
StatCounter statsOf(const Handle& input, ToDoubles convert, const CallSite& site, Pass pass = Pass::main);
Histogram histogramOf(const Handle& input, ToDoubles convert, std::int64_t buckets, const CallSite& site);
std::vector<std::size_t> histogramOf(const Handle& input, ToDoubles convert,
                                     const std::vector<double>& bounds, const CallSite& site);

/// Actions on RDDs of numbers. For given partitions, their results are the same to the last bit.
template <typename T>
class NumericActions : public Operators<NumericActions<T>, T> {
 public:
  /// The sum, as a double so that it cannot overflow. Integers are added exactly and rounded once.
  [[nodiscard]] double sum(Where where = Where::current()) const {
    const CallSite site{"sum", where};
    if constexpr (std::is_integral_v<T>) {
      __extension__ using Wide = __int128;
      const auto ofPartition = [](const Computation& computation) {
        Wide sum = 0;
        computation.pushParent([&](Batch batch) {
          Wide local = 0;
          for (const T number : batch.view<T>()) local += number;
          sum += local;
          return true;
        });
        return sum;
      };
      Wide total = 0;
      for (const auto& part : this->source().resultsOf(site, ofPartition)) total += *part;
      return static_cast<double>(total);
    } else {
      return sumOf(this->source(), toDoubles, site);
    }
  }

  /// The count, mean, spread and range, in one pass.
  [[nodiscard]] StatCounter stats(Where where = Where::current()) const { return statsAt({"stats", where}); }

  /// @throws EmptyCollection if there is no number.
  [[nodiscard]] double mean(Where where = Where::current()) const {
    const StatCounter all = statsAt({"mean", where});
    if (all.count() == 0) throwEmpty({"mean", where});
    return all.mean();
  }

  // See `StatCounter`.
  [[nodiscard]] double variance(Where where = Where::current()) const {
    return statsAt({"variance", where}).variance();
  }
  [[nodiscard]] double stdev(Where where = Where::current()) const {
    return statsAt({"stdev", where}).stdev();
  }
  [[nodiscard]] double popVariance(Where where = Where::current()) const {
    return statsAt({"popVariance", where}).popVariance();
  }
  [[nodiscard]] double popStdev(Where where = Where::current()) const {
    return statsAt({"popStdev", where}).popStdev();
  }
  [[nodiscard]] double sampleVariance(Where where = Where::current()) const {
    return statsAt({"sampleVariance", where}).sampleVariance();
  }
  [[nodiscard]] double sampleStdev(Where where = Where::current()) const {
    return statsAt({"sampleStdev", where}).sampleStdev();
  }

  /// Counts the numbers in `buckets` equal steps from the smallest to the largest, or in one if those are
  /// equal. Computes the RDD twice.
  /// @throws EmptyCollection if there is no number, and InvalidArgument if one is infinite or NaN.
  [[nodiscard]] Histogram histogram(std::integral auto buckets, Where where = Where::current()) const {
    return histogramOf(this->source(), toDoubles, static_cast<std::int64_t>(buckets), {"histogram", where});
  }

  /// Counts the numbers between `bounds`, as in a `Histogram`. NaN and numbers outside them are not counted.
  /// @throws InvalidArgument unless there are two or more bounds, each larger than the last.
  [[nodiscard]] std::vector<std::size_t> histogram(const std::vector<double>& bounds,
                                                   Where where = Where::current()) const {
    return histogramOf(this->source(), toDoubles, bounds, {"histogram", where});
  }

 private:
  static void toDoubles(Batch batch, std::size_t first, std::size_t count, double* target) {
    static_assert(std::is_arithmetic_v<T>,
                  "This action needs elements that are numbers. Map them to numbers first.");
    if constexpr (std::is_arithmetic_v<T>) {
      for (const T number : batch.view<T>().subspan(first, count)) *target++ = static_cast<double>(number);
    }
  }

  [[nodiscard]] StatCounter statsAt(const CallSite& site) const {
    return statsOf(this->source(), toDoubles, site);
  }
};

}  // namespace detail
}  // namespace tindra
