#pragma once

#include "tindra/base/call_site.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {

/// Runs `action`, and puts the user's call site into what it throws about a path or an argument.
template <typename Action>
decltype(auto) located(const CallSite& site, Action action) {
  try {
    return action();
  } catch (const IoError& error) {
    throw IoError(site.describe(error.what()));
  } catch (const InvalidArgument& error) {
    site.reject(error.what());
  }
}

}  // namespace tindra::detail
