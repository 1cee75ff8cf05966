#pragma once

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace tindra::cli {

/// Adds `history DIR`, which serves the event logs in a folder until it is interrupted.
void addHistoryCommand(CLI::App& app);

}  // namespace tindra::cli
