#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "tindra/base/conf.hpp"

namespace tindra::detail {

inline constexpr std::string_view kDefaultOrigin = "default";

/// A key that Tindra reads. A test compares the table of these with docs/configuration.md.
struct ConfKey {
  enum class Type { text, boolean, integer, fraction, bytes, mebibytes, milliseconds, logLevel };

  /// For integers, sizes and times, in the unit of the type.
  struct Range {
    std::int64_t least = 0;
    std::int64_t most = std::numeric_limits<std::int64_t>::max();
  };

  std::string_view name;
  Type type;
  /// Empty if there is none, or if it depends on the machine or on other keys.
  std::string_view defaultValue;
  Range range;
  /// The default under `tindra submit`, if that is another.
  std::string_view submitValue = {};
};

[[nodiscard]] std::span<const ConfKey> confKeys();

/// `conf` with the defaults of the keys that it lacks.
/// @throws InvalidArgument if a value is not of its key's type or in its range.
[[nodiscard]] Conf checkedWithDefaults(Conf conf);

/// Throws an `InvalidArgument` such as "spark.ui.port is 'x' (from --conf), but must be a whole number".
[[noreturn]] void rejectSetting(std::string_view key, std::string_view value, std::string_view origin,
                                std::string_view expected);
[[noreturn]] void rejectSetting(const Conf& conf, std::string_view key, std::string_view expected);

}  // namespace tindra::detail
