#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "io/input_file.hpp"
#include "tindra/io/options.hpp"

// Each planner keeps the order of the files, and reads none of them. `parallelism` is the context's default
// parallelism, from which Spark derives the defaults. A negative `minPartitions` is an `InvalidArgument`.
namespace tindra::detail {

/// The partitions of `textFile`: one for each of Spark's splits, or beyond 1,000 files for each run of small
/// ones.
/// @throws InvalidArgument if the encoding is unknown.
std::vector<InputPartition> planText(const InputFiles& files, const TextOptions& options,
                                     std::size_t parallelism);

/// The partitions of `wholeTextFiles`. Each split is a whole file, which may be empty.
/// @throws InvalidArgument if the encoding is unknown.
std::vector<InputPartition> planWholeTextFiles(const InputFiles& files, const TextOptions& options,
                                               std::size_t parallelism);

/// The partitions of `binaryFiles`. Each split is a whole file, which may be empty.
std::vector<InputPartition> planBinaryFiles(const InputFiles& files,
                                            std::optional<std::int64_t> minPartitions,
                                            std::size_t parallelism);

/// The partitions of `binaryRecords`. Each split holds a whole number of records.
/// @throws InvalidArgument unless `recordLength` is positive.
/// @throws IoError if a file is compressed or ends inside a record.
std::vector<InputPartition> planBinaryRecords(const InputFiles& files, std::int64_t recordLength);

}  // namespace tindra::detail
