#pragma once

#include <deque>
#include <map>
#include <string>

#include "ui/records.hpp"

namespace tindra::ui {

struct Advice {
  std::string kind;     ///< `skew`, `spill`, `fewPartitions` or `recomputed`.
  std::string subject;  ///< The call site. A loop that repeats a mistake there gets one piece of advice.
  std::string title;
  std::string finding;
  std::string remedy;
  StageKey stage = {};  ///< The latest in which it was seen.
  std::optional<Id> job = {};
  std::int64_t count = 1;
};

/// Looks at each stage that succeeds, and says what would make it faster.
class Advisor {
 public:
  void examine(const StageRecord& stage, std::int64_t threads);

  /// The latest last.
  [[nodiscard]] const std::deque<Advice>& advice() const { return advice_; }

 private:
  std::optional<Advice> findRecomputation(const StageRecord& stage);
  void give(std::optional<Advice> advice, const StageRecord& stage);

  std::deque<Advice> advice_;
  std::map<Id, Id> firstStageOf_;  // by RDD, for the latest that were computed whole
};

}  // namespace tindra::ui
