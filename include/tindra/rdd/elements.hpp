#pragma once

// What a function that works on a whole partition reads from and writes to.

#include <iterator>
#include <optional>
#include <ranges>

#include "tindra/task/batch_puller.hpp"
#include "tindra/task/batch_writer.hpp"

namespace tindra {
namespace detail {

/// A position in a partition that is being pulled.
template <typename T>
class ElementCursor {
 public:
  using Value = OwningType<T, Groups::keep>;

  explicit ElementCursor(BatchPuller& puller) : puller_(&puller) {}

  bool isAtEnd() {
    if (next_ != end_) [[likely]]
      return false;
    const Batch batch = puller_->next();
    next_ = batch.elements<T>();
    end_ = next_ + batch.size;
    return batch.size == 0;
  }

  const Value& current() {
    isAtEnd();
    if constexpr (std::same_as<T, Value>) {
      return *next_;
    } else {
      if (std::exchange(isConverted_, true)) return *converted_;
      // Assigning reuses the strings of the previous element.
      if constexpr (std::is_assignable_v<Value&, const T&>)
        converted_ = *next_;
      else
        converted_.emplace(convertTo<Value>(*next_));
      return *converted_;
    }
  }

  void advance() {
    if (!isAtEnd()) ++next_;
    if constexpr (!std::same_as<T, Value>) isConverted_ = false;
  }

 private:
  BatchPuller* puller_;
  const T* next_ = nullptr;
  const T* end_ = nullptr;
  std::optional<Value> converted_;
  bool isConverted_ = false;
};

}  // namespace detail

/// The elements of one partition of an `Rdd<T>`: a single-pass range that computes them as it is read.
///
/// They own their data, so that they can be kept: a `std::string_view` arrives as a `std::string`. A
/// reference to one is valid until the iterator moves. The range is valid during the call that receives it,
/// and while a view that the call returns is read.
template <typename T>
class Elements : public std::ranges::view_base {
 public:
  using value_type = typename detail::ElementCursor<T>::Value;

  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Elements::value_type;
    using difference_type = std::ptrdiff_t;

    /// What `it++` returns: the element that the iterator has left.
    struct Previous {
      value_type value;
      const value_type& operator*() const { return value; }
    };

    Iterator() = default;
    explicit Iterator(detail::ElementCursor<T>* cursor) : cursor_(cursor) {}

    const value_type& operator*() const { return cursor_->current(); }
    const value_type* operator->() const { return &cursor_->current(); }
    Iterator& operator++() {
      cursor_->advance();
      return *this;
    }
    Previous operator++(int) {
      Previous previous{**this};
      ++*this;
      return previous;
    }
    bool operator==(const Iterator& other) const { return isAtEnd() == other.isAtEnd(); }

   private:
    [[nodiscard]] bool isAtEnd() const { return cursor_ == nullptr || cursor_->isAtEnd(); }

    detail::ElementCursor<T>* cursor_ = nullptr;
  };

  explicit Elements(detail::ElementCursor<T>& cursor) : cursor_(&cursor) {}

  [[nodiscard]] Iterator begin() const { return Iterator{cursor_}; }
  [[nodiscard]] Iterator end() const { return {}; }

  /// Whether no element is left to read.
  [[nodiscard]] bool empty() const { return cursor_->isAtEnd(); }

 private:
  detail::ElementCursor<T>* cursor_;
};

/// Takes the output of a source or of `mapPartitions<T>`, one element at a time.
template <typename T>
class Emitter {
 public:
  explicit Emitter(detail::BatchWriter<T>& writer) : writer_(&writer) {}
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;

  /// Passes `element` on, with a copy of any text that it views. Returns false once no more are wanted, as
  /// after `take`: the function may then return, and further elements are dropped.
  bool operator()(T element) {
    if (!wantsMore_) return false;
    // If a later operator throws, the function could catch that and carry on.
    wantsMore_ = false;
    try {
      if constexpr (detail::kBorrows<T>)
        wantsMore_ = writer_->emitFleeting(element);
      else
        wantsMore_ = writer_->emit(std::move(element));
    } catch (...) {
      error_ = std::current_exception();
      throw;
    }
    return wantsMore_;
  }

  /// For the engine: whether more elements are wanted. Rethrows what a later operator threw.
  [[nodiscard]] bool finish() const {
    if (error_) std::rethrow_exception(error_);
    return wantsMore_;
  }

 private:
  detail::BatchWriter<T>* writer_;
  bool wantsMore_ = true;
  std::exception_ptr error_;
};

}  // namespace tindra

template <typename T>
inline constexpr bool std::ranges::enable_borrowed_range<tindra::Elements<T>> = true;
