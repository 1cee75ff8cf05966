#pragma once

// The typed half of object files. src/io/object_file.hpp describes the format.

#include <string>

#include "tindra/serial/signature.hpp"
#include "tindra/task/batch_writer.hpp"

namespace tindra::detail {

/// Reads bytes from a file. They have passed a checksum, but may have been made by anything.
struct CheckedReader {
  const std::byte* next;
  const std::byte* end;
  const Owner* owner;
  std::string_view path;

  [[noreturn]] void fail() const;

  const std::byte* take(std::size_t count) {
    expectElements(count);
    return std::exchange(next, next + count);
  }
  void expectElements(std::size_t count) const {
    if (count > static_cast<std::size_t>(end - next)) fail();
  }
  void expectIndexBelow(std::size_t index, std::size_t count) const {
    if (index >= count) fail();
  }
};

/// How elements of one type go into an object file and come out again.
struct ObjectFormat {
  /// Gives the next block, whose bytes last until the next call, and the number of its elements: 0 at the
  /// end.
  using NextBlock = FunctionRef<std::pair<CheckedReader, std::size_t>()>;

  std::string signature;
  void (*append)(Batch batch, std::string& bytes);
  bool (*push)(NextBlock nextBlock, const Task& task, Sink sink);

  template <typename T>
  static ObjectFormat of() {
    const auto append = [](Batch batch, std::string& bytes) {
      std::size_t size = 0;
      for (const T& element : batch.view<T>()) size += encodedSize(element);
      bytes.resize(bytes.size() + size);
      auto* next = reinterpret_cast<std::byte*>(bytes.data() + bytes.size() - size);
      for (const T& element : batch.view<T>()) next = encodeAt(next, element);
    };
    const auto push = [](NextBlock nextBlock, const Task& task, Sink sink) {
      BatchWriter<T> writer{task, sink};
      for (auto block = nextBlock(); block.second > 0; block = nextBlock()) {
        CheckedReader& in = block.first;
        if (!writer.emitEach(block.second, [&in](std::size_t) { return decode<T>(in); }) || !writer.flush())
          return false;
        if (in.next != in.end) in.fail();
      }
      return true;
    };
    return {signatureOf<T>(), append, push};
  }
};

}  // namespace tindra::detail
