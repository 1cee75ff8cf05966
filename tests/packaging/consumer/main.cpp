#include <tindra/base/conf.hpp>

int main() {
  const auto conf = tindra::Conf{}.setAppName("consumer");
  return conf.get("spark.app.name") == "consumer" ? 0 : 1;
}
