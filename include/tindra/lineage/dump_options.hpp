#pragma once

namespace tindra {

/// Options of `toDebugString` and `toDot`.
struct DumpOptions {
  /// Leaves out call sites, folders and sizes, and numbers the RDDs from 0 in the order in which they were
  /// made. The text then depends on the pipeline alone, and a unit test can compare it whole.
  bool stable = false;
};

}  // namespace tindra
