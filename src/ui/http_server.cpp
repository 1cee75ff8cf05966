#include "ui/http_server.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <httplib.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "tindra/base/error.hpp"
#include "ui/quiet_thread.hpp"

namespace tindra::ui {
namespace {

/// Browsers open connections ahead of need, and each holds a thread for up to `kPatienceSeconds`.
constexpr std::size_t kThreads = 6;
/// Also bounds how long a silent client delays the end of the server.
constexpr std::time_t kPatienceSeconds = 1;
constexpr int kLastPort = 65535;
constexpr const char* kPlainText = "text/plain; charset=utf-8";

bool isNumeric(int family, const std::string& host) {
  in6_addr address{};
  return ::inet_pton(family, host.c_str(), &address) == 1;
}

bool isLoopback(const std::string& host) {
  return host == "localhost" || host == "::1" || (host.starts_with("127.") && isNumeric(AF_INET, host));
}

std::string machineName() {
  std::array<char, 256> name{};
  return ::gethostname(name.data(), name.size() - 1) == 0 ? detail::normalized(name.data()) : "localhost";
}

/// cpp-httplib's constructor makes the whole process ignore SIGPIPE. That is undone at once.
std::unique_ptr<httplib::Server> newServer() {
  static std::mutex oneAtATime;
  const std::lock_guard lock{oneAtATime};
  struct sigaction before{};
  ::sigaction(SIGPIPE, nullptr, &before);
  const detail::ScopeExit restore{[&] { ::sigaction(SIGPIPE, &before, nullptr); }};
  return std::make_unique<httplib::Server>();
}

void answer(const httplib::Request& in, httplib::Response& out, const std::string& host,
            const HttpServer::Handler& handler) {
  try {
    if (in.get_header_value_count("Host") != 1 || !isOwnHost(in.get_header_value("Host"), host))
      throw HttpError(403, "the Host header does not name this machine");
    if (in.method != "GET" && in.method != "HEAD") {
      out.set_header("Allow", "GET, HEAD");
      throw HttpError(405, "this server is read-only");
    }
    Response response = handler({in.path, in.params});
    out.status = response.status;
    out.body = std::move(response.body);
    out.set_header("Content-Type", response.contentType);
  } catch (const HttpError& error) {
    out.status = error.status;
    out.set_content(error.what(), kPlainText);
  } catch (const std::exception& error) {
    out.status = 500;
    out.set_content(error.what(), kPlainText);
  }
}

void configure(httplib::Server& server) {
  server.set_keep_alive_max_count(1)
      .set_keep_alive_timeout(kPatienceSeconds)
      .set_read_timeout(kPatienceSeconds);
  server.set_payload_max_length(0).set_tcp_nodelay(true);
  // The default is SO_REUSEPORT, under which two programs would share a port and neither move on to the next.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_default_headers(
      {{"Content-Security-Policy",
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
       {"X-Content-Type-Options", "nosniff"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"Referrer-Policy", "no-referrer"},
       {"Cache-Control", "no-store"}});
}

int bindFirstFree(httplib::Server& server, const Address& address) {
  const int last = std::min(kLastPort, address.port + std::min(address.retries, kLastPort));
  if (address.port == 0) {
    if (const int port = server.bind_to_any_port(address.host); port > 0) return port;
    throw IoError(fmt::format("cannot listen on '{}'", address.host));
  }
  for (int port = address.port; port <= last; ++port) {
    if (server.bind_to_port(address.host, port)) return port;
    server.stop();  // Later versions of cpp-httplib refuse to try again without it.
  }
  throw IoError(
      fmt::format("cannot listen on '{}' at any port from {} to {}", address.host, address.port, last));
}

}  // namespace

bool isOwnHost(std::string_view header, std::string_view boundHost) {
  // Any port will do, since a tunnel may change it.
  if (const std::size_t colon = header.find_last_not_of("0123456789");
      colon != std::string_view::npos && header[colon] == ':')
    header = header.substr(0, colon);
  if (header.starts_with('[') && header.ends_with(']')) header = header.substr(1, header.size() - 2);
  const std::string host = detail::normalized(header);
  const std::string bound = detail::normalized(boundHost);
  if (isLoopback(host) || host == bound) return true;
  return !isLoopback(bound) &&
         (isNumeric(AF_INET, host) || isNumeric(AF_INET6, host) || host == machineName());
}

struct HttpServer::State {
  std::unique_ptr<httplib::Server> server = newServer();
  std::thread listener;
  std::atomic<bool> hasEnded = false;
};

HttpServer::HttpServer(const Address& address, Handler handler) : state_(std::make_unique<State>()) {
  httplib::Server& server = *state_->server;
  configure(server);
  server.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  server.set_pre_routing_handler([host = address.host, handler = std::move(handler)](
                                     const httplib::Request& in, httplib::Response& out) {
    // Nothing else turns these off. Brotli at cpp-httplib's level would take whole seconds from the job.
    auto& request = const_cast<httplib::Request&>(in);
    request.headers.erase("Accept-Encoding");
    request.ranges.clear();
    answer(in, out, host, handler);
    return httplib::Server::HandlerResponse::Handled;
  });

  const int port = bindFirstFree(server, address);
  const std::string host = address.host == "0.0.0.0" || address.host == "::" ? machineName() : address.host;
  url_ = isNumeric(AF_INET6, host) ? fmt::format("http://[{}]:{}", host, port)
                                   : fmt::format("http://{}:{}", host, port);
  state_->listener = startQuietThread([state = state_.get()] {
    state->server->listen_after_bind();
    state->hasEnded = true;
  });
  // Until it runs, it would ignore the request to stop.
  while (!server.is_running() && !state_->hasEnded)
    std::this_thread::sleep_for(std::chrono::microseconds{50});
}

HttpServer::~HttpServer() {
  state_->server->stop();
  state_->listener.join();
}

}  // namespace tindra::ui
