#include "cli/history.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "tindra/base/error.hpp"
#include "ui/history.hpp"

namespace tindra::cli {
namespace {

struct HistoryOptions {
  std::string directory;
  ui::Address address{.port = 18080, .retries = 16};
};

void serveHistory([[maybe_unused]] const HistoryOptions& options) {
#ifdef TINDRA_HAS_UI
  sigset_t endings;
  ::sigemptyset(&endings);
  ::sigaddset(&endings, SIGINT);
  ::sigaddset(&endings, SIGTERM);
  ::pthread_sigmask(SIG_BLOCK, &endings, nullptr);

  ui::History history{options.directory};
  const ui::HttpServer server{options.address,
                              [&](const ui::Request& request) { return ui::respond(history, request); }};
  fmt::print("The history of {} is at {}\n", options.directory, server.url());
  std::fflush(stdout);
  int signal = 0;
  ::sigwait(&endings, &signal);
  // A second signal ends it at once.
  ::pthread_sigmask(SIG_UNBLOCK, &endings, nullptr);
#else
  throw Error("history needs the target tindra::ui, without which this program was built");
#endif
}

}  // namespace

void addHistoryCommand(CLI::App& app) {
  CLI::App* const command = app.add_subcommand("history", "Show the event logs in a folder in the web UI");
  const auto options = std::make_shared<HistoryOptions>();
  command->add_option("DIR", options->directory, "The spark.eventLog.dir of the runs")->required();
  command->add_option("--host", options->address.host, "The address to listen on; by default 127.0.0.1");
  command
      ->add_option("--port", options->address.port, "The first port to try; by default 18080, and 0 for any")
      ->check(CLI::Range(0, 65535));
  command->callback([options] { serveHistory(*options); });
}

}  // namespace tindra::cli
