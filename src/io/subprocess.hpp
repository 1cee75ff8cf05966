#pragma once

#include <sys/types.h>

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tindra/base/function_ref.hpp"

namespace tindra::detail {

/// A program that filters lines. Feeding it also drains it, so that one thread does both without a deadlock.
/// Its standard error is this process's. It is killed if it is destroyed before `finish` has returned.
class Subprocess {
 public:
  /// Returns whether more lines are wanted.
  using OnLines = FunctionRef<bool(std::span<const std::string_view>)>;

  /// `whileWaiting` is called often, and may throw. Both must outlive this object.
  /// @throws IoError if the program cannot be started.
  Subprocess(const std::vector<std::string>& command, const std::map<std::string, std::string>& environment,
             OnLines onLines, FunctionRef<void()> whileWaiting);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();

  /// Returns false if the program has stopped reading, or its lines are no longer wanted.
  bool feed(std::string_view text);

  /// Ends the input and reads the rest of the output. Returns whether all lines were wanted.
  /// @throws Error unless the program exits with 0.
  bool finish();

 private:
  /// An end of a pipe.
  class End {
   public:
    End() = default;
    End(const End&) = delete;
    End& operator=(const End&) = delete;
    ~End() { close(); }
    void close();
    [[nodiscard]] bool isOpen() const { return descriptor >= 0; }
    int descriptor = -1;
  };

  void openPipe(End& reading, End& writing) const;

  /// Waits until some of `text` can be written or some output read, and returns what is left of `text`.
  std::string_view exchange(std::string_view text);
  std::size_t write(std::string_view text);
  void read();
  void checkExit();

  std::string command_;
  OnLines onLines_;
  FunctionRef<void()> whileWaiting_;
  pid_t process_ = 0;
  End input_;
  End output_;
  bool wantsMore_ = true;
  std::vector<char> buffer_;  // starts with an unfinished line
  std::size_t buffered_ = 0;
  std::size_t searched_ = 0;
  std::vector<std::string_view> lines_;
};

}  // namespace tindra::detail
