#include "base/log.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>
#include <cstdio>
#include <optional>

#include "base/conf_keys.hpp"
#include "base/text.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

static_assert(static_cast<int>(LogLevel::trace) == spdlog::level::trace &&
              static_cast<int>(LogLevel::off) == spdlog::level::off);

constexpr std::string_view kLevelNames = "ALL, TRACE, DEBUG, INFO, WARN, ERROR, FATAL or OFF";

std::optional<LogLevel> parseLevel(std::string_view text) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"trace", "debug", "info", "warn", "error", "fatal", "off"});
  const std::string name = normalized(text);
  if (name == "all") return LogLevel::trace;
  // This is how the log itself spells it.
  if (name == "warning") return LogLevel::warn;
  const auto* const found = std::ranges::find(kNames, name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<LogLevel>(found - kNames.begin());
}

LogLevel checkedLevel(std::string_view text) {
  if (const auto level = parseLevel(text)) return *level;
  throw InvalidArgument(fmt::format("the log level must be {}, not '{}'", kLevelNames, text));
}

/// These sinks take no lock, and spdlog's registry does not know of them.
std::unique_ptr<spdlog::sinks::sink> openSink(const Conf& conf) {
  const std::string file = conf.get("tindra.log.file", "");
  if (file.empty()) return std::make_unique<spdlog::sinks::stderr_sink_st>();
  spdlog::file_event_handlers handlers;
  handlers.after_open = [](const spdlog::filename_t& /*name*/, std::FILE* stream) {
    ::fcntl(::fileno(stream), F_SETFD, FD_CLOEXEC);
  };
  try {
    return std::make_unique<spdlog::sinks::basic_file_sink_st>(file, false, handlers);
  } catch (const spdlog::spdlog_ex& error) {
    rejectSetting(conf, "tindra.log.file", fmt::format("a file that can be written ({})", error.what()));
  }
}

/// Messages quote users' data and paths, which must not start a line or command a terminal.
std::string withoutControls(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool startsC1 =
        byte == 0xC2 && i + 1 < text.size() && (static_cast<unsigned char>(text[i + 1]) & 0xE0U) == 0x80;
    if (startsC1)
      plain += fmt::format("\\u{:04x}", static_cast<unsigned char>(text[++i]));
    else if (byte < ' ' || byte == 0x7F)
      plain += fmt::format("\\x{:02x}", byte);
    else
      plain += text[i];
  }
  return plain;
}

}  // namespace

LogLevel logLevelOf(const Conf& conf, std::string_view key) {
  if (const auto level = parseLevel(conf.get(key))) return *level;
  rejectSetting(conf, key, kLevelNames);
}

Log::Log(const Conf& userConf) : handler_(userConf.logHandler()) {
  const Conf conf = checkedWithDefaults(userConf);
  commonLevel_ = logLevelOf(conf, "spark.log.level");
  for (std::size_t component = 0; component < levels_.size(); ++component) {
    const std::string key = fmt::format("tindra.log.level.{}", kLogComponentNames[component]);
    levels_[component] = conf.contains(key) ? logLevelOf(conf, key) : kInherited;
  }
  if (handler_) return;
  sink_ = openSink(conf);
  sink_->set_pattern(conf.get("tindra.log.pattern"));
}

Log::~Log() = default;

void Log::setLevel(std::string_view level) {
  commonLevel_ = checkedLevel(level);
}

void Log::setLevel(std::string_view component, std::string_view level) {
  const auto* const found = std::ranges::find(kLogComponentNames, component);
  if (found == kLogComponentNames.end()) {
    throw InvalidArgument(fmt::format("the log component must be one of {}, not '{}'",
                                      fmt::join(kLogComponentNames, ", "), component));
  }
  levels_[static_cast<std::size_t>(found - kLogComponentNames.begin())] = checkedLevel(level);
}

void Log::emit(LogComponent component, LogLevel level, fmt::string_view format,
               fmt::format_args args) noexcept {
  try {
    const std::string message = withoutControls(fmt::vformat(format, args));
    const std::string_view name = kLogComponentNames[static_cast<std::size_t>(component)];
    const std::lock_guard lock{mutex_};
    // The host's logger may well write to the same terminal.
    eraseStatus();
    if (handler_) {
      handler_({level, name, message});
    } else {
      sink_->log(spdlog::details::log_msg{name, static_cast<spdlog::level::level_enum>(level), message});
      sink_->flush();
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): there is nowhere left to report it, and the job goes on
  }
}

void Log::showStatus(std::string_view text) noexcept {
  const std::lock_guard lock{mutex_};
  if (text.empty()) {
    eraseStatus();
    return;
  }
  static_cast<void>(std::fprintf(stderr, "\r%.*s\x1B[K\r", static_cast<int>(text.size()), text.data()));
  static_cast<void>(std::fflush(stderr));
  showsStatus_ = true;
}

void Log::eraseStatus() noexcept {
  if (!showsStatus_) return;
  static_cast<void>(std::fputs("\x1B[K", stderr));
  static_cast<void>(std::fflush(stderr));
  showsStatus_ = false;
}

}  // namespace tindra::detail
