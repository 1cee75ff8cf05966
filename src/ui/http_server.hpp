#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tindra::ui {

struct Request {
  std::string path;
  std::multimap<std::string, std::string> query = {};

  [[nodiscard]] std::string parameter(const std::string& name, std::string_view fallback = "") const {
    const auto found = query.find(name);
    return found == query.end() ? std::string{fallback} : found->second;
  }
};

struct Response {
  std::string body;
  const char* contentType = "application/json";
  int status = 200;
};

/// Thrown by a handler to answer with a status and plain text.
struct HttpError : std::runtime_error {
  HttpError(int code, const std::string& message) : std::runtime_error(message), status(code) {}
  int status;
};

struct Address {
  std::string host = "127.0.0.1";
  int port = 0;     ///< 0 for any that is free.
  int retries = 0;  ///< How many of the following ports to try.
};

/// Answers GET and HEAD on threads of its own, which block all signals, until it is destroyed. It refuses
/// other methods, and requests made to a name that is not this machine's.
class HttpServer {
 public:
  using Handler = std::function<Response(const Request&)>;

  /// @throws IoError if it cannot listen.
  HttpServer(const Address& address, Handler handler);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  struct State;
  std::unique_ptr<State> state_;
  std::string url_;
};

/// Whether a server that listens on `boundHost` should answer a request with this Host header. A page on the
/// web can point its own name at this machine, and would then be allowed to read the answers.
bool isOwnHost(std::string_view header, std::string_view boundHost);

}  // namespace tindra::ui
