#pragma once

// Between batches of elements and encoded records.

#include "tindra/memory/record_writer.hpp"
#include "tindra/serial/group.hpp"
#include "tindra/task/batch_writer.hpp"

namespace tindra::detail {

/// Calls its argument with one piece of records after another, until that returns false.
using RecordStream = FunctionRef<bool(FunctionRef<bool(const Bucket&)>)>;

/// Writes all of `batch` into the first bucket.
template <typename T>
void writeRecords(Batch batch, RecordWriter& writer) {
  const auto out = writer.appender();
  for (const T& element : batch.view<T>()) out.write(0, element);
}

/// Emits and flushes the elements in `bucket`.
template <typename T>
bool emitRecords(const Bucket& bucket, BatchWriter<T>& writer) {
  return bucket.forEachRecord([&](ByteReader& in, RecordKind) {
    return writer.emitResultOf([&] { return decode<T>(in); });
  }) && writer.flush();
}

template <typename T>
bool pushRecords(RecordStream stream, const Task& task, Sink sink) {
  BatchWriter<T> writer{task, sink};
  return stream([&](const Bucket& piece) { return emitRecords(piece, writer); });
}

}  // namespace tindra::detail
