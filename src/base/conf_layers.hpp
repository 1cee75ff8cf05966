#pragma once

// The settings that come from outside the program. Each function overrides what `conf` holds.

#include <string>

#include "tindra/base/conf.hpp"

namespace tindra::detail {

/// The environment variable in which `tindra submit` passes its settings to the program.
inline constexpr const char* kSubmittedVariable = "TINDRA_SUBMITTED_CONF";

/// The value for that variable: a line for each setting, with its key, value and origin between tabs.
[[nodiscard]] std::string encodeSubmitted(const Conf& conf);

/// @throws IoError if the file is missing or unreadable, InvalidArgument if it is malformed.
void loadPropertiesFile(Conf& conf, const std::string& path);

/// Loads `spark-defaults.conf` from `$SPARK_CONF_DIR`, else from `usualFolder` unless that is empty. The file
/// need not exist.
void loadDefaultsFile(Conf& conf, const std::string& usualFolder);

/// Loads what `tindra submit` has passed, which includes the defaults file, or else that file.
void loadFromEnvironment(Conf& conf);

}  // namespace tindra::detail
