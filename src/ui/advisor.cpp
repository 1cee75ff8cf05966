#include "ui/advisor.hpp"

#include <fmt/core.h>

#include <ranges>
#include <set>

#include "ui/text.hpp"

namespace tindra::ui {
namespace {

/// Advice that can save less than this is noise.
constexpr Micros kLeastGain = 250 * kMillisecond;
constexpr std::int64_t kSkewFactor = 3;
constexpr std::size_t kMostAdvice = 100;
constexpr std::size_t kMostRememberedRdds = 10'000;

std::int64_t bytesRead(const TaskRun& task) {
  return task.counters.inputBytes + task.counters.shuffleReadBytes;
}

/// False for the stages of `take` and the like, which compute some of the partitions.
bool isWhole(const StageRecord& stage) {
  return !stage.plan->rdds.empty() && stage.numTasks == stage.plan->rdds.back().partitions;
}

/// One call such as `textFile` makes two RDDs, as in Spark.
bool isSource(const RddPlan& rdd, const StagePlan& plan) {
  return std::ranges::any_of(plan.rdds, [&](const RddPlan& other) {
    return other.parents.empty() && other.callSite == rdd.callSite;
  });
}

std::optional<Advice> findSkew(const StageRecord& stage) {
  if (stage.end - stage.start < kLeastGain) return std::nullopt;
  std::vector<const TaskRun*> tasks;
  for (const TaskRun& task : stage.endedTasks) {
    if (task.status == Status::succeeded) tasks.push_back(&task);
  }
  if (tasks.size() < 2) return std::nullopt;
  std::ranges::sort(tasks, {}, &TaskRun::duration);
  const TaskRun& slowest = *tasks.back();
  const TaskRun& median = *tasks[(tasks.size() - 1) / 2];
  // Among very many tasks, one that is slow does not hold up the stage.
  const Micros excess = slowest.duration() - median.duration();
  if (slowest.duration() < kSkewFactor * median.duration() || excess < kLeastGain ||
      excess < (stage.end - stage.start) / 4)
    return std::nullopt;

  Advice advice{"skew", stage.plan->name, "One partition holds up its stage",
                fmt::format("Partition {} of stage {} ({}) took {}, and the median task {}.",
                            slowest.partition, stage.plan->id, stage.plan->name,
                            durationText(slowest.duration()), durationText(median.duration())),
                "It has more elements than the others, or some that are slow to process. More partitions, or "
                "repartition(), spread them over the threads."};
  if (bytesRead(slowest) > 2 * bytesRead(median)) {
    advice.finding +=
        fmt::format(" It read {}, against {}.", sizeText(bytesRead(slowest)), sizeText(bytesRead(median)));
    advice.remedy =
        slowest.counters.shuffleReadBytes > slowest.counters.inputBytes
            ? "A few keys probably have most of the records. Use reduceByKey or aggregateByKey in "
              "place of groupByKey, filter out a placeholder key, or add a salt to the frequent keys."
            : "One input is much larger than the others. A compressed file cannot be split, so "
              "store it as several files, or call repartition() after reading it.";
  }
  return advice;
}

std::optional<Advice> findSpill(const StageRecord& stage) {
  if (stage.counters.spilledBytes == 0) return std::nullopt;
  return Advice{
      "spill", stage.plan->name, "Data spills to disk",
      fmt::format("Stage {} ({}) wrote {} to disk, which did not fit in memory or is persisted there.",
                  stage.plan->id, stage.plan->name, sizeText(stage.counters.spilledBytes)),
      "Raise spark.executor.memory, unpersist what is no longer needed, or shuffle less: filter and "
      "drop fields first, and prefer reduceByKey to groupByKey."};
}

std::optional<Advice> findFewPartitions(const StageRecord& stage, std::int64_t threads) {
  if (!isWhole(stage) || stage.numTasks >= threads) return std::nullopt;
  const double idleShare = 1 - static_cast<double>(stage.numTasks) / static_cast<double>(threads);
  if (static_cast<double>(stage.end - stage.start) * idleShare < kLeastGain) return std::nullopt;
  return Advice{
      "fewPartitions", stage.plan->name, "Too few partitions to use every thread",
      fmt::format("Stage {} ({}) ran for {} on {} of {} threads.", stage.plan->id, stage.plan->name,
                  durationText(stage.end - stage.start), stage.numTasks, threads),
      fmt::format(
          "Ask for {} or more partitions where the data is read or shuffled, or call repartition(). A "
          "compressed file is always one partition.",
          2 * threads)};
}

}  // namespace

void Advisor::examine(const StageRecord& stage, std::int64_t threads) {
  give(findSkew(stage), stage);
  give(findSpill(stage), stage);
  give(findFewPartitions(stage, threads), stage);
  give(findRecomputation(stage), stage);
}

std::optional<Advice> Advisor::findRecomputation(const StageRecord& stage) {
  if (!isWhole(stage) || stage.attempt > 0) return std::nullopt;
  std::optional<Advice> advice;
  std::set<Id> needed{stage.plan->rdds.back().id};
  // Children come before their parents, so the first that is found is the one to cache.
  for (const RddPlan& rdd : std::views::reverse(stage.plan->rdds)) {
    if (!needed.contains(rdd.id)) continue;
    const auto [first, isNew] = firstStageOf_.try_emplace(rdd.id, stage.plan->id);
    if (!isNew && rdd.level.isStored()) continue;
    needed.insert(rdd.parents.begin(), rdd.parents.end());
    // Caching a source would save little, and might take as much memory as the input.
    if (isNew || advice || isSource(rdd, *stage.plan) || stage.counters.runTime < kLeastGain) continue;
    advice = {
        "recomputed", rdd.callSite, "An RDD is computed more than once",
        fmt::format("Stage {} computed RDD {} ({}), as stage {} had done before. Its tasks ran for {}.",
                    stage.plan->id, rdd.id, rdd.callSite, first->second,
                    durationText(stage.counters.runTime)),
        "Call cache() on it before its first use, or persist(StorageLevel::MEMORY_AND_DISK) if it is large."};
  }
  while (firstStageOf_.size() > kMostRememberedRdds) firstStageOf_.erase(firstStageOf_.begin());
  return advice;
}

void Advisor::give(std::optional<Advice> advice, const StageRecord& stage) {
  if (!advice) return;
  advice->stage = {stage.plan->id, stage.attempt};
  advice->job = stage.job;
  const auto same = std::ranges::find_if(
      advice_, [&](const Advice& old) { return old.kind == advice->kind && old.subject == advice->subject; });
  if (same != advice_.end()) {
    advice->count += same->count;
    advice_.erase(same);
  }
  advice_.push_back(std::move(*advice));
  if (advice_.size() > kMostAdvice) advice_.pop_front();
}

}  // namespace tindra::ui
