#pragma once

#include <source_location>
#include <string>
#include <string_view>

namespace tindra {

/// The last parameter of every operator. Leave it out, and it records the caller's file and line.
using Where = std::source_location;

/// An operator and the place in the user's program that called it.
struct CallSite {
  const char* operation = "";
  Where where;

  /// For example `map at main.cpp:12`.
  [[nodiscard]] std::string toString() const;

  /// `problem` with this call site in front, as the message of an error.
  [[nodiscard]] std::string describe(std::string_view problem) const;

  /// Throws `InvalidArgument`, naming this call site.
  [[noreturn]] void reject(std::string_view problem) const;
};

}  // namespace tindra
