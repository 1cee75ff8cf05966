// The budget, spill files and record stores, without a context.

#include <unistd.h>

#include <cstring>
#include <random>

#include "memory/memory_budget.hpp"
#include "memory/record_reader.hpp"
#include "support/errors.hpp"
#include "support/temp_dir.hpp"
#include "tindra/base/error.hpp"

namespace tindra::detail {
namespace {

using test::throwsWith;

class MemoryTest : public testing::Test {
 protected:
  [[nodiscard]] const std::shared_ptr<SpillSpace>& disk() const { return disk_; }
  [[nodiscard]] std::shared_ptr<MemoryBudget> budget(const MemoryLimits& limits) const {
    return std::make_shared<MemoryBudget>(limits, disk_);
  }

  void TearDown() override { EXPECT_EQ(disk_->used(), 0U); }

 private:
  test::TempDir folder_;
  std::shared_ptr<SpillSpace> disk_ = std::make_shared<SpillSpace>(std::vector{folder_.path()});
};

std::vector<std::byte> noise(std::size_t size) {
  std::minstd_rand random;
  std::vector<std::byte> bytes(size);
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(random() >> 8U);
  return bytes;
}

TEST_F(MemoryTest, TheBudgetReclaimsBeforeItRefuses) {
  const auto memory = budget({.total = 1000});
  std::optional<Reservation> block{std::in_place, memory, MemoryUse::storage};
  block->add(300);
  const auto evict = [&](MemoryUse) {
    const bool isThere = block.has_value();
    block.reset();
    return isThere;
  };
  memory->setReclaimers({evict, nullptr});

  Reservation table{memory};
  table.add(700);
  EXPECT_TRUE(block);
  table.add(200);
  EXPECT_FALSE(block);
  EXPECT_THAT([&] { table.add(101); },
              throwsWith<OutOfMemory>("101.0 B", "1000.0 B", "spark.executor.memory"));
  EXPECT_EQ(memory->used(), 900U);
}

TEST_F(MemoryTest, ARequestThatCanNeverFitEvictsNothing) {
  const auto memory = budget({.total = 1000, .data = 600});
  int evictions = 0;
  memory->setReclaimers({[&](MemoryUse) { return ++evictions < 0; }, [&] { return ++evictions < 0; }});
  EXPECT_THROW(Reservation(memory, MemoryUse::storage).add(601), OutOfMemory);
  EXPECT_THROW(Reservation(memory).add(1001), OutOfMemory);
  EXPECT_EQ(evictions, 0);
}

TEST_F(MemoryTest, AnArenaChargesWhatItHoldsAndMapsWhatIsTooLarge) {
  const auto memory = budget({.total = 8 * kPageSize});
  {
    Arena arena{memory};
    for (int piece = 0; piece < 1000; ++piece) std::memset(arena.allocate(1000), 1, 1000);
    const std::size_t held = arena.bytes();
    EXPECT_GE(held, 1000000U);
    EXPECT_EQ(memory->used(), held);

    std::byte* const huge = arena.allocate(16 * kPageSize);
    huge[16 * kPageSize - 1] = std::byte{7};
    arena.relieve();
    EXPECT_EQ(huge[16 * kPageSize - 1], std::byte{7});
    EXPECT_EQ(memory->used(), held);
  }
  EXPECT_EQ(memory->used(), 0U);
}

TEST_F(MemoryTest, RunsAreCompressedAndReadBackAcrossSlots) {
  const std::vector<std::vector<std::byte>> runs{noise(1), noise(SpillSpace::kSlotSize + 99),
                                                 std::vector<std::byte>(1000000)};
  SpillFile file{disk()};
  SpillFile::Appender out{file};
  const std::array extents{out.append(runs[0]), out.append(runs[1]), out.append(runs[2])};
  out.flush();
  EXPECT_LT(extents[2].storedSize, 10000U);
  std::vector<char> buffer;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    std::vector<std::byte> read(runs[run].size());
    file.read(extents.at(run), read, buffer);
    EXPECT_TRUE(read == runs[run]);
  }
}

TEST_F(MemoryTest, DamageToAnyStoredByteIsNoticed) {
  SpillFile file{disk()};
  SpillFile::Appender out{file};
  std::vector<std::byte> run = noise(100);
  const SpillFile::Extent extent = out.append(run);
  out.flush();
  std::vector<char> buffer;
  for (std::size_t position = 0; position < extent.storedSize; ++position) {
    disk()->setFaults({nullptr, [position](std::span<char> bytes) { bytes[position] ^= 4; }});
    EXPECT_THROW(file.read(extent, run, buffer), LostData) << position;
  }
  EXPECT_TRUE(file.isDamaged());
}

TEST_F(MemoryTest, ATruncatedFileCannotBeRead) {
  const SpillSpace::Slot slot = disk()->take();
  std::array<char, 10> bytes{};
  disk()->write(slot, 0, bytes);
  EXPECT_TRUE(disk()->read(slot, 0, bytes));
  ASSERT_EQ(::ftruncate(slot.file->descriptor(), 5), 0);
  EXPECT_FALSE(disk()->read(slot, 0, bytes));
  disk()->give(slot);
}

constexpr std::size_t kBuckets = 7;
constexpr std::size_t kRecords = 30000;

RecordStorePtr scatter(const std::shared_ptr<MemoryBudget>& memory, std::size_t first = 0) {
  RecordWriter writer{memory, BucketLayout::coarse(kBuckets)};
  for (std::size_t number = first; number < first + kRecords; ++number)
    writer.appender().write(number % kBuckets, number);
  return writer.finish();
}

void expectScattered(const std::shared_ptr<MemoryBudget>& memory, const RecordStorePtr& store) {
  RecordReader reader{memory, {store}, 0, kBuckets, kBuckets};
  EXPECT_EQ(reader.bytes(), kRecords * sizeof(std::size_t));
  for (std::size_t bucket = 0; bucket < kBuckets; ++bucket) {
    std::size_t next = bucket;
    EXPECT_TRUE(reader.stream(bucket, [&](const Bucket& piece) {
      return piece.forEachRecord([&](ByteReader& in, RecordKind) {
        return decode<std::size_t>(in) == std::exchange(next, next + kBuckets);
      });
    }));
    EXPECT_GE(next, kRecords);
  }
}

TEST_F(MemoryTest, SpillingKeepsTheOrderOfRecordsAndTheirFingerprint) {
  const auto roomy = budget({.total = 64 * kPageSize});
  const RecordStorePtr resident = scatter(roomy);
  const RecordStorePtr partly = scatter(budget({.total = 64 * kPageSize, .mostRun = 10000}));
  EXPECT_EQ(resident->diskBytes(), 0U);
  EXPECT_GT(partly->diskBytes(), 0U);
  EXPECT_GT(partly->memoryBytes(), 0U);
  for (const RecordStorePtr& store : {resident, partly, resident->spilled(), partly->spilled()}) {
    expectScattered(roomy, store);
    EXPECT_EQ(store->fingerprint(), resident->fingerprint());
  }
  EXPECT_NE(scatter(roomy, 1)->fingerprint(), resident->fingerprint());
}

TEST_F(MemoryTest, AStoreIsIntactAfterAFailedSpill) {
  const auto memory = budget({.total = 64 * kPageSize, .mostRun = 10000});
  const RecordStorePtr store = scatter(memory);
  disk()->setFaults({[] { throw IoError("full"); }, nullptr});
  EXPECT_THAT([&] { return store->spilled(); }, throwsWith<IoError>("full", "spark.local.dir"));
  disk()->setFaults({});
  expectScattered(memory, store);
  expectScattered(memory, store->spilled());
}

}  // namespace
}  // namespace tindra::detail
