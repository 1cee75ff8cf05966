// Counts the Sundays in files with one yyyyMMdd date on each line.

#include <CLI/CLI.hpp>
#include <tindra/tindra.hpp>

#include "dates.hpp"
#include "support.hpp"

int main(int argc, char** argv) try {
  CLI::App app{"Counts the Sundays in files with one yyyyMMdd date on each line."};
  std::vector<std::string> files;
  std::vector<std::string> generate;
  bool showLineage = false;
  auto* input = app.add_option("FILE", files, "Files, folders or globs; .gz and .zst are decompressed");
  app.add_option("--generate", generate, "Write 1970-01-01 to 2017-12-30 to FILE, 10,000 times by default")
      ->expected(1, 2)
      ->option_text("FILE [REPEATS]")
      ->excludes(input);
  app.add_flag("--lineage", showLineage, "Print the job's lineage first");
  CLI11_PARSE(app, argc, argv);
  if (!generate.empty()) {
    dates::writeSample(generate[0],
                       generate.size() > 1 ? example::countArgument("REPEATS", generate[1], 0) : 10'000);
    return 0;
  }
  if (files.empty()) return app.exit(CLI::RequiredError{"FILE"});

  const tindra::Context sc{example::conf()};
  const auto sundays = sc.textFile(files)
                           .map([](std::string_view line) { return dates::weekdayOn(line); })
                           .filter([](std::chrono::weekday day) { return day == std::chrono::Sunday; });
  if (showLineage) fmt::print("{}\n", sundays.toDebugString());
  fmt::print("SUNDAY COUNT: {}\n", sundays.count());
} catch (const tindra::JobFailed& error) {
  fmt::print(stderr, "sunday-count: {}\n", error.cause());
  return 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "sunday-count: {}\n", error.what());
  return 1;
}
