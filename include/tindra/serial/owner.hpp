#pragma once

#include <memory>

namespace tindra::detail {

/// Whatever holds some bytes. Very large runs of them lie in a mapped file.
class Backing {
 public:
  /// Takes mapped bytes out of resident memory. They stay readable. Long scans call this as they go.
  virtual void relieve() const noexcept = 0;

 protected:
  ~Backing() = default;
};

/// Keeps bytes alive.
using Owner = std::shared_ptr<const Backing>;

}  // namespace tindra::detail
