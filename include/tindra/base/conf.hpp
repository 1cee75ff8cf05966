#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "tindra/base/logging.hpp"

namespace tindra {

/// The settings of a `Context`, under Spark's keys. docs/configuration.md lists them.
///
///     Context sc{Conf{}.setAppName("words").setMaster("local[4]")};
///
/// The getters throw `InvalidArgument` if a value does not parse, naming the key, the value and its origin,
/// or if the key is not set and there is no fallback.
class Conf {
 public:
  using Settings = std::map<std::string, std::string, std::less<>>;

  /// Starts from the settings that `tindra submit` has passed to this process, or else from
  /// `$SPARK_CONF_DIR/spark-defaults.conf` if there is one. `set` overrides them.
  /// @throws IoError or InvalidArgument if that file is unreadable or malformed.
  Conf() : Conf(true) {}

  /// `Conf{false}` starts empty, whatever the environment holds.
  explicit Conf(bool loadDefaults);

  /// `origin` is for `originOf`.
  Conf& set(std::string key, std::string value, std::string origin = "code");

  /// Gives a default of the program's own, which its users can override without rebuilding.
  Conf& setIfMissing(std::string key, std::string value, std::string origin = "code");
  Conf& remove(std::string_view key);

  /// `local` (one thread), `local[N]`, or `local[*]` (one per processor, the default).
  Conf& setMaster(std::string master);
  Conf& setAppName(std::string name);

  /// Sends the messages that pass the log levels to `handler`, and not to standard error or a file.
  ///
  /// A context calls it for one message at a time, from any of its threads, until it has stopped. It must not
  /// run actions. What it throws is dropped.
  Conf& setLogHandler(LogHandler handler);
  [[nodiscard]] const LogHandler& logHandler() const noexcept { return logHandler_; }

  [[nodiscard]] bool contains(std::string_view key) const;
  [[nodiscard]] std::optional<std::string> getOption(std::string_view key) const;

  /// Where the value of `key` comes from: `code`, a flag such as `--conf`, a file and line such as
  /// `conf/spark-defaults.conf:12`, `tindra submit` for that program's defaults, or else `default`.
  [[nodiscard]] std::string originOf(std::string_view key) const;

  [[nodiscard]] std::string get(std::string_view key) const;
  [[nodiscard]] std::string get(std::string_view key, std::string_view fallback) const;
  [[nodiscard]] std::int64_t getInt(std::string_view key, std::optional<std::int64_t> fallback = {}) const;
  [[nodiscard]] double getDouble(std::string_view key, std::optional<double> fallback = {}) const;
  [[nodiscard]] bool getBoolean(std::string_view key, std::optional<bool> fallback = {}) const;

  /// The text to read if a key is not set, such as `"4g"` or `"30s"`.
  using Fallback = std::optional<std::string_view>;

  // A size is a whole number followed by `b`, `k`, `m`, `g`, `t` or `p` (or `kb`, `mb`, ...), in powers of
  // 1024. A bare number is in the unit that is asked for, and conversions round down.
  [[nodiscard]] std::uint64_t getSizeAsBytes(std::string_view key, std::uint64_t fallback) const;
  [[nodiscard]] std::uint64_t getSizeAsBytes(std::string_view key, Fallback fallback = {}) const;
  [[nodiscard]] std::uint64_t getSizeAsKb(std::string_view key, Fallback fallback = {}) const;
  [[nodiscard]] std::uint64_t getSizeAsMb(std::string_view key, Fallback fallback = {}) const;
  [[nodiscard]] std::uint64_t getSizeAsGb(std::string_view key, Fallback fallback = {}) const;

  // Likewise a time, with `us`, `ms`, `s`, `m` or `min`, `h` or `d`. It may be negative.
  [[nodiscard]] std::int64_t getTimeAsMs(std::string_view key, Fallback fallback = {}) const;
  [[nodiscard]] std::int64_t getTimeAsSeconds(std::string_view key, Fallback fallback = {}) const;

  [[nodiscard]] const Settings& getAll() const noexcept { return settings_; }

 private:
  Settings settings_;
  Settings origins_;  // has the keys of settings_
  LogHandler logHandler_;
};

}  // namespace tindra
