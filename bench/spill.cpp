// spill-bench FILE OPERATOR ELEMENT: runs one wide operator once under a budget of 256 MB, on lines of
// `key,number,text`, and prints a checksum. spill.py times it and measures its memory.

#include <charconv>
#include <tindra/tindra.hpp>

namespace {

using Long = std::int64_t;

struct Key {
  std::string name;
  Long number;
};

struct Order {
  Long amount;
  std::string note;
};

std::array<std::string_view, 3> fieldsOf(std::string_view line) {
  std::array<std::string_view, 3> fields;
  std::ranges::copy(tindra::split(line, ',') | std::views::take(3), fields.begin());
  return fields;
}

Long numberIn(std::string_view text, int base) {
  Long number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

std::string_view textOf(std::string_view text) {
  return text;
}

std::string_view textOf(const Order& order) {
  return order.note;
}

template <typename V>
Long weigh(const V& value) {
  return textOf(value).front();
}

template <typename K, typename V>
Long run(const tindra::Rdd<std::pair<K, V>>& pairs, std::string_view name) {
  const auto sum = [](const auto& rdd, auto weight) { return rdd.map(weight).fold(0, std::plus{}); };
  const auto ofValue = [](const std::pair<K, V>& pair) { return weigh(pair.second); };
  if (name == "sort") return sum(pairs.sortByKey(), ofValue);
  if (name == "distinct") return static_cast<Long>(pairs.distinct().count());
  if (name == "reduce")
    return sum(pairs.reduceByKey([](V& most, const V& next) {
      if (textOf(most) < textOf(next)) most = next;
    }),
               ofValue);
  if (name == "group") {
    return sum(pairs.groupByKey(), [](const auto& key) {
      return std::ranges::max(key.second | std::views::transform(weigh<V>));
    });
  }
  if (name == "join") {
    const auto some =
        pairs.filter([](const std::pair<K, V>& pair) { return textOf(pair.second).back() < '4'; });
    return sum(pairs.join(some),
               [](const auto& row) { return Long{textOf(row.second.first) < textOf(row.second.second)}; });
  }
  throw std::runtime_error(fmt::format("there is no operator '{}'", name));
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() != 3)
    throw std::runtime_error("usage: spill-bench FILE sort|reduce|group|join|distinct string|struct");
  const tindra::Context sc{tindra::Conf{}.set("spark.executor.memory", "256m")};
  const auto lines = sc.textFile(arguments[0]);
  const auto asStrings = [](std::string_view line) {
    const auto [key, number, text] = fieldsOf(line);
    return std::pair{std::string{key}, std::string{text}};
  };
  const auto asStructs = [](std::string_view line) {
    const auto [key, number, text] = fieldsOf(line);
    return std::pair{Key{std::string{key.substr(0, 12)}, numberIn(key.substr(12), 16)},
                     Order{numberIn(number, 10), std::string{text}}};
  };
  fmt::print("{}\n", arguments[2] == "struct" ? run(lines.map(asStructs), arguments[1])
                                              : run(lines.map(asStrings), arguments[1]));
} catch (const std::exception& error) {
  fmt::print(stderr, "spill-bench: {}\n", error.what());
  return 1;
}
