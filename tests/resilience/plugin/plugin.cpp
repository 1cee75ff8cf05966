// A library with a global context, for a host to load and unload.

#include "tindra/tindra.hpp"

extern "C" std::size_t countInPlugin() {
  static const tindra::Context sc{tindra::Conf{}.setMaster("local[2]").set("spark.executor.memory", "1g")};
  sc.setJobGroup("plugin");
  return sc.range(0, 100).count();
}
