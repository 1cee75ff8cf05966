#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <variant>
#include <vector>

namespace tindra {

/// The input of a file source, as an argument: a file, a directory or a glob, or a list of them. A single
/// string may hold several with commas between them, unless something by that very name exists.
class Paths {
 public:
  /// Takes `std::filesystem::path` too.
  template <std::convertible_to<std::string> Path>
  Paths(const Path& path) : paths_(std::in_place_index<0>, path) {}
  Paths(std::string_view path) : paths_(std::in_place_index<0>, path) {}
  Paths(std::vector<std::string> paths) : paths_(std::move(paths)) {}
  Paths(std::initializer_list<std::string> paths) : paths_(std::in_place_index<1>, paths) {}

  [[nodiscard]] const std::variant<std::string, std::vector<std::string>>& get() const { return paths_; }

 private:
  std::variant<std::string, std::vector<std::string>> paths_;
};

}  // namespace tindra
