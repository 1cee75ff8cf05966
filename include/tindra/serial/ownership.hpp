#pragma once

// The two ways in which an element outlives the call that received it: for the user it is converted to an
// owning type, and inside the engine it keeps its type while its views move to bytes that the keeper owns.

#include <cstring>
#include <memory>

#include "tindra/serial/fields.hpp"
#include "tindra/serial/group.hpp"

namespace tindra {
namespace detail {

enum class Groups { keep, expand };

template <typename T, Groups Mode>
struct Owning {
  using Type = T;
};
template <typename T, Groups Mode>
using OwningType = typename Owning<T, Mode>::Type;

template <Groups Mode>
struct Owning<std::string_view, Mode> {
  using Type = std::string;
};
template <typename A, typename B, Groups Mode>
struct Owning<std::pair<A, B>, Mode> {
  using Type = std::pair<OwningType<A, Mode>, OwningType<B, Mode>>;
};
template <typename... Fields, Groups Mode>
struct Owning<std::tuple<Fields...>, Mode> {
  using Type = std::tuple<OwningType<Fields, Mode>...>;
};
template <typename T, Groups Mode>
struct Owning<std::optional<T>, Mode> {
  using Type = std::optional<OwningType<T, Mode>>;
};
template <typename T, Groups Mode>
struct Owning<std::vector<T>, Mode> {
  using Type = std::vector<OwningType<T, Mode>>;
};
template <typename T, std::size_t N, Groups Mode>
struct Owning<std::array<T, N>, Mode> {
  using Type = std::array<OwningType<T, Mode>, N>;
};
template <typename V>
struct Owning<Group<V>, Groups::expand> {
  using Type = std::vector<OwningType<V, Groups::expand>>;
};

}  // namespace detail

/// What `collect` and the other fetching actions return for a `T`: `std::string` for `std::string_view` and
/// `std::vector` for `Group`, through pairs, tuples, optionals, vectors and arrays.
template <typename T>
using Owned = detail::OwningType<T, detail::Groups::expand>;

namespace detail {

/// Fails the build, saying what to change, if `Result` could dangle in the user's hands.
template <typename Result>
consteval bool checkOwning() {
  static_assert(!kBorrows<Result>,
                "This element would dangle once you keep it: it holds a pointer, a span, or a string_view "
                "inside a struct. Map it to an owning type first, for example with a std::string member.");
  return !kBorrows<Result>;
}

/// Converts between a type and its owning form, in either direction.
template <typename To, typename From>
To convertTo(From&& from) {
  if constexpr (std::same_as<To, std::remove_cvref_t<From>>) {
    return std::forward<From>(from);
  } else if constexpr (kHasShape<To, Shape::tuple>) {
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      // NOLINTNEXTLINE(bugprone-use-after-move): each field is forwarded once
      return To{convertTo<std::tuple_element_t<Index, To>>(std::get<Index>(std::forward<From>(from)))...};
    }(std::make_index_sequence<std::tuple_size_v<To>>{});
  } else if constexpr (kHasShape<To, Shape::optional>) {
    return from ? To{std::in_place, convertTo<ElementOf<To>>(*std::forward<From>(from))} : To{};
  } else if constexpr (kIsArray<To>) {
    To result{};
    for (std::size_t i = 0; i < result.size(); ++i) result[i] = convertTo<ElementOf<To>>(from[i]);
    return result;
  } else if constexpr (kIsA<To, std::vector>) {
    To result;
    result.reserve(from.size());
    for (auto&& element : from)
      result.push_back(convertTo<ElementOf<To>>(std::forward<decltype(element)>(element)));
    return result;
  } else {
    return To(std::forward<From>(from));
  }
}

/// A copy of `value` whose views point to copies made by `home.keep(std::string_view)`.
/// With `Groups::expand`, groups move there too, and hold on to `home.owner()`.
template <Groups Mode = Groups::keep, typename T, typename Home>
T rehome(const T& value, Home& home) {
  const auto moveIn = [&](const auto& part) { return rehome<Mode>(part, home); };
  if constexpr (!kBorrows<T> && (Mode == Groups::keep || !kHoldsGroup<T>)) {
    return value;
  } else if constexpr (kHasShape<T, Shape::text>) {
    return home.keep(value);
  } else if constexpr (kHasShape<T, Shape::group>) {
    const std::string_view copy =
        home.keep({reinterpret_cast<const char*>(value.bytes().data()), value.bytes().size()});
    return T{home.owner(), std::as_bytes(std::span{copy}), value.size()};
  } else if constexpr (Record<T>) {
    return std::apply([&](const auto&... fields) { return fromFields<T>(moveIn(fields)...); },
                      fieldsOf(value));
  } else if constexpr (kHasShape<T, Shape::optional>) {
    return value ? T{std::in_place, moveIn(*value)} : T{};
  } else if constexpr (kHasShape<T, Shape::variant>) {
    T result = value;
    std::visit([&](auto& choice) { choice = moveIn(choice); }, result);
    return result;
  } else if constexpr (kIsArray<T>) {
    T result = value;
    for (auto& element : result) element = moveIn(element);
    return result;
  } else {
    T result;
    for (const auto& element : value) result.insert(result.end(), moveIn(element));
    return result;
  }
}

/// Holds one value for as long as needed: the running state of a reduction.
template <typename T>
class Kept {
 public:
  explicit Kept(T value) : value_(std::move(value)) {}
  [[nodiscard]] T& get() { return value_; }
  [[nodiscard]] const T& get() const { return value_; }

  /// Calls `change(T&)`.
  template <typename Change>
  void update(Change&& change) {
    change(value_);
  }

 private:
  T value_;
};

template <typename T>
  requires kBorrows<T>
class Kept<T> {
 public:
  explicit Kept(const T& value) : value_(copyInto(bytes_, value)) {}
  Kept(const Kept& other) : Kept(other.value_) {}
  Kept(Kept&&) = default;
  Kept& operator=(const Kept& other) { return *this = Kept{other}; }
  Kept& operator=(Kept&&) = default;
  ~Kept() = default;

  [[nodiscard]] T& get() { return value_; }
  [[nodiscard]] const T& get() const { return value_; }

  template <typename Change>
  void update(Change&& change) {
    change(value_);
    Measure measure{bytes_};
    rehome(value_, measure);
    if (measure.isAtHome) return;
    // The new value may point into the old bytes as well as into the input.
    std::vector<char> bytes;
    value_ = copyInto(bytes, value_);
    bytes_ = std::move(bytes);
  }

 private:
  struct Measure {
    std::span<const char> home;
    std::size_t size = 0;
    bool isAtHome = true;
    std::string_view keep(std::string_view text) {
      isAtHome = isAtHome && std::less_equal{}(home.data(), text.data()) &&
                 std::less_equal{}(text.data() + text.size(), home.data() + home.size());
      size += text.size();
      return text;
    }
  };
  struct Append {
    char* next;
    std::string_view keep(std::string_view text) {
      return {std::exchange(next, next + text.copy(next, text.size())), text.size()};
    }
  };

  static T copyInto(std::vector<char>& bytes, const T& value) {
    Measure measure{};
    rehome(value, measure);
    bytes.resize(measure.size);
    Append append{bytes.data()};
    return rehome(value, append);
  }

  std::vector<char> bytes_;
  T value_;
};

}  // namespace detail
}  // namespace tindra
