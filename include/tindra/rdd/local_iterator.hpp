#pragma once

#include <iterator>
#include <memory>
#include <optional>

#include "tindra/memory/spool.hpp"
#include "tindra/rdd/handle.hpp"
#include "tindra/task/records.hpp"

namespace tindra {
namespace detail {

/// Computes one partition after another, each in a job of its own, and reads their records.
class PartitionFeed {
 public:
  PartitionFeed(Handle input, const CallSite& site, void (*write)(Batch, RecordWriter&))
      : input_(std::move(input)), site_(site), write_(write) {}

  /// Whether `reader` is at a record.
  bool hasRecord() { return reader.next != segmentEnd_ || nextSegment(); }

  ByteReader reader;

 private:
  bool nextSegment();
  void computePartition();
  void readPiece();

  Handle input_;
  CallSite site_;
  void (*write_)(Batch, RecordWriter&);
  std::size_t partition_ = 0;
  RecordStorePtr records_;     // of that partition, once it has been computed
  std::size_t delivered_ = 0;  // bytes of them
  std::size_t toSkip_ = 0;
  std::optional<Spool> spool_;
  std::span<const Segment> segments_;
  const std::byte* segmentEnd_ = nullptr;
};

}  // namespace detail

/// All elements of an RDD, in order, as a single-pass range. See `toLocalIterator`.
template <typename T>
class LocalRange {
  struct State {
    detail::PartitionFeed feed;
    std::optional<Owned<T>> current{};

    bool hasElement() {
      if (!current && feed.hasRecord())
        current.emplace(detail::convertTo<Owned<T>>(detail::decode<T>(feed.reader)));
      return current.has_value();
    }
  };

 public:
  class Iterator {
   public:
    using value_type = Owned<T>;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(State* state) : state_(state) {}

    value_type& operator*() const {
      state_->hasElement();
      return *state_->current;
    }
    value_type* operator->() const { return &**this; }
    Iterator& operator++() {
      state_->hasElement();
      state_->current.reset();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t) const { return !state_->hasElement(); }

   private:
    State* state_ = nullptr;
  };

  /// For the engine.
  LocalRange(const detail::Handle& input, const CallSite& site)
      : state_(new State{{input, site, detail::writeRecords<T>}}) {}

  [[nodiscard]] Iterator begin() const { return Iterator{state_.get()}; }
  [[nodiscard]] std::default_sentinel_t end() const { return {}; }

 private:
  std::unique_ptr<State> state_;
};

}  // namespace tindra
