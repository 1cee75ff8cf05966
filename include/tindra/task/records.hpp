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
  std::span<const T> rest = batch.view<T>();
  if constexpr (Flat<T> && sizeof(T) <= 64) {
    // Any run of whole records may be appended as one.
    for (constexpr std::size_t kRun = 32; rest.size() >= kRun; rest = rest.subspan(kRun)) {
      for (std::byte* next = out.append(0, kRun * kFixedSize<T>); const T& element : rest.first(kRun))
        next = encodeAt(next, element);
    }
  }
  for (const T& element : rest) out.write(0, element);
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
