#pragma once

#include <string>

#include "tindra/rdd/handle.hpp"
#include "tindra/rdd/kernels/object_format.hpp"
#include "tindra/storage/block.hpp"
#include "tindra/storage/storage_level.hpp"

namespace tindra::detail {

void setName(const Handle& rdd, std::string name);
void persist(const Handle& rdd, const BlockFormat& format, StorageLevel level, const CallSite& site);
void unpersist(const Handle& rdd);
void checkpoint(const Handle& rdd, ObjectFormat format, const CallSite& site);
void localCheckpoint(const Handle& rdd, const BlockFormat& format, const CallSite& site);

/// What can be set on an RDD. Each takes effect for all copies of the handle and all RDDs derived from it,
/// runs nothing, and returns the same RDD.
template <typename T>
class StorageOps : public Operators<StorageOps<T>, T> {
 public:
  /// Names the RDD in dumps and warnings.
  Rdd<T> setName(std::string name) const {
    detail::setName(this->source(), std::move(name));
    return this->self();
  }

  /// Keeps each partition once an action has computed it, until `unpersist` or until no RDD needs this one.
  /// Partitions that memory cannot hold are dropped, or go to disk if `level` allows.
  /// @throws IllegalState if the RDD has another level already.
  Rdd<T> persist(StorageLevel level = StorageLevel::MEMORY_ONLY, Where where = Where::current()) const {
    return persistedAt(level, {"persist", where});
  }

  /// As `persist(StorageLevel::MEMORY_ONLY)`.
  Rdd<T> cache(Where where = Where::current()) const {
    return persistedAt(StorageLevel::MEMORY_ONLY, {"cache", where});
  }

  /// Frees what `persist` has kept.
  Rdd<T> unpersist() const {
    detail::unpersist(this->source());
    return this->self();
  }

  /// The next action that needs this RDD first writes it to the checkpoint directory, and from then on it is
  /// read from there. That cuts the lineage and frees the ancestors. The files stay when the program ends.
  /// @throws IllegalState unless `Context::setCheckpointDir` was called.
  Rdd<T> checkpoint(Where where = Where::current()) const {
    if constexpr (kCheckValue<T>)
      detail::checkpoint(this->source(), ObjectFormat::of<T>(), {"checkpoint", where});
    return this->self();
  }

  /// As `checkpoint`, into memory and `spark.local.dir`. Faster, and gone with the RDD.
  Rdd<T> localCheckpoint(Where where = Where::current()) const {
    if constexpr (kCheckValue<T>)
      detail::localCheckpoint(this->source(), Block::formatOf<T>(), {"localCheckpoint", where});
    return this->self();
  }

 private:
  Rdd<T> persistedAt(StorageLevel level, const CallSite& site) const {
    if constexpr (kCheckValue<T>) detail::persist(this->source(), Block::formatOf<T>(), level, site);
    return this->self();
  }
};

}  // namespace tindra::detail
