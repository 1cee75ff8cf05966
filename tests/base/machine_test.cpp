// Hazard M1: the defaults follow the limits of the process, not the size of the machine.

#include "base/machine.hpp"

#include <gtest/gtest.h>
#include <sched.h>

#include <thread>

#include "rdd/settings.hpp"
#include "support/temp_dir.hpp"

namespace tindra::detail {
namespace {

constexpr std::size_t kMebibyte = std::size_t{1} << 20U;

class MachineTest : public testing::Test {
 protected:
  void join(std::string_view groups) const { root_.write("proc/self/cgroup", groups); }
  void set(const std::string& file, std::string_view text) const {
    root_.write("sys/fs/cgroup/" + file, text);
  }
  [[nodiscard]] MachineLimits limits() const { return machineLimits(root_.path()); }

 private:
  test::TempDir root_;
};

TEST_F(MachineTest, M1TheTightestOfAVersion2GroupAndItsParentsHolds) {
  join("0::/batch/job\n");
  set("batch/job/memory.max", "max\n");
  set("batch/job/cpu.max", "max 100000\n");
  set("batch/memory.max", "209715200\n");
  set("batch/cpu.max", "50000 100000\n");
  set("memory.max", "419430400\n");
  set("other/memory.max", "1\n");
  EXPECT_EQ(limits().memoryBytes, 200 * kMebibyte);
  EXPECT_EQ(limits().processors, 1U);
  set("batch/job/memory.high", "104857600\n");
  EXPECT_EQ(limits().memoryBytes, 100 * kMebibyte);
}

TEST_F(MachineTest, M1AContainerSeesItsVersion1GroupsAtTheRoot) {
  join("5:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n1:name=systemd:/\n");
  set("memory/memory.limit_in_bytes", "209715200\n");
  set("cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
  set("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(limits().memoryBytes, 200 * kMebibyte);
  EXPECT_EQ(limits().processors, 1U);
}

TEST_F(MachineTest, M1UnlimitedOrGarbledGroupsLeaveTheWholeMachine) {
  const MachineLimits whole = limits();
  join("5:memory:/\n3:cpu:/\nnonsense\n0::/\n");
  set("memory/memory.limit_in_bytes", "9223372036854771712\n");
  set("cpu/cpu.cfs_quota_us", "-1\n");
  set("cpu/cpu.cfs_period_us", "100000\n");
  set("cpu.max", "1 0\n");
  set("memory.max", "");
  EXPECT_EQ(limits().memoryBytes, whole.memoryBytes);
  EXPECT_EQ(limits().processors, whole.processors);
}

TEST_F(MachineTest, M1AffinityLimitsTheProcessors) {
  std::thread{[this] {
    cpu_set_t one{};
    CPU_SET(static_cast<std::size_t>(::sched_getcpu()), &one);
    ASSERT_EQ(::sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(limits().processors, 1U);
  }}.join();
}

TEST(SettingsTest, M1TheBudgetAndTheThreadsFollowTheLimits) {
  const Settings settings{Conf{}, {3, 1000 * kMebibyte}};
  EXPECT_EQ(settings.memory.total, 600 * kMebibyte);
  EXPECT_EQ(settings.threads, 3U);
  EXPECT_EQ((Settings{Conf{}, {64, 250 * kMebibyte}}.threads), 2U);
}

TEST(SettingsTest, EachThreadKeepsItsWorkingMemoryWhateverTheFraction) {
  const Conf conf = Conf{}.set("spark.executor.memory", "256m").set("spark.memory.fraction", "1");
  EXPECT_EQ((Settings{conf, {1, 4000 * kMebibyte}}.memory.data), 208 * kMebibyte);
  EXPECT_EQ((Settings{conf, {8, 4000 * kMebibyte}}.memory.data), 64 * kMebibyte);
}

TEST(SettingsTest, TheExecutorsMemoryGoesBeforeTheDriversAndFractionsDivideIt) {
  const MachineLimits machine{2, 4000 * kMebibyte};
  Conf conf = Conf{}.set("spark.driver.memory", "512");
  EXPECT_EQ(Settings(conf, machine).memory.total, 512 * kMebibyte);
  conf.set("spark.executor.memory", "1g")
      .set("spark.memory.fraction", "0.5")
      .set("spark.memory.storageFraction", "0.25")
      .set("spark.storage.memoryFraction", "0.25")
      .set("spark.shuffle.memoryFraction", "0.75");
  const MemoryLimits limits = Settings{conf, machine}.memory;
  EXPECT_EQ(limits.total, 1024 * kMebibyte);
  EXPECT_EQ(limits.data, 512 * kMebibyte);
  EXPECT_EQ(limits.protectedStorage, 128 * kMebibyte);
  EXPECT_EQ(limits.storage, 256 * kMebibyte);
  EXPECT_EQ(limits.shuffle, 512 * kMebibyte);
}

}  // namespace
}  // namespace tindra::detail
