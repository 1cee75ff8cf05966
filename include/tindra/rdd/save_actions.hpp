#pragma once

#include <string>

#include "tindra/io/options.hpp"
#include "tindra/rdd/kernels/object_format.hpp"
#include "tindra/rdd/partition_ops.hpp"

namespace tindra::detail {

void saveText(const Handle& input, const std::string& path, SaveOptions options, PrintLines print,
              const CallSite& site);
void saveObjects(const Handle& input, const std::string& path, SaveOptions options,
                 const ObjectFormat& format, const CallSite& site);

/// Actions that write a directory with one `part-00000` for each partition, and `_SUCCESS`. The directory
/// appears whole or not at all. They throw `IoError`, before computing anything, if it exists and `overwrite`
/// is not set.
template <typename T>
class SaveActions : public Operators<SaveActions<T>, T> {
 public:
  /// Writes one line for each element, as Spark prints it: `(a,1)`, `1.0`, `Some(2)`, `List(1, 2)`. A class
  /// with a `fmt::formatter` prints by that, and any other struct as a tuple.
  ///
  ///     counts.saveAsTextFile("out/counts", {.compression = Compression::gzip});
  void saveAsTextFile(const std::string& path, SaveOptions options = {},
                      Where where = Where::current()) const {
    saveText(this->source(), path, options, printLines<T>, {"saveAsTextFile", where});
  }

  /// Writes the elements in a checksummed binary format, for `Context::objectFile` of this or any later
  /// version.
  void saveAsObjectFile(const std::string& path, SaveOptions options = {},
                        Where where = Where::current()) const {
    if constexpr (kCheckValue<T>)
      saveObjects(this->source(), path, options, ObjectFormat::of<T>(), {"saveAsObjectFile", where});
  }
};

}  // namespace tindra::detail
