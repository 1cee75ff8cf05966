#include "ui/site.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <limits>

#include "base/text.hpp"
#include "ui/text.hpp"
#include "ui/views.hpp"

namespace tindra::ui {
namespace {

struct Page {
  std::string_view name;
  const char* contentType;
  std::string_view content;
};

constexpr Page kPages[] = {
#include "pages.inc"
};

using Path = std::span<const std::string_view>;
constexpr std::int64_t kAll = std::numeric_limits<std::int64_t>::max();

[[noreturn]] void unknown(std::string_view kind, std::string_view name) {
  throw HttpError(404, fmt::format("unknown {}: {}", kind, name));
}

/// Whether `status` is among those that the request asks for. Asking for none means all.
bool isWanted(const Request& request, const char* status) {
  const auto [first, end] = request.query.equal_range("status");
  return first == end || std::any_of(first, end, [&](const auto& entry) {
           return ::strcasecmp(entry.second.c_str(), status) == 0;
         });
}

std::size_t numberIn(const Request& request, const std::string& name, std::int64_t fallback) {
  const auto number = request.query.contains(name) ? wholeNumber(request.parameter(name)) : fallback;
  if (!number) throw HttpError(400, name + " must be a whole number");
  return static_cast<std::size_t>(*number);
}

std::vector<double> quantilesIn(const Request& request) {
  const std::string list = request.parameter("quantiles", "0.05,0.25,0.5,0.75,0.95");
  std::vector<double> quantiles;
  for (const std::string_view text : splitAt(list, ',')) {
    const double quantile = detail::parseNumber<double>(text).value_or(-1);
    if (!(quantile >= 0 && quantile <= 1)) throw HttpError(400, "quantiles must be numbers from 0 to 1");
    quantiles.push_back(quantile);
  }
  return quantiles;
}

/// Answers one request about one application. Each function returns false if there is no such route.
class Routes {
 public:
  Routes(const StatusStore& store, const Request& request, std::string& body)
      : store_(store), request_(request), json_(body), now_(nowOf(store.summary)) {}

  bool answer(Path path) {
    if (path.empty()) {
      writeApplication(json_, store_.summary);
      return true;
    }
    if (path[0] == "jobs") return path.size() == 1 ? jobs() : job(path.subspan(1));
    if (path[0] == "stages") return path.size() == 1 ? stages() : stage(path.subspan(1));
    if (path[0] == "storage") return path.size() > 1 && path[1] == "rdd" && storage(path.subspan(2));
    using View = void (*)(JsonWriter&, const StatusStore&);
    constexpr std::pair<std::string_view, View> kViews[] = {
        {"executors", writeExecutors}, {"allexecutors", writeExecutors}, {"environment", writeEnvironment},
        {"overview", writeOverview},   {"memory", writeMemory},          {"accumulators", writeAccumulators},
        {"errors", writeErrors}};
    for (const auto& [name, write] : kViews) {
      if (path.size() != 1 || path[0] != name) continue;
      write(json_, store_);
      return true;
    }
    return false;
  }

 private:
  /// Writes those of `records` that `status`, `offset` and `length` select, newest first.
  bool list(const auto& records, const char* (*statusText)(Status), const auto& write) {
    const std::size_t offset = numberIn(request_, "offset", 0);
    const std::size_t end = offset + numberIn(request_, "length", kAll);
    json_.beginArray();
    std::size_t place = 0;
    for (auto entry = records.rbegin(); entry != records.rend() && place < end; ++entry) {
      if (isWanted(request_, statusText(entry->second.status)) && place++ >= offset) write(entry->second);
    }
    json_.endArray();
    return true;
  }

  [[nodiscard]] StageDetail detail(std::string_view tasksByDefault) const {
    return {request_.parameter("details", tasksByDefault) == "true", request_.parameter("rdds") == "true"};
  }

  void addAttempts(Id stageId, std::vector<const StageRecord*>& attempts) const {
    for (auto entry = store_.stages.lower_bound({stageId, 0});
         entry != store_.stages.end() && entry->first.id == stageId; ++entry)
      attempts.push_back(&entry->second);
  }

  bool writeStages(std::span<const StageRecord* const> records, StageDetail wanted) {
    json_.beginArray();
    for (const StageRecord* record : records) writeStage(json_, *record, now_, wanted);
    json_.endArray();
    return true;
  }

  bool jobs() {
    return list(store_.jobs, jobStatusText, [&](const JobRecord& record) { writeJob(json_, record, now_); });
  }

  bool job(Path path) {
    const auto found = store_.jobs.find(wholeNumber(path[0]).value_or(-1));
    if (found == store_.jobs.end()) unknown("job", path[0]);
    if (path.size() == 1) {
      writeJob(json_, found->second, now_);
      return true;
    }
    std::vector<const StageRecord*> records;
    for (const Id id : found->second.stageIds) addAttempts(id, records);
    if (path.size() == 2 && path[1] == "stages") return writeStages(records, detail("false"));
    if (path.size() != 2 || path[1] != "timeline") return false;
    writeTimeline(json_, records, now_);
    return true;
  }

  bool stages() {
    return list(store_.stages, stageStatusText, [&, wanted = detail("false")](const StageRecord& record) {
      writeStage(json_, record, now_, wanted);
    });
  }

  bool stage(Path path) {
    std::vector<const StageRecord*> attempts;
    addAttempts(wholeNumber(path[0]).value_or(-1), attempts);
    if (attempts.empty()) unknown("stage", path[0]);
    if (path.size() == 1) return writeStages(attempts, detail("true"));
    const auto found = std::ranges::find(attempts, wholeNumber(path[1]).value_or(-1), &StageRecord::attempt);
    if (found == attempts.end()) unknown("attempt", path[1]);

    const StageRecord& record = **found;
    const std::string_view view = path.size() == 3 ? path[2] : "";
    if (path.size() == 2) {
      writeStage(json_, record, now_, detail("true"));
    } else if (view == "taskList") {
      writeTaskList(json_, record, now_,
                    {numberIn(request_, "offset", 0), numberIn(request_, "length", 20),
                     request_.parameter("sortBy", "id"),
                     [this](Status status) { return isWanted(request_, taskStatusText(status)); }});
    } else if (view == "taskSummary") {
      writeTaskSummary(json_, record, quantilesIn(request_));
    } else if (view == "timeline") {
      writeTimeline(json_, {&*found, 1}, now_);
    } else {
      return false;
    }
    return true;
  }

  bool storage(Path path) {
    if (path.size() > 1) return false;
    if (path.size() == 1) {
      const auto found = store_.cachedRdds.find(wholeNumber(path[0]).value_or(-1));
      if (found == store_.cachedRdds.end()) unknown("rdd", path[0]);
      writeCachedRdd(json_, found->second, numberIn(request_, "length", kAll));
      return true;
    }
    const bool withReleased = request_.parameter("released") == "true";
    json_.beginArray();
    for (const auto& [id, rdd] : store_.cachedRdds) {
      if (withReleased || !rdd.blocks.empty()) writeCachedRdd(json_, rdd, 0);
    }
    json_.endArray();
    return true;
  }

  const StatusStore& store_;
  const Request& request_;
  JsonWriter json_;
  Micros now_;
};

Response respondAbout(Application& application, Path path, const Request& request) {
  Response response;
  const std::lock_guard lock{application.mutex};
  if (!Routes{application.store, request, response.body}.answer(path)) unknown("route", request.path);
  return response;
}

Response respondFromApi(Catalog& catalog, Path path, const Request& request) {
  Response response;
  JsonWriter json{response.body};
  if (path.size() == 1 && path[0] == "version") {
    json.beginObject().field("spark", kSparkVersion).field("tindra", TINDRA_VERSION).endObject();
    return response;
  }
  if (path.empty() || path[0] != "applications") unknown("route", request.path);
  if (path.size() == 1) {
    json.beginArray();
    for (const Summary& summary : catalog.list()) {
      if (isWanted(request, summary.end ? "completed" : "running")) writeApplication(json, summary);
    }
    json.endArray();
    return response;
  }
  const auto application = catalog.find(path[1]);
  if (!application) unknown("application", path[1]);
  return respondAbout(*application, path.subspan(2), request);
}

}  // namespace

Response respond(Catalog& catalog, const Request& request) {
  const std::vector<std::string_view> path = splitAt(request.path, '/');
  if (path.size() >= 2 && path[0] == "api" && path[1] == "v1")
    return respondFromApi(catalog, Path{path}.subspan(2), request);
  for (const Page& page : kPages) {
    if (path.size() <= 1 && page.name == (path.empty() ? "index.html" : path[0]))
      return {std::string{page.content}, page.contentType};
  }
  unknown("page", request.path);
}

}  // namespace tindra::ui
