#pragma once

// A plain HTTP client, for the servers that a test has started on loopback.

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>

namespace tindra::test {

inline int portOf(const std::string& url) {
  return std::stoi(url.substr(url.rfind(':') + 1));
}

class Connection {
 public:
  explicit Connection(const std::string& url) : socket_(::socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{
        AF_INET, htons(static_cast<std::uint16_t>(portOf(url))), {htonl(INADDR_LOOPBACK)}, {}};
    if (::connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return;
    ::close(socket_);
    throw std::runtime_error("cannot connect to " + url);
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { ::close(socket_); }

  void send(const std::string& text) const { ::send(socket_, text.data(), text.size(), MSG_NOSIGNAL); }

  [[nodiscard]] std::string receiveAll() const {
    std::string text;
    std::array<char, 4096> piece{};
    for (ssize_t size = 0; (size = ::read(socket_, piece.data(), piece.size())) > 0;)
      text.append(piece.data(), static_cast<std::size_t>(size));
    return text;
  }

 private:
  int socket_;
};

struct Reply {
  int status;
  std::string head;
  std::string body;
};

/// `start` is a method and a path.
inline Reply ask(const std::string& url, const std::string& start,
                 const std::string& headers = "Host: localhost\r\n") {
  const Connection connection{url};
  connection.send(start + " HTTP/1.1\r\n" + headers + "\r\n");
  const std::string text = connection.receiveAll();
  const std::size_t end = text.find("\r\n\r\n");
  return {std::stoi(text.substr(text.find(' '))), text.substr(0, end), text.substr(end + 4)};
}

/// The routes of one application.
struct Api {
  std::string url;
  std::string id = nlohmann::json::parse(ask(url, "GET /api/v1/applications").body).at(0).at("id");

  [[nodiscard]] Reply raw(const std::string& route) const {
    return ask(url, "GET /api/v1/applications/" + id + "/" + route);
  }
  nlohmann::json operator()(const std::string& route) const { return nlohmann::json::parse(raw(route).body); }

  /// One field of each element of a list, as JSON.
  [[nodiscard]] std::string column(const std::string& route, const char* field) const {
    auto values = nlohmann::json::array();
    for (const auto& row : (*this)(route)) values.push_back(row.value(field, nlohmann::json{}));
    return values.dump();
  }
};

}  // namespace tindra::test
