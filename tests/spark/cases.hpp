#pragma once

// Small programs whose results were recorded on Apache Spark 4.1.2 with the master `local[4]`. Each has an id
// such as `sort-04`. Results are compared as text: [list], (tuple), {map}, "string", Some(x), None.

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

#include "support/temp_dir.hpp"
#include "tindra/tindra.hpp"

namespace tindra::test {

inline std::string joined(const std::vector<std::string>& items, std::string_view brackets) {
  std::string text{brackets.front()};
  for (const std::string& item : items) text += (&item == items.data() ? "" : ", ") + item;
  return text + brackets.back();
}

inline void replaceAll(std::string& text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

inline std::string escaped(std::string text) {
  replaceAll(text, "\n", "\\n");
  replaceAll(text, "\r", "\\r");
  replaceAll(text, {"\0", 1}, "\\u0000");
  replaceAll(text, "\uFEFF", "\\uFEFF");
  return '"' + text + '"';
}

/// A value as text. A braced list of values is a tuple, and is evaluated from left to right.
struct Shown {
  Shown() = default;
  Shown(std::initializer_list<Shown> fields) : text(joined(textsOf(fields), "()")) {}

  template <typename T>
  Shown(const T& value) : text(textOf(value)) {}

  static Shown verbatim(std::string text) {
    Shown shown;
    shown.text = std::move(text);
    return shown;
  }

  template <typename Range>
  static std::vector<std::string> textsOf(const Range& range) {
    std::vector<std::string> texts;
    texts.reserve(std::ranges::size(range));
    for (const auto& item : range) texts.push_back(Shown(item).text);
    return texts;
  }

  template <typename T>
  static std::string textOf(const T& value) {
    if constexpr (std::convertible_to<T, std::string_view>) {
      return escaped(std::string{value});
    } else if constexpr (std::is_arithmetic_v<T>) {
      std::string number;
      detail::appendText(number, value);
      return number;
    } else if constexpr (std::same_as<T, PartitionerPtr>) {
      return value ? "Some(" + value->toString() + ")" : "None";
    } else if constexpr (requires { value.has_value(); }) {
      return value ? "Some(" + textOf(*value) + ")" : "None";
    } else if constexpr (requires { typename T::mapped_type; }) {
      std::vector<std::string> entries;
      entries.reserve(value.size());
      for (const auto& [key, mapped] : value) entries.push_back(textOf(key) + ": " + textOf(mapped));
      std::ranges::sort(entries);
      return joined(entries, "{}");
    } else if constexpr (std::ranges::range<T>) {
      return joined(textsOf(value), "[]");
    } else {
      return std::apply([](const auto&... fields) { return joined({textOf(fields)...}, "()"); }, value);
    }
  }

  std::string text = "()";
};

inline Shown list(std::initializer_list<Shown> items) {
  return Shown::verbatim(joined(Shown::textsOf(items), "[]"));
}

/// A list whose order is not defined, sorted by the text of its items.
template <typename T>
Shown unordered(const std::vector<T>& items) {
  std::vector<std::string> texts = Shown::textsOf(items);
  std::ranges::sort(texts);
  return Shown::verbatim(joined(texts, "[]"));
}

template <typename T>
std::vector<T> sorted(std::vector<T> items) {
  std::ranges::sort(items);
  return items;
}

/// One list for each partition.
template <typename T>
auto parts(const Rdd<T>& rdd) {
  return rdd.glom().collect();
}

inline Shown shape(const RddBase& rdd) {
  return {rdd.getNumPartitions(), rdd.partitioner()};
}

inline Shown shapes(std::initializer_list<RddBase> rdds) {
  std::vector<Shown> all;
  for (const RddBase& rdd : rdds) all.push_back(shape(rdd));
  return all;
}

inline std::string classOf(const std::exception& error) {
  if (dynamic_cast<const JobFailed*>(&error) != nullptr) return "JobFailed";
  if (dynamic_cast<const JobCancelled*>(&error) != nullptr) return "JobCancelled";
  if (dynamic_cast<const InvalidArgument*>(&error) != nullptr) return "InvalidArgument";
  if (dynamic_cast<const IllegalState*>(&error) != nullptr) return "IllegalState";
  if (dynamic_cast<const IoError*>(&error) != nullptr) return "IoError";
  if (dynamic_cast<const OutOfMemory*>(&error) != nullptr) return "OutOfMemory";
  if (dynamic_cast<const EmptyCollection*>(&error) != nullptr) return "EmptyCollection";
  return dynamic_cast<const Error*>(&error) != nullptr ? "Error" : "exception";
}

/// `text` with `N` for the line of each call site, and `FILE` for its file.
inline std::string withoutLines(std::string text) {
  for (auto at = text.find("_test.cpp:"); at != std::string::npos; at = text.find("_test.cpp:")) {
    const std::size_t start = text.rfind(' ', at) + 1;
    text.replace(start, text.find_first_not_of("0123456789", text.find(':', at) + 1) - start, "FILE:N");
  }
  return text;
}

/// What `body` returns, or `throws Class`.
template <typename Body>
Shown attempt(Body body) {
  try {
    if constexpr (std::is_void_v<decltype(body())>)
      body();
    else if constexpr (std::derived_from<decltype(body()), RddBase>)
      return shape(body());
    else
      return body();
  } catch (const Error& error) {
    return Shown::verbatim("throws " + classOf(error));
  }
  return {};
}

/// Expects the result that Spark gives. An exception has Tindra's class and words.
inline void asInSpark(std::string_view id, const Shown& actual, std::string_view expected) {
  EXPECT_EQ(actual.text, expected) << id;
}

/// Expects a result that is not Spark's, and that the page of differences has a row for it.
inline void unlikeSpark(std::string_view id, const Shown& actual, std::string_view expected) {
  EXPECT_EQ(actual.text, expected) << id;
  std::ostringstream page;
  page << std::ifstream{TINDRA_FIXTURES "/../../docs/differences.md"}.rdbuf();
  EXPECT_NE(page.str().find(id), std::string::npos) << "docs/differences.md does not list " << id;
}

using IntPair = std::pair<int, int>;

/// A context, and the inputs of the cases.
struct Cases : testing::Test {
  Cases() { sc.addListener(counter); }

  /// Replaces the context.
  void restart(std::string master, Conf conf = {}) {
    sc = Context{conf.setMaster(std::move(master))};
    sc.addListener(counter);
  }

  /// The numbers from 1 to `count`.
  [[nodiscard]] Rdd<int> ints(std::size_t count, PartitionCount slices) const {
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 1);
    return of(std::move(numbers), slices);
  }
  [[nodiscard]] Rdd<int> none(PartitionCount slices) const { return ints(0, slices); }

  template <typename T>
  [[nodiscard]] Rdd<T> of(std::vector<T> elements, PartitionCount slices) const {
    return sc.parallelize(std::move(elements), slices);
  }

  /// The pairs (x, 10x) for x from 1 to `count`.
  [[nodiscard]] Rdd<IntPair> keyed(int count, PartitionCount slices) const {
    std::vector<IntPair> pairs;
    for (int x = 1; x <= count; ++x) pairs.emplace_back(x, 10 * x);
    return of(std::move(pairs), slices);
  }

  [[nodiscard]] Rdd<std::pair<std::string, int>> kv() const {
    return of<std::pair<std::string, int>>({{"a", 1}, {"b", 2}, {"a", 3}, {"c", 4}, {"b", 5}, {"a", 6}}, 3);
  }

  /// How many tasks each job of `body` starts.
  template <typename Body>
  std::vector<std::size_t> tasks(Body body) const {
    counter->byJob.clear();
    static_cast<void>(body());
    return counter->byJob;
  }

  /// The class of what `body` throws, that of its cause, and the innermost message. `DIR` stands for `root`.
  template <typename Body>
  Shown failure(Body body) const {
    try {
      static_cast<void>(body());
    } catch (const Error& error) {
      return Shown::verbatim(describe(error));
    }
    return Shown::verbatim("no error");
  }

  [[nodiscard]] std::string describe(const std::exception& error) const {
    try {
      std::rethrow_if_nested(error);
    } catch (const std::exception& cause) {
      return classOf(error) + " <- " + describe(cause);
    }
    std::string message = withoutLines(error.what());
    replaceAll(message, root.path(), "DIR");
    return classOf(error) + ": " + message;
  }

  struct TaskCounter : Listener {
    void onJobStart(const JobInfo& /*job*/) override { byJob.push_back(0); }
    void onTaskStart(const TaskInfo& /*task*/) override { ++byJob.back(); }
    std::vector<std::size_t> byJob;
  };

  TempDir root;
  std::shared_ptr<TaskCounter> counter = std::make_shared<TaskCounter>();
  Context sc{Conf{}.setMaster("local[4]")};
};

}  // namespace tindra::test
