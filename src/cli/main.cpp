// The `tindra` program. A subcommand runs in its callback, and throws `CLI::RuntimeError` for an exit code.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/history.hpp"
#include "cli/submit.hpp"

namespace tindra::cli {
namespace {

constexpr int kBadUsage = 2;

void addSubmitCommand(CLI::App& app) {
  CLI::App* const command =
      app.add_subcommand("submit", "Run a program that is linked with Tindra, with settings");
  command->footer(
      "The options are followed by PROGRAM [ARGS...], whose arguments are passed on unchanged.\n"
      "Strongest first: the program's code, the flags, --conf, the properties file, and\n"
      "spark-defaults.conf in $SPARK_CONF_DIR or else in the installation's conf folder.");
  command->prefix_command();

  const auto submission = std::make_shared<Submission>();
  const auto addText = [command](const char* name, const char* placeholder, const char* help,
                                 std::optional<std::string>& target) {
    command
        ->add_option_function<std::string>(
            name, [&target](const std::string& text) { target = text; }, help)
        ->type_name(placeholder)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  };
  for (KeyFlag& flag : submission->flags) addText(flag.name, flag.placeholder, flag.help, flag.value);
  command->add_option("-c,--conf", submission->assignments, "Any setting; may be repeated")
      ->type_name("K=V")
      ->allow_extra_args(false);
  addText("--properties-file", "F", "A file of settings", submission->propertiesFile);

  command->callback([command, submission] {
    submission->command = command->remaining();
    if (submission->command.empty()) throw CLI::RequiredError{"PROGRAM"};
    if (const std::string& first = submission->command.front(); first.starts_with('-'))
      throw CLI::ValidationError{first, "submit has no such option"};
    throw CLI::RuntimeError{submit(std::move(*submission))};
  });
}

int run(int argc, char** argv) {
  CLI::App app{"Runs and inspects programs that use Tindra.", "tindra"};
  app.set_version_flag("--version", "tindra " TINDRA_VERSION);
  app.require_subcommand(1);
  addSubmitCommand(app);
  addHistoryCommand(app);
  try {
    app.parse(argc, argv);
    return 0;
  } catch (const CLI::RuntimeError& error) {
    return error.get_exit_code();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsage;
  }
}

}  // namespace
}  // namespace tindra::cli

int main(int argc, char** argv) try {
  return tindra::cli::run(argc, argv);
} catch (const std::exception& error) {
  fmt::print(stderr, "tindra: {}\n", error.what());
  return 1;
}
