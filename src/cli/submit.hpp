#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace tindra::cli {

/// A flag of `tindra submit` that stands for one key.
struct KeyFlag {
  const char* name;
  const char* key;
  const char* placeholder;
  const char* help;
  std::optional<std::string> value = {};
};

/// The command line of `tindra submit`.
struct Submission {
  std::array<KeyFlag, 5> flags{{
      {"--master", "spark.master", "M", "local, local[N], local[*] or local[N,F]"},
      {"--name", "spark.app.name", "N", "The application's name; by default that of PROGRAM"},
      {"--driver-memory", "spark.driver.memory", "S", "The memory budget, such as 4g"},
      {"--executor-memory", "spark.executor.memory", "S", "The same; it goes before --driver-memory"},
      {"--executor-cores", "spark.executor.cores", "N", "The threads of local[*]"},
  }};
  std::vector<std::string> assignments;  ///< Each is `KEY=VALUE`.
  std::optional<std::string> propertiesFile;
  std::vector<std::string> command;  ///< The program and its arguments. Not empty.
};

/// Replaces this process with the program, which thereby has its id, signals and exit code. If that cannot be
/// started, says why and returns the exit code that a shell would give.
/// @throws Error if a flag's value is bad, or a file is unreadable or malformed.
[[nodiscard]] int submit(Submission submission);

}  // namespace tindra::cli
