// A user's word count. Reading a file and shuffling make it link the libraries that Tindra depends on.

#include <fstream>
#include <map>
#include <tindra/tindra.hpp>

int main(int /*argc*/, char** argv) {
  const std::string path = std::string{argv[0]} + "-words.txt";
  std::ofstream{path} << "to be or\nnot to be\n";

  tindra::Conf conf;
#ifdef WITH_UI
  conf.set("spark.ui.enabled", "true").set("spark.ui.port", "0");
#endif
  const tindra::Context sc{conf.setAppName("consumer").setMaster("local[2]")};
  const auto counts = sc.textFile(path)
                          .flatMap([](std::string_view line) { return tindra::words(line); })
                          .map([](std::string_view word) { return std::pair{word, 1L}; })
                          .reduceByKey(std::plus{})
                          .collect();
  for (const auto& [word, count] : counts) fmt::print("{}\t{}\n", count, word);

  const std::multimap<std::string, long> expected{{"be", 2}, {"not", 1}, {"or", 1}, {"to", 2}};
  return std::multimap<std::string, long>(counts.begin(), counts.end()) == expected ? 0 : 1;
}
