#pragma once

#include <cstddef>
#include <exception>
#include <stdexcept>
#include <string>

namespace tindra {

/// The base of every exception that Tindra throws. The context stays usable after any of them.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument or a setting has a value that cannot be used.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// The call is not allowed here or now, such as an action inside a task or on a stopped context.
class IllegalState : public Error {
 public:
  using Error::Error;
};

/// A file is missing, unreadable, unwritable, damaged, or changed while in use.
class IoError : public Error {
 public:
  using Error::Error;
};

/// The work needs more memory than the context's budget allows.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// An action that needs at least one element, such as `reduce`, found none.
class EmptyCollection : public Error {
 public:
  using Error::Error;
};

/// The job was cancelled, or its context was stopped while it ran.
class JobCancelled : public Error {
 public:
  using Error::Error;
};

/// A task threw, which ended its job. What it threw is nested: see `std::rethrow_if_nested`.
class JobFailed : public Error, public std::nested_exception {
 public:
  /// Must be constructed while the task's exception is being handled.
  JobFailed(const std::string& message, std::size_t stageId, std::size_t partition, std::size_t attempts)
      : Error(message), stageId_(stageId), partition_(partition), attempts_(attempts) {}

  [[nodiscard]] std::size_t stageId() const noexcept { return stageId_; }
  [[nodiscard]] std::size_t partition() const noexcept { return partition_; }
  [[nodiscard]] std::size_t attempts() const noexcept { return attempts_; }

  /// The message of the nested exception alone.
  [[nodiscard]] std::string cause() const;

 private:
  std::size_t stageId_;
  std::size_t partition_;
  std::size_t attempts_;
};

namespace detail {

/// Spilled or cached data that a task needs is gone or damaged. The scheduler computes it again.
class LostData : public IoError {
 public:
  using IoError::IoError;
};

/// The `what()` of an exception, or a description of one that has none.
std::string messageOf(const std::exception_ptr& error);

}  // namespace detail
}  // namespace tindra
