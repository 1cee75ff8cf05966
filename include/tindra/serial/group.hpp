#pragma once

#include <iterator>
#include <span>

#include "tindra/serial/bytes.hpp"

namespace tindra {

/// The values of one key, as `groupByKey` and `cogroup` give them, in the order of the input.
///
/// A sized range that can be iterated any number of times. It is a reference-counted handle to stored
/// bytes, so copying it copies no values. Iterating yields each value as a temporary; a `string_view`
/// among them is valid while the group lives. `collect`, `take` and `glom` turn it into a `std::vector`.
///
///     byUser.map([](const auto& user) { return std::ranges::max(user.second); });
template <typename V>
class Group {
 public:
  using value_type = V;

  class Iterator {
   public:
    using iterator_concept = std::forward_iterator_tag;
    using iterator_category = std::forward_iterator_tag;
    using value_type = V;
    using difference_type = std::ptrdiff_t;
    using reference = V;

    /// What `->` returns: it holds the value for the length of the expression.
    struct Arrow {
      V value;
      const V* operator->() const { return &value; }
    };

    Iterator() = default;
    Iterator(detail::ByteReader position, std::size_t remaining)
        : position_(position), remaining_(remaining) {}

    V operator*() const {
      detail::ByteReader in = position_;
      return detail::decode<V>(in);
    }
    Arrow operator->() const { return {**this}; }
    Iterator& operator++() {
      const auto before = reinterpret_cast<std::uintptr_t>(position_.next);
      detail::skip<V>(position_);
      --remaining_;
      if ((before ^ reinterpret_cast<std::uintptr_t>(position_.next)) >= kBytesPerRelief) [[unlikely]]
        (*position_.owner)->relieve();
      return *this;
    }
    Iterator operator++(int) {
      Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator& other) const { return remaining_ == other.remaining_; }

   private:
    detail::ByteReader position_;
    std::size_t remaining_ = 0;
  };

  Group() = default;

  /// For the engine: `size` values encoded in `bytes`, which `owner` keeps alive.
  Group(detail::Owner owner, std::span<const std::byte> bytes, std::size_t size)
      : owner_(std::move(owner)), bytes_(bytes), size_(size) {}

  [[nodiscard]] Iterator begin() const { return {{bytes_.data(), &owner_}, size_}; }
  [[nodiscard]] Iterator end() const { return {}; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

  /// The first value. The group must not be empty.
  [[nodiscard]] V front() const { return *begin(); }

  /// For the engine: the encoded values.
  [[nodiscard]] std::span<const std::byte> bytes() const noexcept { return bytes_; }

  /// For the engine: calls `use` with `bytes()` in pieces, so that they need not be resident all at once.
  template <typename Use>
  void forEachPiece(Use use) const {
    std::span<const std::byte> rest = bytes_;
    for (; rest.size() > kBytesPerRelief; rest = rest.subspan(kBytesPerRelief)) {
      use(rest.first(kBytesPerRelief));
      owner_->relieve();
    }
    use(rest);
  }

 private:
  static constexpr std::size_t kBytesPerRelief = std::size_t{4} << 20U;

  detail::Owner owner_;
  std::span<const std::byte> bytes_;
  std::size_t size_ = 0;
};

}  // namespace tindra
