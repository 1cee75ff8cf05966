#pragma once

#include "ui/http_server.hpp"
#include "ui/status_store.hpp"

namespace tindra::ui {

/// The applications that a server shows. Thread-safe.
class Catalog {
 public:
  virtual ~Catalog() = default;

  /// Newest first.
  [[nodiscard]] virtual std::vector<Summary> list() = 0;

  /// Null if there is none with this id.
  [[nodiscard]] virtual std::shared_ptr<Application> find(std::string_view id) = 0;
};

/// Serves the embedded pages and the routes under /api/v1. docs/web-ui.md lists them.
/// @throws HttpError
Response respond(Catalog& catalog, const Request& request);

}  // namespace tindra::ui
