#include "base/conf_layers.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "base/properties.hpp"
#include "base/raw_file.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

/// Far more than any settings take. It stops the reading of a data file that was named by mistake.
constexpr std::size_t kLargestFile = std::size_t{4} << 20U;

/// Empty if it is not set. A set-user-ID program does not take settings from its caller.
std::string_view environmentVariable(const char* name) {
  const char* const value = ::secure_getenv(name);
  return value == nullptr ? "" : value;
}

/// Reads in sequence, since the file may be a pipe.
std::string readWhole(const std::string& path) {
  const RawFile file{path, O_RDONLY, path};
  std::string content;
  std::array<char, 4096> buffer{};
  while (content.size() <= kLargestFile) {
    const ssize_t count = ::read(file.descriptor(), buffer.data(), buffer.size());
    if (count == 0) return content;
    if (count > 0)
      content.append(buffer.data(), static_cast<std::size_t>(count));
    else if (errno != EINTR)
      throwIoError("read", path, errno);
  }
  throw InvalidArgument(fmt::format("'{}' is too large to be a file of settings", path));
}

void appendField(std::string& text, std::string_view field, char end) {
  for (const char byte : field) {
    if (byte == '\\' || byte == '\t' || byte == '\n' || byte == '\0')
      text += fmt::format("\\u{:04x}", static_cast<int>(byte));
    else
      text += byte;
  }
  text += end;
}

std::string takeField(std::string_view& text, char end) {
  const std::size_t length = text.find(end);
  if (length == std::string_view::npos)
    throw InvalidArgument(
        fmt::format("{} is malformed; only `tindra submit` should set it", kSubmittedVariable));
  std::string field = unescapeProperty(text.substr(0, length), kSubmittedVariable);
  text.remove_prefix(length + 1);
  return field;
}

}  // namespace

std::string encodeSubmitted(const Conf& conf) {
  std::string text;
  for (const auto& [key, value] : conf.getAll()) {
    appendField(text, key, '\t');
    appendField(text, value, '\t');
    appendField(text, conf.originOf(key), '\n');
  }
  return text;
}

void loadPropertiesFile(Conf& conf, const std::string& path) {
  for (Property& property : parseProperties(readWhole(path), path))
    conf.set(std::move(property.key), std::move(property.value), std::move(property.origin));
}

void loadDefaultsFile(Conf& conf, const std::string& usualFolder) {
  std::string path{environmentVariable("SPARK_CONF_DIR")};
  if (path.empty()) path = usualFolder;
  if (path.empty()) return;
  if (!path.ends_with('/')) path += '/';
  path += "spark-defaults.conf";
  if (::access(path.c_str(), F_OK) == 0 || errno != ENOENT) loadPropertiesFile(conf, path);
}

void loadFromEnvironment(Conf& conf) {
  std::string_view submitted = environmentVariable(kSubmittedVariable);
  if (submitted.empty()) loadDefaultsFile(conf, "");
  while (!submitted.empty()) {
    std::string key = takeField(submitted, '\t');
    std::string value = takeField(submitted, '\t');
    conf.set(std::move(key), std::move(value), takeField(submitted, '\n'));
  }
}

}  // namespace tindra::detail
