// Runs jobs that give each page of the web UI something to show: ui-demo TASKS FOLDER
//
// It then prints the UI's address from within a last job, which goes on once standard input ends.

#include <fstream>
#include <iostream>
#include <thread>
#include <tindra/tindra.hpp>

namespace {

using namespace std::chrono_literals;

std::string writeWords(const std::string& folder) {
  std::string path = folder + "/words.txt";
  std::ofstream file{path};
  for (int line = 0; line < 60'000; ++line) file << "the word" << line % 5000 << '\n';
  return path;
}

void runJobs(const tindra::Context& sc, std::size_t tasks, const std::string& folder) {
  const auto lines = sc.longAccumulator("lines <b>read</b>");
  const auto counts = sc.textFile(writeWords(folder), 3)
                          .flatMap([lines](std::string_view line) {
                            lines.add(1);
                            return tindra::words(line);
                          })
                          .map([](std::string_view word) { return std::pair{word, 1L}; })
                          .reduceByKey(std::plus{}, 3);
  counts.setName("word counts");
  counts.cache();
  sc.setJobDescription("count the words");
  counts.count();

  sc.setJobDescription("join and save");
  const auto slowOnOneKey = [](const auto& pair) {
    if (pair.first == "the") std::this_thread::sleep_for(500ms);
    return true;
  };
  const auto others =
      sc.range(0, static_cast<std::int64_t>(tasks) + 2000, 1, tasks).map([](std::int64_t number) {
        return std::pair{"word" + std::to_string(number), number};
      });
  const auto owned = counts.filter(slowOnOneKey).map([](const auto& pair) {
    return std::pair{std::string{pair.first}, pair.second};
  });
  owned.join(others, 3).saveAsTextFile(folder + "/joined");

  sc.setJobDescription("<img src=x> is only text");
  try {
    owned.foreach ([](const auto& pair) {
      if (pair.first == "the") throw std::runtime_error("cannot use <script>the</script> here");
    });
  } catch (const tindra::JobFailed& error) {
    fmt::print(stderr, "as intended: {}\n", error.what());
  }

  sc.setJobDescription("wait for the test");
  counts.foreach ([url = sc.uiWebUrl().value_or("")](const auto& pair) {
    if (pair.first != "the") return;
    std::cout << url << '\n' << std::flush;
    std::cin.ignore(std::numeric_limits<std::streamsize>::max());
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const tindra::Context sc;
  runJobs(sc, std::stoul(argv[1]), argv[2]);
}
