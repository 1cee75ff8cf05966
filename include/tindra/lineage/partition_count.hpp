#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "tindra/base/call_site.hpp"

namespace tindra {

/// The most partitions that an RDD can have.
inline constexpr std::size_t kMostPartitions = 10'000'000;

/// A number of partitions as an argument: any integer, or `{}` for the operator's default.
class PartitionCount {
 public:
  PartitionCount() = default;

  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  PartitionCount(Integer count)
      : count_(std::in_range<std::int64_t>(count) ? static_cast<std::int64_t>(count) : INT64_MAX) {}

  [[nodiscard]] bool isGiven() const noexcept { return count_.has_value(); }

  /// @throws InvalidArgument, naming `site`, unless a count from 1 to `kMostPartitions` was given.
  [[nodiscard]] std::size_t checked(const CallSite& site) const;

  [[nodiscard]] std::size_t checkedOr(std::size_t fallback, const CallSite& site) const {
    return isGiven() ? checked(site) : fallback;
  }

 private:
  std::optional<std::int64_t> count_;
};

}  // namespace tindra
