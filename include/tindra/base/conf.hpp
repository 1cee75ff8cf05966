#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace tindra {

/// The settings of a `Context`, under Spark's keys. docs/configuration.md lists them.
///
///     Context sc{Conf{}.setAppName("words").setMaster("local[4]")};
///
/// The typed getters throw `InvalidArgument`, naming the key and the value, if it does not parse.
class Conf {
 public:
  using Settings = std::map<std::string, std::string, std::less<>>;

  Conf& set(std::string key, std::string value);

  /// `local` (one thread), `local[N]`, or `local[*]` (one per processor, the default).
  Conf& setMaster(std::string master);
  Conf& setAppName(std::string name);

  [[nodiscard]] bool contains(std::string_view key) const;
  [[nodiscard]] std::optional<std::string> getOption(std::string_view key) const;

  /// @throws InvalidArgument if `key` is not set.
  [[nodiscard]] std::string get(std::string_view key) const;
  [[nodiscard]] std::string get(std::string_view key, std::string_view fallback) const;
  [[nodiscard]] std::int64_t getInt(std::string_view key, std::int64_t fallback) const;
  [[nodiscard]] bool getBoolean(std::string_view key, bool fallback) const;

  /// Reads a whole number followed by `b`, `k`, `m`, `g`, `t` or `p` (or `kb`, `mb`, ...), in powers of
  /// 1024. A bare number counts in units of `bareUnit` bytes.
  [[nodiscard]] std::uint64_t getSizeAsBytes(std::string_view key, std::uint64_t fallback,
                                             std::uint64_t bareUnit = 1) const;

  [[nodiscard]] const Settings& getAll() const noexcept { return settings_; }

 private:
  Settings settings_;
};

}  // namespace tindra
