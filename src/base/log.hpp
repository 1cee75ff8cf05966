#pragma once

#include <fmt/core.h>

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <string_view>

#include "tindra/base/conf.hpp"

namespace spdlog::sinks {
class sink;  // NOLINT(readability-identifier-naming)
}

namespace tindra::detail {

/// The parts that have a log level each, under the key `tindra.log.level.<name>`.
enum class LogComponent { context, conf, scheduler, task, io, memory, events, ui };

inline constexpr auto kLogComponentNames =
    std::to_array<std::string_view>({"context", "conf", "scheduler", "task", "io", "memory", "events", "ui"});

/// @throws InvalidArgument unless `key` is set to one of Spark's names for a level.
LogLevel logLevelOf(const Conf& conf, std::string_view key);

/// The log of one context: standard error, a file or the host's handler. Thread-safe.
///
///     engine.log->info(LogComponent::ui, "the web UI is at {}", address);
///
/// A message that is below its component's level is not formatted. One that cannot be written is dropped.
class Log {
 public:
  /// @throws InvalidArgument if a setting is bad, or the file cannot be opened.
  explicit Log(const Conf& userConf);
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log();

  [[nodiscard]] bool isOn(LogComponent component, LogLevel level) const noexcept {
    const LogLevel own = levels_[static_cast<std::size_t>(component)].load(std::memory_order_relaxed);
    return level >= (own == kInherited ? commonLevel_.load(std::memory_order_relaxed) : own);
  }

  template <typename... Args>
  void write(LogComponent component, LogLevel level, fmt::format_string<Args...> format,
             Args&&... args) noexcept {
    if (isOn(component, level)) emit(component, level, format, fmt::make_format_args(args...));
  }
  template <typename... Args>
  void debug(LogComponent component, fmt::format_string<Args...> format, Args&&... args) noexcept {
    write(component, LogLevel::debug, format, std::forward<Args>(args)...);
  }
  template <typename... Args>
  void info(LogComponent component, fmt::format_string<Args...> format, Args&&... args) noexcept {
    write(component, LogLevel::info, format, std::forward<Args>(args)...);
  }
  /// For something that is no error, but that the user would want to fix. On by default.
  template <typename... Args>
  void warn(LogComponent component, fmt::format_string<Args...> format, Args&&... args) noexcept {
    write(component, LogLevel::warn, format, std::forward<Args>(args)...);
  }

  /// Sets the level of the components that have none of their own.
  /// @throws InvalidArgument if a name is unknown.
  void setLevel(std::string_view level);
  void setLevel(std::string_view component, std::string_view level);

  /// Shows `text` on the last line of the terminal at standard error, until the next message or call.
  /// An empty text only erases the line.
  void showStatus(std::string_view text) noexcept;

 private:
  static constexpr auto kInherited = static_cast<LogLevel>(-1);

  void emit(LogComponent component, LogLevel level, fmt::string_view format, fmt::format_args args) noexcept;
  void eraseStatus() noexcept;

  std::atomic<LogLevel> commonLevel_;
  std::array<std::atomic<LogLevel>, kLogComponentNames.size()> levels_;
  std::mutex mutex_;  // guards the members below
  LogHandler handler_;
  std::unique_ptr<spdlog::sinks::sink> sink_;  // null if there is a handler
  bool showsStatus_ = false;
};

}  // namespace tindra::detail
