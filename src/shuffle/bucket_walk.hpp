#pragma once

#include "memory/record_reader.hpp"
#include "tindra/shuffle/division.hpp"
#include "tindra/task/task.hpp"

namespace tindra::detail {

/// Calls `use` with matching buckets of all inputs, in order, until it returns false.
///
/// Small buckets are joined with their neighbours and large ones divided. Both depend on the records alone,
/// never on free memory, so the order of a reducing task's output does not either.
bool walkBuckets(Task& task, std::span<RecordReader> inputs, Divider divider,
                 FunctionRef<bool(std::span<const Bucket>)> use);

}  // namespace tindra::detail
