#include "unkeyed.hpp"

void bench::runOnIntegers(const Suite& suite) {
  compareAll<std::int64_t>(suite);
}
