#pragma once

#include <bit>
#include <cstdint>
#include <iterator>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

namespace tindra {
namespace detail {

inline constexpr std::size_t kMatchWindow = 64;
inline constexpr int kAnySpace = 256;

/// One bit for each of the first `kMatchWindow` bytes of `text` that is `delimiter`, and one for the end of
/// the text if that is among them.
std::uint64_t matchDelimiters(std::string_view text, int delimiter) noexcept;

}  // namespace detail

/// Pieces of a text, as views into it. See `split` and `words`.
class TextPieces : public std::ranges::view_interface<TextPieces> {
 public:
  class Iterator {
   public:
    using iterator_concept = std::forward_iterator_tag;
    using iterator_category = std::forward_iterator_tag;
    using value_type = std::string_view;
    using difference_type = std::ptrdiff_t;
    using reference = std::string_view;

    Iterator() = default;
    Iterator(std::string_view text, int delimiter)
        : text_(text), delimiter_(delimiter), matches_(detail::matchDelimiters(text, delimiter)) {
      ++*this;
    }

    std::string_view operator*() const { return {text_.data() + start_, end_ - start_}; }

    Iterator& operator++() {
      do {
        if (end_ == text_.size()) {
          start_ = kNowhere;
          break;
        }
        start_ = end_ + 1;
        while (matches_ == 0) {
          window_ += detail::kMatchWindow;
          matches_ = detail::matchDelimiters({text_.data() + window_, text_.size() - window_}, delimiter_);
        }
        end_ = window_ + static_cast<std::size_t>(std::countr_zero(matches_));
        matches_ &= matches_ - 1;
      } while (start_ == end_ && delimiter_ == detail::kAnySpace);
      return *this;
    }
    Iterator operator++(int) {
      Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator& other) const { return start_ == other.start_; }

   private:
    static constexpr std::size_t kNowhere = static_cast<std::size_t>(-1);

    std::string_view text_;
    int delimiter_ = 0;
    std::size_t start_ = kNowhere;
    std::size_t end_ = kNowhere;
    std::size_t window_ = 0;
    std::uint64_t matches_ = 0;  // the delimiters after end_ in the window
  };

  TextPieces() = default;
  TextPieces(std::string_view text, int delimiter) : text_(text), delimiter_(delimiter) {}

  [[nodiscard]] Iterator begin() const { return {text_, delimiter_}; }
  [[nodiscard]] Iterator end() const { return {}; }

 private:
  std::string_view text_;
  int delimiter_ = 0;
};

/// The fields of `text` between each `delimiter`, empty ones too: `a,,b` has three.
///
///     lines.flatMap([](std::string_view line) { return tindra::split(line, ','); })
[[nodiscard]] inline TextPieces split(std::string_view text, char delimiter) {
  return {text, static_cast<unsigned char>(delimiter)};
}

/// The runs of `text` between spaces, tabs and other bytes below the space. None is empty.
[[nodiscard]] inline TextPieces words(std::string_view text) {
  return {text, detail::kAnySpace};
}

/// A temporary string fails the build. With `auto`, that is the first error.
template <typename Temporary>
  requires std::same_as<const Temporary, const std::string>
auto split(Temporary&&, char) {
  static_assert(std::is_reference_v<Temporary>,
                "The pieces of a temporary string would dangle. Split a std::string_view or a string that "
                "outlives the pieces, for example by making the string in a map before the flatMap.");
  return TextPieces{};
}
template <typename Temporary>
  requires std::same_as<const Temporary, const std::string>
auto words(Temporary&& text) {
  return tindra::split(std::forward<Temporary>(text), ' ');
}

}  // namespace tindra

template <>
inline constexpr bool std::ranges::enable_borrowed_range<tindra::TextPieces> = true;
