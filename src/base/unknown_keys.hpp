#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tindra::detail {

/// A warning if `key` has no effect although it looks as if it should: it is misspelt, or only Spark reads
/// it. Nothing for Tindra's keys, and for a program's own, which start with neither `spark.` nor `tindra.`.
[[nodiscard]] std::optional<std::string> warningAboutKey(std::string_view key, std::string_view origin);

}  // namespace tindra::detail
