#include "base/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <locale>
#include <optional>
#include <thread>
#include <vector>

#include "base/text.hpp"

namespace tindra::detail {
namespace {

/// The number that is word `index` of a file. "max" and -1, which mean no limit, give none.
std::optional<std::size_t> numberIn(const std::string& path, int index = 0) {
  std::ifstream file{path};
  file.imbue(std::locale::classic());
  std::string word;
  for (int i = 0; i <= index; ++i) {
    if (!(file >> word)) return std::nullopt;
  }
  return parseNumber<std::size_t>(word);
}

bool lists(const std::string& commaSeparated, const std::string& name) {
  return ("," + commaSeparated + ",").find("," + name + ",") != std::string::npos;
}

/// The folders of this process's control groups that may have `controller`, and of their ancestors.
std::vector<std::string> controlGroupFolders(const std::string& root, const std::string& controller) {
  std::vector<std::string> folders;
  std::ifstream memberships{root + "/proc/self/cgroup"};
  for (std::string line; std::getline(memberships, line);) {  // id:controllers:/path
    const std::size_t first = line.find(':');
    const std::size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = line.substr(first + 1, second - first - 1);  // empty in version 2
    if (!controllers.empty() && !lists(controllers, controller)) continue;
    const std::string mount = std::string{root}.append("/sys/fs/cgroup/").append(controllers);
    for (std::string path = line.substr(second + 1);; path.resize(path.rfind('/'))) {
      folders.push_back(mount + path);
      if (path.find('/') == std::string::npos) break;
    }
  }
  return folders;
}

std::size_t allowedProcessors() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return std::thread::hardware_concurrency();
  return static_cast<std::size_t>(CPU_COUNT(&allowed));
}

}  // namespace

MachineLimits machineLimits(const std::string& root) {
  MachineLimits limits{allowedProcessors(),
                       static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE))};
  const auto limitProcessors = [&](std::optional<std::size_t> quota, std::optional<std::size_t> period) {
    if (quota && period && *period > 0)
      limits.processors = std::min(limits.processors, (*quota + *period - 1) / *period);
  };
  for (const std::string& folder : controlGroupFolders(root, "memory")) {
    for (const char* name : {"/memory.max", "/memory.high", "/memory.limit_in_bytes"}) {
      if (const auto bytes = numberIn(folder + name))
        limits.memoryBytes = std::min(limits.memoryBytes, *bytes);
    }
  }
  for (const std::string& folder : controlGroupFolders(root, "cpu")) {
    limitProcessors(numberIn(folder + "/cpu.max"), numberIn(folder + "/cpu.max", 1));
    limitProcessors(numberIn(folder + "/cpu.cfs_quota_us"), numberIn(folder + "/cpu.cfs_period_us"));
  }
  limits.processors = std::max<std::size_t>(limits.processors, 1);
  return limits;
}

}  // namespace tindra::detail
