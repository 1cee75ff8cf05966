#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tindra/base/conf.hpp"
#include "tindra/events/listener.hpp"
#include "tindra/events/metrics.hpp"
#include "tindra/io/file_system.hpp"
#include "tindra/io/options.hpp"
#include "tindra/rdd/accumulator.hpp"
#include "tindra/rdd/broadcast.hpp"
#include "tindra/rdd/kernels/collection.hpp"
#include "tindra/rdd/paths.hpp"
#include "tindra/rdd/rdd.hpp"

namespace tindra {

namespace detail {

Handle readObjects(const std::shared_ptr<Engine>& engine, const Paths& paths, const ObjectFormat& format,
                   const CallSite& site, const char* kind = "ObjectFileRDD");

}  // namespace detail

/// The entry point: it owns the threads and the memory budget, and makes the first RDDs. Thread-safe.
///
///     tindra::Context sc;
///     std::size_t errors = sc.textFile("logs/*.gz").filter([](auto line) { return line.starts_with("E");
///     }).count();
///
/// A process may have several. Destroying one stops it; its RDDs may outlive it, but their actions throw.
class Context {
 public:
  /// @throws InvalidArgument if a setting has a bad value. docs/configuration.md lists them.
  explicit Context(Conf conf = {});
  Context(Context&& other) noexcept;
  Context& operator=(Context&& other) noexcept;
  ~Context();

  // Sources in memory. `numSlices` is the number of partitions, by default `defaultParallelism()`.

  /// An RDD of the elements of any range. A container that is moved in is taken over without a copy.
  /// Views among the elements become their owning types.
  template <std::ranges::input_range Range>
  [[nodiscard]] auto parallelize(Range&& range, PartitionCount numSlices = {},
                                 Where where = Where::current()) const {
    using Plain = std::remove_cvref_t<Range>;
    using T = detail::Parallelized<detail::ItemOf<Plain>>;
    if constexpr (detail::SelfContained<Plain> && !std::is_array_v<Plain> &&
                  !detail::kIsA<Plain, std::initializer_list>) {
      return parallelize(std::make_shared<const Plain>(std::forward<Range>(range)), numSlices, where);
    } else {
      std::vector<T> copies;
      if constexpr (std::ranges::sized_range<Range>)
        copies.reserve(static_cast<std::size_t>(std::ranges::size(range)));
      for (auto&& item : range) copies.push_back(detail::convertTo<T>(item));
      return parallelize(std::make_shared<const std::vector<T>>(std::move(copies)), numSlices, where);
    }
  }

  template <typename T>
  [[nodiscard]] auto parallelize(std::initializer_list<T> elements, PartitionCount numSlices = {},
                                 Where where = Where::current()) const {
    return parallelize(std::span{elements.begin(), elements.size()}, numSlices, where);
  }

  /// Shares a container without a copy. It must not change while the RDD is in use.
  template <typename Container>
  [[nodiscard]] auto parallelize(std::shared_ptr<Container> container, PartitionCount numSlices = {},
                                 Where where = Where::current()) const {
    using Plain = std::remove_const_t<Container>;
    const CallSite site{"parallelize", where};
    if (!container) site.reject("the container is null");
    const std::size_t slices = numSlices.checkedOr(defaultParallelism(), site);
    return Rdd<detail::ItemOf<Plain>>{
        {engine_,
         {"ParallelCollectionRDD", site, slices, {}, detail::slicing<Plain>(std::move(container), slices)}}};
  }

  /// Spark's other name for `parallelize`.
  template <typename Range>
  [[nodiscard]] auto makeRDD(Range&& range, PartitionCount numSlices = {},
                             Where where = Where::current()) const {
    return parallelize(std::forward<Range>(range), numSlices, where);
  }

  /// The numbers from `start` up to, or with a negative step down to, but not including `end`.
  [[nodiscard]] Rdd<std::int64_t> range(std::int64_t start, std::int64_t end, std::int64_t step = 1,
                                        PartitionCount numSlices = {}, Where where = Where::current()) const;

  /// An RDD with no partitions.
  template <typename T>
  [[nodiscard]] Rdd<T> emptyRDD(Where where = Where::current()) const {
    return Rdd<T>{{engine_, {"EmptyRDD", {"emptyRDD", where}, 0, {}, nullptr}}};
  }

  /// The partitions of all `rdds`, one after another.
  template <typename T>
  [[nodiscard]] Rdd<T> unionWith(const std::vector<Rdd<T>>& rdds, Where where = Where::current()) const {
    std::vector<detail::Handle> inputs;
    inputs.reserve(rdds.size());
    for (const Rdd<T>& rdd : rdds) inputs.push_back(rdd.handle());
    return Rdd<T>{detail::unite(engine_, inputs, {"union", where})};
  }
  template <typename T>
  [[nodiscard]] Rdd<T> unionWith(std::initializer_list<Rdd<T>> rdds, Where where = Where::current()) const {
    return unionWith(std::vector<Rdd<T>>{rdds}, where);
  }

  /// A source of your own. A copy of `produce(partition, Emitter<T>&)` runs in each task, and must emit the
  /// same elements each time.
  ///
  ///     auto rows = sc.source<Row>(16, [](std::size_t shard, auto& emit) {
  ///       for (auto cursor = openShard(shard); cursor.next() && emit(cursor.row());) {}
  ///     });
  template <typename T, typename F>
  [[nodiscard]] auto source(PartitionCount numPartitions, F produce, Where where = Where::current()) const {
    if constexpr (detail::checkPartitionFunction<F, std::size_t, Emitter<T>&>()) {
      const CallSite site{"source", where};
      auto compute = [produce = std::move(produce)](const detail::Computation& computation,
                                                    detail::Sink sink) {
        return detail::pushEmitted<T>(computation.task, sink, [&, copy = produce](Emitter<T>& emit) mutable {
          std::invoke(copy, std::size_t{computation.partition}, emit);
        });
      };
      return Rdd<T>{{engine_, {"SourceRDD", site, numPartitions.checked(site), {}, std::move(compute)}}};
    }
  }

  // Sources in files. They list and check the files at once, and throw `IoError` for a path that gives none
  // to read. Names that end in `.gz` or `.zst` are decompressed, except by the two binary readers.

  /// The lines of text files, without their endings. Each is valid during the call that receives it.
  [[nodiscard]] Rdd<std::string_view> textFile(const Paths& paths, const TextOptions& options = {},
                                               Where where = Where::current()) const;
  [[nodiscard]] Rdd<std::string_view> textFile(const Paths& paths, std::integral auto minPartitions,
                                               Where where = Where::current()) const {
    return textFile(paths, {.minPartitions = static_cast<std::int64_t>(minPartitions)}, where);
  }

  /// The path and the whole text of each file.
  [[nodiscard]] Rdd<std::pair<std::string, std::string>> wholeTextFiles(const Paths& paths,
                                                                        const TextOptions& options = {},
                                                                        Where where = Where::current()) const;
  [[nodiscard]] Rdd<std::pair<std::string, std::string>> wholeTextFiles(
      const Paths& paths, std::integral auto minPartitions, Where where = Where::current()) const {
    return wholeTextFiles(paths, {.minPartitions = static_cast<std::int64_t>(minPartitions)}, where);
  }

  /// The path and the bytes of each file.
  [[nodiscard]] Rdd<std::pair<std::string, std::string>> binaryFiles(
      const Paths& paths, std::optional<std::int64_t> minPartitions = {},
      Where where = Where::current()) const;

  /// Files cut into records of `recordLength` bytes.
  [[nodiscard]] Rdd<std::string_view> binaryRecords(const Paths& paths, std::int64_t recordLength,
                                                    Where where = Where::current()) const;

  /// What `saveAsObjectFile` or `checkpoint` wrote, with one partition for each file. `T` must have the same
  /// fields, in type and order, as the elements that were written.
  template <typename T>
  [[nodiscard]] auto objectFile(const Paths& paths, Where where = Where::current()) const {
    if constexpr (detail::kCheckValue<T>)
      return Rdd<T>{
          detail::readObjects(engine_, paths, detail::ObjectFormat::of<T>(), {"objectFile", where})};
  }

  /// Serves paths that start with `scheme://` from `fileSystem`.
  void addFileSystem(std::string_view scheme, std::shared_ptr<FileSystem> fileSystem) const;

  /// Where `checkpoint` writes: in a new directory below `directory`.
  void setCheckpointDir(const std::string& directory) const;

  // Shared values.

  template <typename T>
  [[nodiscard]] Broadcast<T> broadcast(T value, Where where = Where::current()) const {
    return Broadcast<T>{std::make_shared<detail::BroadcastValue>(
        engine_, std::make_shared<const T>(std::move(value)), where)};
  }

  [[nodiscard]] LongAccumulator longAccumulator(std::string name = {}) const {
    return LongAccumulator{std::move(name)};
  }
  [[nodiscard]] DoubleAccumulator doubleAccumulator(std::string name = {}) const {
    return DoubleAccumulator{std::move(name)};
  }

  template <typename T>
  [[nodiscard]] CollectionAccumulator<T> collectionAccumulator(std::string name = {}) const {
    return CollectionAccumulator<T>{std::move(name)};
  }

  /// An accumulator of your own type. `merge` is as for `reduce`, and is called from many threads at once.
  ///
  ///     auto longest = sc.accumulator(0, [](int a, int b) { return std::max(a, b); });
  template <typename T, typename Merge>
  [[nodiscard]] auto accumulator(T zero, Merge merge, std::string name = {}) const {
    if constexpr (detail::checkMerger<const Merge, T, T>()) {
      return Accumulator<T>{
          std::move(zero),
          [merge = std::move(merge)](T& total, const T& part) { detail::mergeInto(merge, total, part); },
          std::move(name)};
    }
  }

  // Jobs.

  /// What `function` returns for the `Elements` of each of `partitions`.
  /// @throws InvalidArgument if `rdd` has no such partition.
  template <typename T, typename F>
  auto runJob(const Rdd<T>& rdd, F function, std::vector<std::size_t> partitions,
              Where where = Where::current()) const {
    if constexpr (detail::checkElements<T>() && detail::checkPartitionFunction<F, Elements<T>&>()) {
      using Result = detail::ResultOf<F, Elements<T>&>;
      static_assert(detail::checkOwning<Result>());
      std::vector<std::optional<Result>> parts(partitions.size());
      rdd.handle().runJob({"runJob", where}, std::move(partitions),
                          [&](std::size_t index, const detail::Computation& computation) {
                            detail::withElements<T>(computation,
                                                    [&, copy = function](Elements<T>& elements) mutable {
                                                      parts[index].emplace(std::invoke(copy, elements));
                                                      return true;
                                                    });
                          });
      std::vector<Result> results;
      results.reserve(parts.size());
      for (auto& part : parts) results.push_back(std::move(*part));
      return results;
    }
  }

  /// The same for all partitions.
  template <typename T, typename F>
  auto runJob(const Rdd<T>& rdd, F function, Where where = Where::current()) const {
    std::vector<std::size_t> all(rdd.getNumPartitions());
    for (std::size_t partition = 0; partition < all.size(); ++partition) all[partition] = partition;
    return runJob(rdd, std::move(function), std::move(all), where);
  }

  /// Sets, or without a value removes, a property of the jobs that the calling thread starts from now on.
  /// Tasks and listeners see it.
  void setLocalProperty(const std::string& key, std::optional<std::string> value) const;
  [[nodiscard]] std::optional<std::string> getLocalProperty(std::string_view key) const;

  /// Puts the jobs that the calling thread starts from now on into a group, for `cancelJobGroup`.
  void setJobGroup(std::string groupId, std::string description = {}) const;
  void clearJobGroup() const;
  void setJobDescription(std::string description) const;

  // These return at once. The actions of the jobs that are running throw `JobCancelled`.
  void cancelJob(std::size_t jobId) const;
  void cancelJobGroup(std::string_view groupId) const;
  void cancelAllJobs() const;

  /// Cancels all jobs, waits for their tasks, and frees the threads, caches and shuffles. It may be called
  /// again.
  void stop() const;
  [[nodiscard]] bool isStopped() const;

  // Observing.

  /// Counts of the jobs, stages, tasks and bytes so far.
  [[nodiscard]] Metrics metrics() const;
  void addListener(std::shared_ptr<Listener> listener) const;

  /// The address of the web UI, such as `http://127.0.0.1:4040`, if it is on. See docs/web-ui.md.
  [[nodiscard]] std::optional<std::string> uiWebUrl() const;

  /// Sets the level of the log's components, except those that have one of their own: `ALL`, `TRACE`,
  /// `DEBUG`, `INFO`, `WARN`, `ERROR`, `FATAL` or `OFF`, in any case.
  /// @throws InvalidArgument if a name is unknown.
  void setLogLevel(std::string_view level) const;
  /// For example `setLogLevel("scheduler", "INFO")`. docs/configuration.md lists the components.
  void setLogLevel(std::string_view component, std::string_view level) const;

  /// The RDDs that have a storage level, by id.
  [[nodiscard]] std::map<std::size_t, StorageInfo> getPersistentRDDs() const;

  /// The settings from all layers, with the defaults that do not depend on the machine.
  [[nodiscard]] const Conf& getConf() const;
  [[nodiscard]] const std::string& master() const;
  [[nodiscard]] const std::string& appName() const;

  /// `spark.default.parallelism`, or else the number of threads.
  [[nodiscard]] std::size_t defaultParallelism() const;

  /// How many partitions the file sources aim for by default.
  [[nodiscard]] std::size_t defaultMinPartitions() const {
    return std::min<std::size_t>(defaultParallelism(), 2);
  }

  /// For the engine.
  [[nodiscard]] const std::shared_ptr<detail::Engine>& engine() const { return engine_; }

 private:
  friend class RddBase;
  explicit Context(std::shared_ptr<detail::Engine> engine) : engine_(std::move(engine)), isOwner_(false) {}

  std::shared_ptr<detail::Engine> engine_;
  bool isOwner_ = true;
};

/// The file and line that `text` came from, if it is part of a line that `textFile` is handing to the calling
/// task. For error messages: it reads the file up to that line.
[[nodiscard]] std::optional<TextPosition> positionOf(std::string_view text);

}  // namespace tindra
