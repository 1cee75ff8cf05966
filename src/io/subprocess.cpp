#include "io/subprocess.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

#include "base/raw_file.hpp"
#include "base/scope_exit.hpp"
#include "io/cut_lines.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

constexpr int kPollMilliseconds = 50;
constexpr std::size_t kReadSize = std::size_t{64} << 10U;
constexpr std::size_t kLinesAtOnce = 1024;

/// A list as `execve` takes it, pointing into `strings`.
std::vector<char*> pointersTo(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environmentWith(const std::map<std::string, std::string>& additions) {
  std::vector<std::string> settings;
  for (char** next = environ; *next != nullptr; ++next) {
    const std::string_view setting = *next;
    if (!additions.contains(std::string{setting.substr(0, setting.find('='))}))
      settings.emplace_back(setting);
  }
  for (const auto& [name, value] : additions) settings.push_back(fmt::format("{}={}", name, value));
  return settings;
}

}  // namespace

void Subprocess::End::close() {
  if (isOpen()) ::close(std::exchange(descriptor, -1));
}

void Subprocess::openPipe(End& reading, End& writing) const {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throwIoError("run", command_, errno);
  reading.descriptor = ends[0];
  writing.descriptor = ends[1];
}

Subprocess::Subprocess(const std::vector<std::string>& command,
                       const std::map<std::string, std::string>& environment, OnLines onLines,
                       FunctionRef<void()> whileWaiting)
    : command_(fmt::to_string(fmt::join(command, " "))),
      onLines_(onLines),
      whileWaiting_(whileWaiting),
      lines_(kLinesAtOnce + kCutSlack) {
  End childInput;
  End childOutput;
  openPipe(childInput, input_);
  openPipe(output_, childOutput);
  ::fcntl(input_.descriptor, F_SETFL, O_NONBLOCK);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  const ScopeExit freeActions{[&] { ::posix_spawn_file_actions_destroy(&actions); }};
  ::posix_spawn_file_actions_adddup2(&actions, childInput.descriptor, STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, childOutput.descriptor, STDOUT_FILENO);
  std::vector<std::string> arguments = command;
  std::vector<std::string> settings = environmentWith(environment);
  const int code = ::posix_spawnp(&process_, command.front().c_str(), &actions, nullptr,
                                  pointersTo(arguments).data(), pointersTo(settings).data());
  if (code != 0) throwIoError("run", command_, code);
}

Subprocess::~Subprocess() {
  if (process_ == 0) return;
  ::kill(process_, SIGKILL);
  while (::waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

bool Subprocess::feed(std::string_view text) {
  while (!text.empty() && wantsMore_ && input_.isOpen()) text = exchange(text);
  return wantsMore_ && input_.isOpen();
}

bool Subprocess::finish() {
  input_.close();
  while (wantsMore_ && output_.isOpen()) exchange({});
  if (wantsMore_) checkExit();
  return wantsMore_;
}

std::string_view Subprocess::exchange(std::string_view text) {
  whileWaiting_();
  std::array<pollfd, 2> ends{{{input_.descriptor, POLLOUT, 0}, {output_.descriptor, POLLIN, 0}}};
  if (::poll(ends.data(), ends.size(), kPollMilliseconds) < 0 && errno != EINTR)
    throwIoError("wait for", command_, errno);
  if (ends[1].revents != 0) read();
  return ends[0].revents != 0 ? text.substr(write(text)) : text;
}

std::size_t Subprocess::write(std::string_view text) {
  // A program may stop reading, as `head` does. The signal for that must not reach the host.
  sigset_t brokenPipe;
  sigset_t before;
  ::sigemptyset(&brokenPipe);
  ::sigaddset(&brokenPipe, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &brokenPipe, &before);
  const ssize_t count = ::write(input_.descriptor, text.data(), text.size());
  const int code = errno;
  const timespec now{};
  if (std::cmp_less(count, text.size())) ::sigtimedwait(&brokenPipe, nullptr, &now);
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);

  if (count >= 0) return static_cast<std::size_t>(count);
  if (code == EPIPE)
    input_.close();
  else if (code != EAGAIN && code != EINTR)
    throwIoError("write to", command_, code);
  return 0;
}

void Subprocess::read() {
  buffer_.resize(std::max(buffer_.size(), buffered_ + kReadSize + kCutSlack));
  const ssize_t count = ::read(output_.descriptor, buffer_.data() + buffered_, kReadSize);
  if (count < 0 && errno == EINTR) return;
  if (count < 0) throwIoError("read from", command_, errno);
  buffered_ += static_cast<std::size_t>(count);
  char* const end = buffer_.data() + buffered_;
  std::fill_n(end, kCutSlack, '\0');
  if (count == 0) output_.close();

  // A CR at the end may be half of a CRLF.
  const char* const judged = count > 0 && end[-1] == '\r' ? end - 1 : end;
  LineCursor cursor{buffer_.data(), buffer_.data() + searched_};
  while (wantsMore_) {
    const std::size_t lines = cutLines(cursor, judged, lines_.data(), kLinesAtOnce);
    if (lines == 0) break;
    wantsMore_ = onLines_({lines_.data(), lines});
  }
  const std::string_view rest{cursor.line, end};
  if (count == 0 && wantsMore_ && !rest.empty()) wantsMore_ = onLines_({&rest, 1});
  searched_ = static_cast<std::size_t>(std::max(cursor.searched, cursor.line) - cursor.line);
  buffered_ = rest.size();
  if (rest.data() != buffer_.data()) std::ranges::copy(rest, buffer_.data());
}

void Subprocess::checkExit() {
  int status = 0;
  for (std::chrono::microseconds pause{50};;
       pause = std::min<std::chrono::microseconds>(2 * pause, std::chrono::milliseconds{kPollMilliseconds})) {
    const pid_t ended = ::waitpid(process_, &status, WNOHANG);
    if (ended != 0) {
      process_ = 0;
      if (ended < 0) throwIoError("get the exit status of", command_, errno);
      break;
    }
    whileWaiting_();
    std::this_thread::sleep_for(pause);
  }
  if (WIFSIGNALED(status))
    throw Error(fmt::format("'{}' was killed by signal {}", command_, WTERMSIG(status)));
  if (WEXITSTATUS(status) != 0)
    throw Error(fmt::format("'{}' exited with status {}", command_, WEXITSTATUS(status)));
}

}  // namespace tindra::detail
