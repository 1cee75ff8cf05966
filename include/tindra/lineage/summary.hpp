#pragma once

#include "tindra/lineage/dependency.hpp"

namespace tindra::detail {

/// A small result that a stage of its own computes from all partitions of an RDD, once, before the tasks
/// that need it: a sort's bounds, or the sizes of the partitions. That stage adds nothing to accumulators.
class Summary {
 public:
  using Erased = std::shared_ptr<const void>;

  /// `summarize` makes a `Part` of one of the first `partitions` partitions of its parent. `combine` makes
  /// the result from a vector of all of them.
  template <typename Summarize, typename Combine>
  static Summary of(const NodePtr& parent, std::size_t partitions, const Summarize& summarize,
                    const Combine& combine) {
    using Part = std::invoke_result_t<const Summarize&, const Computation&>;
    return Summary{parent, partitions,
                   [summarize](const Computation& computation) -> Erased {
                     return std::make_shared<const Part>(summarize(computation));
                   },
                   [combine](std::span<const Erased> erased) -> Erased {
                     std::vector<const Part*> parts;
                     parts.reserve(erased.size());
                     for (const Erased& part : erased) parts.push_back(static_cast<const Part*>(part.get()));
                     return std::make_shared<const decltype(combine(parts))>(combine(parts));
                   }};
  }

  /// What a node or a shuffle that reads the result must list: nothing once the result is known.
  [[nodiscard]] std::vector<Dependency> dependencies() const;

  /// The dependencies of a node that reads the result and the same partition of `parent`.
  [[nodiscard]] std::vector<Dependency> besides(NodePtr parent) const;

  /// @throws IllegalState if the stage has not run.
  template <typename Result>
  [[nodiscard]] const Result& get() const {
    return *static_cast<const Result*>(result());
  }

 private:
  struct State;
  class Stage;

  Summary(NodePtr parent, std::size_t partitions, std::function<Erased(const Computation&)> summarize,
          std::function<Erased(std::span<const Erased>)> combine);
  [[nodiscard]] const void* result() const;

  std::shared_ptr<State> state_;
  /// Lets go of the parent once the result is known, so that a checkpoint can free it.
  struct Pending;
  std::shared_ptr<Pending> pending_;
};

}  // namespace tindra::detail
