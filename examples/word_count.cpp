// Prints how often each word occurs in some text files, the commonest first.

#include <tindra/tindra.hpp>

#include "support.hpp"

namespace {

void countWords(const example::Arguments& files) {
  const tindra::Context sc{example::conf()};
  const auto counts = sc.textFile(files)
                          .flatMap([](std::string_view line) { return tindra::words(line); })
                          .map([](std::string_view word) { return std::pair{word, 1L}; })
                          .reduceByKey(std::plus{})
                          .sortBy([](const auto& entry) { return std::pair{-entry.second, entry.first}; });
  for (const auto& [word, count] : counts.toLocalIterator()) fmt::print("{}\t{}\n", count, word);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(
      {"word-count", "FILE...", "Counts the words, which are what lies between ASCII spaces."}, argc, argv,
      countWords);
}
