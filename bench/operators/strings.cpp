#include "unkeyed.hpp"

void bench::runOnStrings(const Suite& suite) {
  compareAll<std::string>(suite);
}
