#pragma once

// For tests that change or inspect a whole process.

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <iterator>

namespace tindra::test {

/// Runs `body` in a forked child, and returns how that ended: with 0 unless it failed the test or hung.
inline int statusOfChild(const std::function<void()>& body) {
  static_cast<void>(std::fflush(nullptr));
  const pid_t child = ::fork();
  if (child == 0) {
    ::alarm(120);
    EXPECT_NO_THROW(body());
    static_cast<void>(std::fflush(nullptr));
    ::_exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  if (child > 0) ::waitpid(child, &status, 0);
  return status;
}

inline void expectInChild(const std::function<void()>& body) {
  EXPECT_EQ(statusOfChild(body), 0);
}

/// Sets a soft limit of `setrlimit`.
inline void limit(decltype(RLIMIT_NOFILE) resource, rlim_t most) {
  rlimit limits{};
  ASSERT_EQ(::getrlimit(resource, &limits), 0);
  limits.rlim_cur = std::min(most, limits.rlim_max);
  ASSERT_EQ(::setrlimit(resource, &limits), 0);
}

inline std::size_t countEntries(const char* folder) {
  return static_cast<std::size_t>(std::distance(std::filesystem::directory_iterator{folder}, {}));
}

}  // namespace tindra::test
