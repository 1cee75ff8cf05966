#include "cli/submit.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "base/conf_keys.hpp"
#include "base/conf_layers.hpp"
#include "base/text.hpp"
#include "rdd/settings.hpp"
#include "tindra/base/error.hpp"

namespace tindra::cli {
namespace {

constexpr const char* kOrigin = "tindra submit";
constexpr int kNotExecutable = 126;
constexpr int kNotFound = 127;

/// `PREFIX/conf` for `PREFIX/bin/tindra`, wherever that has been moved or unpacked.
std::string installedConfFolder() {
  std::error_code error;
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe", error);
  return error ? "" : (self.parent_path().parent_path() / "conf").string();
}

Conf settingsOfFlags(const Submission& submission) {
  Conf conf{false};
  for (const std::string_view assignment : submission.assignments) {
    const std::size_t equals = assignment.find('=');
    const std::string_view key = detail::trimmed(assignment.substr(0, equals));
    if (equals == std::string_view::npos || key.empty())
      throw InvalidArgument(fmt::format("--conf takes KEY=VALUE, not '{}'", assignment));
    conf.set(std::string{key}, std::string{assignment.substr(equals + 1)}, "--conf");
  }
  for (const KeyFlag& flag : submission.flags) {
    if (flag.value) conf.set(flag.key, *flag.value, flag.name);
  }
  return conf;
}

Conf mergedSettings(const Submission& submission) {
  const Conf flags = settingsOfFlags(submission);
  // A bad flag is a mistake in any case. The files are left to the program, whose code may override them.
  static_cast<void>(detail::Settings{flags, detail::machineLimits()});

  Conf conf{false};
  conf.set("spark.app.name", std::filesystem::path{submission.command.front()}.filename().string(), kOrigin);
  for (const detail::ConfKey& key : detail::confKeys()) {
    if (!key.submitValue.empty()) conf.set(std::string{key.name}, std::string{key.submitValue}, kOrigin);
  }
  detail::loadDefaultsFile(conf, installedConfFolder());
  if (submission.propertiesFile) detail::loadPropertiesFile(conf, *submission.propertiesFile);
  for (const auto& [key, value] : flags.getAll()) conf.set(key, value, flags.originOf(key));
  return conf;
}

std::string explainFailure(const std::string& program, int code) {
  if (code == E2BIG) return "the settings or the arguments are too long for the system to pass on";
  std::string reason = std::generic_category().message(code);
  if (code == ENOENT && program.find('/') == std::string::npos && ::access(program.c_str(), X_OK) == 0)
    reason += fmt::format("; it is not on the PATH, so write ./{}", program);
  return reason;
}

}  // namespace

int submit(Submission submission) {
  const std::string settings = detail::encodeSubmitted(mergedSettings(submission));
  std::vector<char*> arguments;
  arguments.reserve(submission.command.size() + 1);
  for (std::string& argument : submission.command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there is no other thread
  if (::setenv(detail::kSubmittedVariable, settings.c_str(), 1) == 0)
    ::execvp(arguments.front(), arguments.data());
  const int code = errno;
  const std::string& program = submission.command.front();
  fmt::print(stderr, "tindra: cannot run '{}': {}\n", program, explainFailure(program, code));
  return code == ENOENT ? kNotFound : kNotExecutable;
}

}  // namespace tindra::cli
