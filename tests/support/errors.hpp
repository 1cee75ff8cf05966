#pragma once

#include <gmock/gmock.h>

#include <string>

namespace tindra::test {

/// Matches a callable that throws `E` with a message that holds each of `parts`.
template <typename E, typename... Parts>
auto throwsWith(const Parts&... parts) {
  return testing::ThrowsMessage<E>(testing::AllOf(testing::_, testing::HasSubstr(std::string{parts})...));
}

}  // namespace tindra::test
