// Runs random pipelines twice, once plainly and once with random settings and faults. Both runs must give the
// model's rows, in the same order as each other.

#include <gmock/gmock.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "rdd/engine.hpp"
#include "resilience/pipeline.hpp"
#include "support/temp_dir.hpp"
#include "tindra/tindra.hpp"

namespace tindra::test {

/// A key whose hash is constant.
struct Clash {
  std::uint64_t number;
};

}  // namespace tindra::test

template <>
struct tindra::ValueTraits<tindra::test::Clash> {
  static auto fields(test::Clash key) { return std::tuple{key.number}; }
  static std::uint64_t hash(test::Clash /*key*/) { return 7; }
};

namespace tindra::test {
namespace {

using testing::HasSubstr;

// The kinds of key. Each keeps the order of the model's numbers.

struct NumberKeys {
  using Key = std::int64_t;
  static Key from(std::uint64_t number) { return static_cast<Key>(number) - 20; }
  static std::uint64_t numberOf(Key key) { return static_cast<std::uint64_t>(key + 20); }
};

struct TextKeys {
  using Key = std::string;
  static Key from(std::uint64_t number) {
    return std::to_string(100000 + number).append(number % 5 * 9, '-');
  }
  static std::uint64_t numberOf(const Key& key) { return std::stoull(key) - 100000; }
};

struct ClashingKeys {
  using Key = Clash;
  static Key from(std::uint64_t number) { return {number}; }
  static std::uint64_t numberOf(Key key) { return key.number; }
};

enum class Fault { none, spills, taskFailures, deletedBlocks, corruptedBlocks, failedWrite };
constexpr std::array kFaultNames{"no faults",      "forced spills",    "each task failing once",
                                 "deleted blocks", "corrupted blocks", "a failed write"};

/// Brings about one kind of fault in a context, at the first few of its chances after a delay.
class Saboteur {
 public:
  Saboteur(const Context& sc, Fault fault, Dice& dice)
      : engine_(sc.engine().get()),
        fault_(fault),
        delay_(dice.below(dice.among<std::size_t>({2, 8, 40}))),
        period_(1 + dice.below(6)),
        strikes_(fault == Fault::failedWrite && dice.oneIn(2) ? SIZE_MAX : 1 + dice.below(3)) {
    const auto failWrite = [this] {
      if (strikes(Fault::failedWrite)) throw IoError("the disk is full");
    };
    const auto corrupt = [this](std::span<char> bytes) {
      if (strikes(Fault::corruptedBlocks)) bytes[(delay_ * 7919) % bytes.size()] ^= 0x10;
    };
    engine_->memory->disk()->setFaults({failWrite, corrupt});
  }

  /// Called with the first element of each operator in each task.
  void inTask(Value value) {
    TaskContext& task = *TaskContext::get();
    if (fault_ == Fault::taskFailures && task.attemptNumber() == 0) {
      const auto fail = [] { throw std::runtime_error("the first attempt fails"); };
      if (value % 2 == 0) fail();
      task.addTaskCompletionListener(fail);
    }
    if (strikes(Fault::deletedBlocks)) {
      if (value % 3 != 0) engine_->blocks->clear();
      if (value % 3 != 1) engine_->transport->clear();
    }
  }

  void rest() { fault_ = Fault::none; }

 private:
  bool strikes(Fault fault) {
    if (fault != fault_) return false;
    const std::size_t chance = chances_++;
    return chance >= delay_ && (chance - delay_) % period_ == 0 && (chance - delay_) / period_ < strikes_;
  }

  detail::Engine* engine_;
  Fault fault_;
  std::size_t delay_;
  std::size_t period_;
  std::size_t strikes_;
  std::atomic<std::size_t> chances_ = 0;
};

/// A pipeline as RDDs.
template <typename Keys>
class Pipeline {
  using Key = typename Keys::Key;
  using Pair = std::pair<Key, Value>;

 public:
  Pipeline(const Context& sc, const std::vector<Step>& steps, Saboteur& saboteur) : saboteur_(&saboteur) {
    std::vector<Rdd<Pair>> rdds;
    for (const Step& step : steps) {
      const Rdd<Pair> made = step.op == Op::source ? sc.parallelize(pairsOf(step.rows), step.partitions)
                                                   : apply(step, rdds[step.left], baseFor(steps[step.left]),
                                                           rdds[step.right], baseFor(steps[step.right]));
      const Rdd<Pair>& rdd = rdds.emplace_back(watched(made, std::nullopt).persist(step.level));
      if (step.checkpoint == Checkpoint::local) rdd.localCheckpoint();
      if (step.checkpoint == Checkpoint::reliable) rdd.checkpoint();
    }
    result_ = rdds.back();
  }

  [[nodiscard]] Rows collect() const {
    Rows rows;
    for (const Pair& pair : result_->collect()) rows.push_back(rowOf(pair));
    return rows;
  }

  [[nodiscard]] std::size_t counted() const { return counter_.count(); }

 private:
  static Row rowOf(const Pair& pair) { return {Keys::numberOf(pair.first), pair.second}; }
  static Pair pairOf(Row row) { return {Keys::from(row.first), row.second}; }
  static std::vector<Pair> pairsOf(const Rows& rows) {
    std::vector<Pair> pairs;
    pairs.reserve(rows.size());
    for (const Row& row : rows) pairs.push_back(pairOf(row));
    return pairs;
  }

  /// Shows the elements to the saboteur, counts them, and keeps those that pass the filter of `salt`.
  [[nodiscard]] Rdd<Pair> watched(const Rdd<Pair>& rdd, std::optional<Value> salt,
                                  std::optional<LongAccumulator> counter = {}) const {
    return rdd.filter([=, saboteur = saboteur_, isFirst = true](const Pair& pair) mutable {
      if (std::exchange(isFirst, false)) saboteur->inTask(pair.second);
      if (counter) counter->add(1);
      return !salt || isKept(rowOf(pair), *salt);
    });
  }

  static Rdd<Pair> map(const Rdd<Pair>& rdd, Value salt) {
    return rdd.map([salt](const Pair& pair) { return pairOf(mapped(rowOf(pair), salt)); });
  }

  /// Sometimes the RDD is persisted, so that groups reach the cache.
  template <typename T>
  static Rdd<T> stored(const Rdd<T>& rdd, const Step& step) {
    return step.salt % 2 == 0 ? rdd : rdd.persist(step.level);
  }

  [[nodiscard]] Rdd<Pair> apply(const Step& step, const Rdd<Pair>& left, Value leftBase,
                                const Rdd<Pair>& right, Value rightBase) const {
    const Value salt = step.salt;
    const std::size_t partitions = step.partitions;
    const auto join = [](const auto& both) { return joined(both.first, both.second); };
    switch (step.op) {
      case Op::map:
        return map(left, salt);
      case Op::filter:
        return watched(left, salt);
      case Op::flatMap:
        return left.flatMap([salt](const Pair& pair) { return pairsOf(expanded(rowOf(pair), salt)); });
      case Op::mapPartitions:
        return left.template mapPartitions<Pair>([](Elements<Pair> pairs, Emitter<Pair>& emit) {
          for (const Pair& pair : pairs) emit(pair);
        });
      case Op::count: {
        // A partition that is cached or shuffled adds once, however often it is read or computed.
        const Rdd<Pair> counted = watched(left, std::nullopt, counter_);
        return salt % 2 == 0 ? counted.repartition(partitions)
                             : counted.persist(static_cast<StorageLevel>(1 + salt % 5));
      }
      case Op::reduceByKey:
        return left.reduceByKey(std::plus{}, partitions);
      case Op::aggregateByKey:
        return left
            .aggregateByKey(
                Digest{},
                [leftBase](Digest digest, Value value) { return chain(digest, {value + 1, leftBase}); },
                [](Digest first, Digest second) { return chain(first, second); }, partitions)
            .mapValues([](Digest digest) { return digest.sum; });
      case Op::groupByKey:
        return stored(left.groupByKey(partitions), step).mapValues([leftBase](const Group<Value>& values) {
          return digestOf(values, leftBase);
        });
      case Op::distinct:
        return left.distinct(partitions);
      case Op::sortByKey:
        return left.sortByKey(salt % 2 == 0, partitions);
      case Op::sortWithinPartitions:
        return left.repartitionAndSortWithinPartitions(partitions);
      case Op::repartition:
        return left.repartition(partitions);
      case Op::coalesce:
        return left.coalesce(partitions);
      case Op::partitionBy:
        return left.partitionBy(partitions);
      case Op::zip:
        return left.zip(map(left, salt)).map([](const std::pair<Pair, Pair>& both) {
          return Pair{both.first.first, mix(both.first.second, both.second.second)};
        });
      case Op::zipWithIndex:
        return left.zipWithIndex().map(
            [isOrdered = leftBase != 1](const std::pair<Pair, std::int64_t>& both) {
              const auto index = static_cast<Value>(both.second);
              return isOrdered ? Pair{both.first.first, mix(both.first.second, index)}
                               : pairOf({index % 50, index});
            });
      case Op::unionWith:
        return left.unionWith(right);
      case Op::join:
        return left.join(right, partitions).mapValues(join);
      case Op::fullOuterJoin:
        return left.fullOuterJoin(right, partitions).mapValues(join);
      case Op::cogroup:
        return left.cogroup(right, partitions).mapValues([leftBase, rightBase](const auto& both) {
          return mix(digestOf(both.first, leftBase), digestOf(both.second, rightBase));
        });
      case Op::subtractByKey:
        return left.subtractByKey(right, partitions);
      case Op::subtract:
        return left.subtract(right, partitions);
      default:
        return left.intersection(right, partitions);
    }
  }

  Saboteur* saboteur_;
  LongAccumulator counter_;
  std::optional<Rdd<Pair>> result_;
};

Rows sorted(Rows rows) {
  std::ranges::sort(rows);
  return rows;
}

/// All that one seed decides.
class Trial {
 public:
  explicit Trial(std::uint64_t seed)
      : dice_(seed), fault_(static_cast<Fault>(seed % kFaultNames.size())), steps_(randomPipeline(dice_)) {
    // The order of results may depend on the size of buckets, and on no other setting.
    plain_.set("spark.executor.memory", "1g")
        .set("tindra.shuffle.maxBucketSize", dice_.among({"6m", "6m", "2k", "200"}));
    varied_ = plain_;
    plain_.setMaster("local");
    varied_.setMaster(fmt::format("local[{},{}]", 1 + dice_.below(4), fault_ == Fault::taskFailures ? 2 : 1))
        .set("tindra.batchSize", dice_.among({"1", "2", "7", "1024"}));
    const bool needsDisk =
        fault_ == Fault::spills || fault_ == Fault::corruptedBlocks || fault_ == Fault::failedWrite;
    if (needsDisk || (fault_ != Fault::none && dice_.oneIn(3))) {
      // The small fractions hold a few blocks, so that blocks and shuffles displace each other.
      varied_.set("spark.memory.fraction", dice_.among({"0", "0", "0.000004", "0.00002"}))
          .set("tindra.shuffle.maxRunSize", dice_.among({"1", "4k", "1g"}));
    }
    if (has(Checkpoint::reliable)) checkpoints_.emplace();
  }

  template <typename Keys>
  void run() {
    Rows expected;
    check<Keys>(plain_, Fault::none, [&](const Rows& rows) {
      const Step& last = steps_.back();
      if (last.isOrdered)
        EXPECT_EQ(rows, last.rows);
      else
        EXPECT_EQ(sorted(rows), sorted(last.rows));
      expected = rows;
    });
    check<Keys>(varied_, fault_, [&](const Rows& rows) { EXPECT_EQ(rows, expected); });
  }

  /// Whether the fault has made a difference to the engine.
  [[nodiscard]] bool wasFelt() const { return wasFelt_; }

  [[nodiscard]] std::string description() const {
    std::string text = fmt::format("with {}\n", kFaultNames.at(static_cast<std::size_t>(fault_)));
    for (const auto& [key, value] : varied_.getAll()) text += fmt::format("  {}={}\n", key, value);
    return text + describe(steps_);
  }

 private:
  [[nodiscard]] bool has(Checkpoint checkpoint) const {
    return std::ranges::count(steps_, checkpoint, &Step::checkpoint) > 0;
  }

  template <typename Keys>
  void check(const Conf& conf, Fault fault, const std::function<void(const Rows&)>& expect) {
    const Context sc{conf};
    if (checkpoints_) sc.setCheckpointDir(checkpoints_->path());
    Saboteur saboteur{sc, fault, dice_};
    std::optional<Pipeline<Keys>> pipeline{std::in_place, sc, steps_, saboteur};
    try {
      expect(pipeline->collect());
      // A second action reads what the first has stored.
      if (&conf == &varied_ && dice_.oneIn(3)) expect(pipeline->collect());
    } catch (const JobFailed& error) {
      saboteur.rest();
      if (fault == Fault::failedWrite) {
        EXPECT_THAT(error.what(), HasSubstr("the disk is full; set spark.local.dir"));
      } else {
        EXPECT_TRUE(has(Checkpoint::local) && fault >= Fault::deletedBlocks) << error.what();
        EXPECT_THAT(error.what(), HasSubstr("cannot be computed again"));
        pipeline.emplace(sc, steps_, saboteur);
      }
      expect(pipeline->collect());
    }
    EXPECT_EQ(pipeline->counted(), countedRows(steps_));
    wasFelt_ = (fault == Fault::spills ? sc.metrics().spilledBytes : sc.metrics().tasksFailed) > 0;

    pipeline.reset();
    EXPECT_EQ(sc.engine()->memory->used(), 0U);
    EXPECT_EQ(sc.engine()->memory->disk()->used(), 0U);
  }

  Dice dice_;
  Fault fault_;
  std::vector<Step> steps_;
  Conf plain_;
  Conf varied_;
  std::optional<TempDir> checkpoints_;
  bool wasFelt_ = false;
};

/// Returns whether its fault was felt.
bool trySeed(std::uint64_t seed) {
  constexpr std::array kRuns{&Trial::run<NumberKeys>, &Trial::run<TextKeys>, &Trial::run<ClashingKeys>};
  Trial trial{seed};
  EXPECT_NO_THROW((trial.*kRuns.at(seed / kFaultNames.size() % kRuns.size()))());
  if (testing::Test::HasFailure())
    ADD_FAILURE() << "seed " << seed << ", " << trial.description() << "Replay it with: ./dev soak 1 "
                  << seed;
  return trial.wasFelt();
}

// `./dev soak` sets TINDRA_SEEDS to the first seed and the number of seeds.
TEST(PropertyTest, RandomPipelinesGiveTheModelsAnswer) {
  std::uint64_t first = 0;
  std::uint64_t count = 360;
  const char* const wanted = std::getenv("TINDRA_SEEDS");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  if (wanted != nullptr) {
    std::istringstream words{wanted};
    ASSERT_TRUE(words >> first >> count) << "TINDRA_SEEDS must be two numbers";
  }
  std::array<int, kFaultNames.size()> felt{};
  for (std::uint64_t seed = first; seed - first < count && !HasFailure(); ++seed) {
    // After a crash or a hang, the last of these lines names the seed.
    fmt::print("trying seed {}\n", seed);
    static_cast<void>(std::fflush(stdout));
    if (trySeed(seed)) ++felt.at(seed % felt.size());
  }
  if (wanted != nullptr || HasFailure()) return;
  for (std::size_t fault = 1; fault < felt.size(); ++fault)
    EXPECT_GE(felt.at(fault), 5) << "too few seeds test " << kFaultNames.at(fault);
}

}  // namespace
}  // namespace tindra::test
