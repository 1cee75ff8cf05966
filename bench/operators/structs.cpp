#include "unkeyed.hpp"

void bench::runOnStructs(const Suite& suite) {
  compareAll<Account>(suite);
}
