#pragma once

#include "tindra/rdd/aggregate_ops.hpp"
#include "tindra/rdd/async_actions.hpp"
#include "tindra/rdd/element_ops.hpp"
#include "tindra/rdd/fetch_actions.hpp"
#include "tindra/rdd/join_ops.hpp"
#include "tindra/rdd/numeric_actions.hpp"
#include "tindra/rdd/partition_ops.hpp"
#include "tindra/rdd/rdd_base.hpp"
#include "tindra/rdd/reduce_actions.hpp"
#include "tindra/rdd/sample_ops.hpp"
#include "tindra/rdd/save_actions.hpp"
#include "tindra/rdd/set_ops.hpp"
#include "tindra/rdd/sort_ops.hpp"
#include "tindra/rdd/storage_ops.hpp"

namespace tindra {

/// An immutable collection of `T` in partitions, described by how to compute it. A cheap handle: copy, store
/// and reassign it freely, and use it from any thread.
///
/// Transformations return a new RDD and run nothing. Actions run a job and throw `JobFailed` if a task
/// throws. A function is copied when it is passed and again for each task, so what it captures by value is
/// private to that task. What it captures by reference must outlive the job and be safe to use from many
/// threads. A `std::string_view` element is valid during the call that receives it.
///
/// The operators are in the headers included above, one family in each.
template <typename T>
class Rdd : public RddBase,
            public detail::ElementOps<T>,
            public detail::PartitionOps<T>,
            public detail::AggregateOps<T>,
            public detail::JoinOps<T>,
            public detail::SetOps<T>,
            public detail::SortOps<T>,
            public detail::SampleOps<T>,
            public detail::StorageOps<T>,
            public detail::FetchActions<T>,
            public detail::ReduceActions<T>,
            public detail::NumericActions<T>,
            public detail::SaveActions<T>,
            public detail::AsyncActions<T> {
 public:
  using value_type = T;
  using detail::ElementOps<T>::collect;
  using detail::FetchActions<T>::collect;

  /// For the engine. RDDs come from a `Context` and from other RDDs.
  explicit Rdd(detail::Handle handle) : RddBase(std::move(handle)) {}
};

}  // namespace tindra
