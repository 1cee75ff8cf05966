#include "tindra/io/file_system.hpp"

#include <fmt/core.h>

#include "tindra/base/error.hpp"

namespace tindra {

std::string FileSystem::replace(const std::string& from, const std::string& to) {
  std::string aside = from + ".old";
  rename(to, aside);
  try {
    rename(from, to);
  } catch (const std::exception& error) {
    try {
      rename(aside, to);
    } catch (const std::exception&) {
      throw IoError(fmt::format("{}; the earlier content of '{}' is now in '{}'", error.what(), to, aside));
    }
    throw;
  }
  return aside;
}

}  // namespace tindra
