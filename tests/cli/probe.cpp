// submit-probe WORD...: for KEY=VALUE sets that in code, for KEY prints its value and origin, and for
// `threads` prints how many the context has.

#include <string>
#include <tindra/tindra.hpp>
#include <vector>

int main(int argc, char** argv) try {
  tindra::Conf conf;
  std::vector<std::string> questions;
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
    if (const std::size_t equals = word.find('='); equals != std::string::npos)
      conf.set(word.substr(0, equals), word.substr(equals + 1));
    else
      questions.push_back(word);
  }
  const tindra::Context sc{conf};
  for (const std::string& key : questions) {
    if (key == "threads")
      fmt::print("{}\n", sc.defaultParallelism());
    else
      fmt::print("{} <{}>\n", sc.getConf().get(key, "unset"), sc.getConf().originOf(key));
  }
} catch (const tindra::Error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 3;
}
