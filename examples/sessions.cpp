// Cuts a web server's log into sessions. Shows plain structs as elements and keys, with nothing to declare.

#include <fmt/chrono.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <tindra/tindra.hpp>

#include "support.hpp"

namespace {

using std::chrono::sys_seconds;

/// A longer silence ends a session.
constexpr std::chrono::minutes kLongestPause{30};

struct Visitor {
  std::string address;
  std::string user;
};

struct Request {
  Visitor visitor;
  sys_seconds time;
};

struct Session {
  sys_seconds start;
  Visitor visitor;
  sys_seconds end;
  long requests = 0;
};

/// Reads `[10/Oct/2000:13:55:36 -0700]`.
std::optional<sys_seconds> parseTime(const std::string& text) {
  using namespace std::chrono;
  std::tm parts{};
  if (strptime(text.c_str(), "[%d/%b/%Y:%T %z]", &parts) != text.c_str() + text.size()) return std::nullopt;
  const auto date = year{parts.tm_year + 1900} / (parts.tm_mon + 1) / parts.tm_mday;
  if (!date.ok() || parts.tm_year < 70) return std::nullopt;
  return sys_days{date} + hours{parts.tm_hour} + minutes{parts.tm_min} +
         seconds{parts.tm_sec - parts.tm_gmtoff};
}

/// Reads the start of a line in the Common Log Format, which Apache and nginx write.
Request parseRequest(std::string_view line) {
  const auto words = tindra::words(example::trimmed(line));
  const std::vector<std::string_view> fields(words.begin(), words.end());
  const auto time = fields.size() > 5 ? parseTime(fmt::format("{} {}", fields[3], fields[4])) : std::nullopt;
  if (!time)
    example::rejectLine(line, R"(a request such as 10.0.0.1 - ann [10/Oct/2000:13:55:36 -0700] "GET /")");
  return {{std::string{fields[0]}, std::string{fields[2]}}, *time};
}

std::vector<Session> sessionsOf(const std::pair<Visitor, tindra::Group<sys_seconds>>& visits) {
  std::vector<sys_seconds> times(visits.second.begin(), visits.second.end());
  std::ranges::sort(times);
  std::vector<Session> sessions;
  for (const sys_seconds time : times) {
    if (sessions.empty() || time - sessions.back().end > kLongestPause)
      sessions.push_back({time, visits.first, time});
    sessions.back().end = time;
    ++sessions.back().requests;
  }
  return sessions;
}

void findSessions(const example::Arguments& files) {
  const tindra::Context sc{example::conf()};
  const auto sessions =
      sc.textFile(files)
          .filter(example::holdsData)
          .map(parseRequest)
          .map([](const Request& request) { return std::pair{request.visitor, request.time}; })
          .groupByKey()
          .flatMap(sessionsOf)
          .sortBy([](const Session& session) { return std::pair{session.start, session.visitor}; });

  for (const Session& session : sessions.toLocalIterator()) {
    fmt::print("{:%FT%TZ}\t{}\t{}\t{}\t{}\n", fmt::gmtime(session.start.time_since_epoch().count()),
               session.visitor.address, session.visitor.user, (session.end - session.start).count(),
               session.requests);
  }
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(
      {"sessions", "FILE...",
       "Prints the start, address, user, seconds and requests of each session in an access log."},
      argc, argv, findSessions);
}
