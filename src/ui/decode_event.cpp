#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "tindra/base/error.hpp"
#include "ui/event_format.hpp"
#include "ui/text.hpp"

namespace tindra::ui {
namespace {

using Json = nlohmann::json;

/// Larger numbers are damage. These leave room to add and scale what is read.
constexpr std::int64_t kMostNumber = std::int64_t{1} << 53U;
constexpr std::int64_t kMostMillis = std::int64_t{1} << 43U;

/// A value in an event. Reading one that is missing or of another type throws an `IoError` that names it.
class Field {
 public:
  Field(const Json* json, std::string_view name) : json_(json), name_(name) {}

  explicit operator bool() const { return json_ != nullptr && !json_->is_null(); }

  Field operator[](const char* name) const {
    if (!*this) return {nullptr, name};
    const auto found = json_->find(name);
    return {found == json_->end() ? nullptr : &*found, name};
  }

  [[nodiscard]] std::int64_t number(std::int64_t most = kMostNumber) const {
    if (!*this || !json_->is_number_unsigned() ||
        json_->get<std::uint64_t>() > static_cast<std::uint64_t>(most))
      fail();
    return json_->get<std::int64_t>();
  }

  [[nodiscard]] const std::string& text() const {
    if (!*this || !json_->is_string()) fail();
    return json_->get_ref<const std::string&>();
  }

  [[nodiscard]] std::int64_t numberOrZero(std::int64_t most = kMostNumber) const {
    return *this && *json_ != -1 ? number(most) : 0;
  }
  [[nodiscard]] std::string textOrEmpty() const { return *this && json_->is_string() ? text() : ""; }
  [[nodiscard]] bool isTrue() const { return *this && json_->is_boolean() && json_->get<bool>(); }

  /// None if it is missing.
  [[nodiscard]] std::vector<Field> elements() const {
    std::vector<Field> fields;
    if (!*this) return fields;
    if (!json_->is_array()) fail();
    for (const Json& element : *json_) fields.emplace_back(&element, name_);
    return fields;
  }

  [[nodiscard]] std::vector<NamedValue> members() const {
    std::vector<NamedValue> values;
    if (!*this) return values;
    if (!json_->is_object()) fail();
    for (auto member = json_->begin(); member != json_->end(); ++member)
      values.push_back({member.key(), Field{&*member, name_}.textOrEmpty()});
    return values;
  }

  [[nodiscard]] std::vector<Id> ids() const {
    std::vector<Id> numbers;
    for (const Field& element : elements()) numbers.push_back(element.number());
    return numbers;
  }

  [[nodiscard]] Micros time(const char* name, const char* restName) const {
    return (*this)[name].numberOrZero(kMostMillis) * kMillisecond +
           (*this)[restName].numberOrZero(kMillisecond);
  }

 private:
  [[noreturn]] void fail() const {
    throw IoError(fmt::format("its field '{}' is {}", name_, *this ? "not valid" : "missing"));
  }

  const Json* json_;
  std::string_view name_;
};

Level levelOf(Field level) {
  return {level["Use Disk"].isTrue(), level["Use Memory"].isTrue(), level["Deserialized"].isTrue()};
}

RddPlan rddOf(Field rdd) {
  const Json scope = Json::parse(rdd["Scope"].textOrEmpty(), nullptr, false);
  return {rdd["RDD ID"].number(),
          rdd["Name"].text(),
          Field{&scope, "Scope"}["name"].textOrEmpty(),
          rdd["Callsite"].textOrEmpty(),
          rdd["Parent IDs"].ids(),
          levelOf(rdd["Storage Level"]),
          rdd["Number of Partitions"].number()};
}

StagePlanPtr planOf(Field stage) {
  constexpr std::int64_t kMostTasks = std::int64_t{1} << 31U;
  StagePlan plan{stage["Stage ID"].number(),
                 stage["Stage Name"].text(),
                 stage["Number of Tasks"].number(kMostTasks),
                 stage["Parent IDs"].ids(),
                 {}};
  for (const Field& rdd : stage["RDD Info"].elements()) plan.rdds.push_back(rddOf(rdd));
  std::ranges::sort(plan.rdds, {}, &RddPlan::id);
  return std::make_shared<const StagePlan>(std::move(plan));
}

Counters countersOf(Field metrics) {
  const Field shuffleRead = metrics["Shuffle Read Metrics"];
  return {metrics.time("Executor Run Time", "Run Micros"),
          metrics["Executor CPU Time"].numberOrZero(),
          metrics["Input Metrics"]["Bytes Read"].numberOrZero(),
          metrics["Input Metrics"]["Records Read"].numberOrZero(),
          metrics["Output Metrics"]["Bytes Written"].numberOrZero(),
          metrics["Output Metrics"]["Records Written"].numberOrZero(),
          shuffleRead["Local Bytes Read"].numberOrZero() + shuffleRead["Remote Bytes Read"].numberOrZero(),
          metrics["Shuffle Write Metrics"]["Shuffle Bytes Written"].numberOrZero(),
          metrics["Disk Bytes Spilled"].numberOrZero()};
}

LogStart logStartOf(Field event) {
  if (const std::int64_t format = event["Tindra Log Format"].numberOrZero(); format > kLogFormat)
    throw IoError(fmt::format("it has format {}, and this Tindra reads up to {}", format, kLogFormat));
  return {event["Tindra Version"].textOrEmpty()};
}

EnvironmentUpdate environmentOf(Field event) {
  EnvironmentUpdate environment{{}, event["System Properties"].members()};
  for (const auto& [key, value] : event["Spark Properties"].members())
    environment.settings.push_back({key, value, event["Origins"][key.c_str()].textOrEmpty()});
  return environment;
}

JobStart jobStartOf(Field event) {
  JobStart job{event["Job ID"].number(),
               event.time("Submission Time", "Submission Micros"),
               {},
               event["Properties"]["spark.job.description"].textOrEmpty(),
               event["Properties"]["spark.jobGroup.id"].textOrEmpty()};
  for (const Field& stage : event["Stage Infos"].elements()) job.stages.push_back(planOf(stage));
  std::ranges::sort(job.stages, {}, &StagePlan::id);
  return job;
}

StageUpdate stageOf(Field stage, bool hasEnded) {
  StageUpdate update{planOf(stage), stage["Stage Attempt ID"].numberOrZero()};
  update.numTasks = update.plan->numTasks;
  update.start = stage.time("Submission Time", "Submission Micros");
  if (!hasEnded) return update;
  update.end = stage.time("Completion Time", "Completion Micros");
  update.status = stage["Cancelled"].isTrue() ? Status::cancelled
                  : stage["Failure Reason"]   ? Status::failed
                                              : Status::succeeded;
  if (update.status == Status::failed) update.error = stage["Failure Reason"].textOrEmpty();
  for (const Field& accumulator : stage["Accumulables"].elements()) {
    if (!accumulator["Internal"].isTrue())
      update.accumulators.push_back({accumulator["Name"].textOrEmpty(), accumulator["Value"].textOrEmpty()});
  }
  return update;
}

TaskUpdate taskOf(Field event, bool hasEnded) {
  const Field info = event["Task Info"];
  TaskUpdate update{{event["Stage ID"].number(), event["Stage Attempt ID"].numberOrZero()},
                    event["Task Type"].textOrEmpty() == "ShuffleMapTask",
                    {info["Task ID"].number(), info["Index"].number(), info["Attempt"].numberOrZero(),
                     info["Partition ID"].numberOrZero(), info["Thread"].numberOrZero(),
                     info.time("Launch Time", "Launch Micros")}};
  if (!hasEnded) return update;
  TaskRun& task = update.task;
  const std::string& reason = event["Task End Reason"]["Reason"].text();
  task.status = reason == "Success"      ? Status::succeeded
                : reason == "TaskKilled" ? Status::cancelled
                                         : Status::failed;
  task.error = event["Task End Reason"]["Description"].textOrEmpty();
  task.end = info.time("Finish Time", "Finish Micros");
  task.counters = countersOf(event["Task Metrics"]);
  return update;
}

JobEnd jobEndOf(Field event) {
  const Field result = event["Job Result"];
  JobEnd job{event["Job ID"].number(), event.time("Completion Time", "Completion Micros")};
  if (result["Result"].text() != "JobSucceeded")
    job.status = result["Cancelled"].isTrue() ? Status::cancelled : Status::failed;
  if (job.status == Status::failed) job.error = result["Exception"]["Message"].textOrEmpty();
  return job;
}

std::optional<Event> blockOf(Field block) {
  const auto parts = splitAt(block["Block ID"].text(), '_');
  if (parts.size() != 3 || parts[0] != "rdd") return std::nullopt;
  const auto rdd = wholeNumber(parts[1]);
  const auto partition = wholeNumber(parts[2]);
  if (!rdd || !partition) throw IoError("its field 'Block ID' is not valid");
  constexpr std::int64_t kMostBytes = std::int64_t{1} << 42U;
  return BlockUpdate{*rdd, *partition, levelOf(block["Storage Level"]).isStored(),
                     block["Memory Size"].number(kMostBytes), block["Disk Size"].number(kMostBytes)};
}

}  // namespace

std::optional<Event> decode(std::string_view line) {
  const Json json = Json::parse(line, nullptr, false);
  if (!json.is_object()) throw IoError("it is not a JSON object");
  const Field event{&json, ""};
  std::string_view name = event["Event"].text();
  const auto time = [&] { return event.time("Timestamp", "Micros"); };
  if (name == "tindra.MemorySample")
    return MemorySample{time(), event["Working"].number(), event["Shuffle"].number(),
                        event["Storage"].number()};

  constexpr std::string_view kPrefix = "SparkListener";
  if (!name.starts_with(kPrefix)) return std::nullopt;
  name.remove_prefix(kPrefix.size());
  if (name == "TaskStart" || name == "TaskEnd") return taskOf(event, name == "TaskEnd");
  if (name == "StageSubmitted" || name == "StageCompleted")
    return stageOf(event["Stage Info"], name == "StageCompleted");
  if (name == "JobStart") return jobStartOf(event);
  if (name == "JobEnd") return jobEndOf(event);
  if (name == "BlockUpdated") return blockOf(event["Block Updated Info"]);
  if (name == "LogStart") return logStartOf(event);
  if (name == "ApplicationStart")
    return ApplicationStart{event["App ID"].text(), event["App Name"].text(), event["User"].text(), time()};
  if (name == "ApplicationEnd") return ApplicationEnd{time()};
  if (name == "ExecutorAdded") return ExecutorAdded{event["Executor Info"]["Total Cores"].number(), time()};
  if (name == "BlockManagerAdded") return BlockManagerAdded{event["Maximum Memory"].number(), time()};
  if (name == "EnvironmentUpdate") return environmentOf(event);
  return std::nullopt;
}

}  // namespace tindra::ui
