#pragma once

#include <functional>
#include <string_view>

namespace tindra {

/// In the order, and with the numbers, of spdlog's levels.
enum class LogLevel { trace, debug, info, warn, error, fatal, off };

/// One message. The views are valid during the call that receives them.
struct LogRecord {
  LogLevel level;
  std::string_view component;  ///< Such as `scheduler`. docs/configuration.md lists them.
  std::string_view message;
};

/// The host's own logger. See `Conf::setLogHandler`.
using LogHandler = std::function<void(const LogRecord&)>;

}  // namespace tindra
