#pragma once

#include <pthread.h>

#include <csignal>
#include <functional>
#include <thread>

#include "base/scope_exit.hpp"

namespace tindra::ui {

/// Starts a thread that blocks all signals but faults, as do those that it starts. So it takes none that is
/// meant for the host, and writing to a closed socket is an error and not a SIGPIPE.
inline std::thread startQuietThread(std::function<void()> body) {
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  // Listeners run here too, and a fault in one should reach the host's crash handler.
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) ::sigdelset(&all, fault);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const detail::ScopeExit restore{[&] { ::pthread_sigmask(SIG_SETMASK, &before, nullptr); }};
  return std::thread{[body = std::move(body)] {
    ::pthread_setname_np(::pthread_self(), "tindra-ui");
    body();
  }};
}

}  // namespace tindra::ui
