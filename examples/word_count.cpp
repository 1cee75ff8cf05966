// Prints how often each word occurs in some text files, the commonest first.

#include <tindra/tindra.hpp>

int main(int argc, char** argv) try {
  const std::vector<std::string> files(argv + 1, argv + argc);
  if (files.empty() || files.front() == "--help") {
    fmt::print(files.empty() ? stderr : stdout, "Usage: word-count FILE...\n");
    return files.empty() ? 2 : 0;
  }

  const tindra::Context sc;
  const auto counts = sc.textFile(files)
                          .flatMap([](std::string_view line) { return tindra::words(line); })
                          .map([](std::string_view word) { return std::pair{word, 1L}; })
                          .reduceByKey(std::plus{})
                          .sortBy([](const auto& entry) { return std::pair{-entry.second, entry.first}; });
  for (const auto& [word, count] : counts.toLocalIterator()) fmt::print("{}\t{}\n", count, word);
} catch (const std::exception& error) {
  fmt::print(stderr, "word-count: {}\n", error.what());
  return 1;
}
