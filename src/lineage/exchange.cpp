#include "tindra/lineage/exchange.hpp"

#include "lineage/node.hpp"
#include "shuffle/bucket_walk.hpp"
#include "shuffle/transport.hpp"
#include "task/first_times.hpp"

namespace tindra::detail {
namespace {

RecordStorePtr runScatter(const Scatter& scatter, BucketLayout layout, const Computation& computation) {
  RecordWriter writer{computation.task.memory(), layout};
  scatter(computation, writer);
  // An interrupted function may have cut the partition short.
  computation.task.checkInterrupted();
  return writer.finish();
}

/// The output of a map stage. It lasts as long as any RDD that depends on it.
class Shuffle final : public StageOutput {
 public:
  Shuffle(std::shared_ptr<ShuffleTransport> transport, std::vector<Dependency> inputs, BucketLayout layout,
          Scatter scatter)
      : StageOutput(std::move(inputs)),
        transport_(std::move(transport)),
        layout_(layout),
        scatter_(std::move(scatter)),
        id_(transport_->open(this->inputs().front().parent->numPartitions())) {}
  ~Shuffle() override { transport_->close(id_); }

  [[nodiscard]] std::vector<std::size_t> missingPartitions() const override {
    return transport_->missing(id_);
  }
  void discard() override { transport_->discard(id_); }

  void compute(std::size_t partition, Task& task) override {
    RecordStorePtr output = runScatter(scatter_, layout_, {partition, task, inputs()});
    task.metrics().shuffleBytesWritten += output->bytes();
    transport_->publish(id_, partition, std::move(output));
    task.settleUpdates(computed_.isFirst(partition));
  }

  [[nodiscard]] RecordReader read(std::size_t partition, Task& task) const {
    const std::size_t first = partition * layout_.fanout;
    const std::size_t end = first + layout_.fanout;
    RecordReader input{task.memory(), transport_->fetch(id_, first, end), first, end, layout_.fanout};
    task.metrics().shuffleBytesRead += input.bytes();
    return input;
  }

 private:
  std::shared_ptr<ShuffleTransport> transport_;
  BucketLayout layout_;
  Scatter scatter_;
  ShuffleId id_;
  FirstTimes computed_;
};

}  // namespace

Exchange Exchange::shuffled(std::shared_ptr<ShuffleTransport> transport, NodePtr parent, BucketLayout layout,
                            Scatter scatter, std::vector<Dependency> summaries) {
  std::vector<Dependency> inputs = std::move(summaries);
  inputs.insert(inputs.begin(), {DependencyKind::oneToOne, parent});
  auto shuffle =
      std::make_shared<Shuffle>(std::move(transport), std::move(inputs), layout, std::move(scatter));
  return {{DependencyKind::shuffle, std::move(parent), std::move(shuffle)}, layout, nullptr};
}

Exchange Exchange::inPlace(NodePtr parent, BucketLayout layout, Scatter scatter) {
  return {{DependencyKind::oneToOne, std::move(parent)}, layout, std::move(scatter)};
}

RecordReader Exchange::read(const Computation& computation) const {
  if (dependency_.output)
    return static_cast<const Shuffle&>(*dependency_.output).read(computation.partition, computation.task);
  // All buckets, not just this partition's: no record is lost even if the parent's keys are not where its
  // partitioner says.
  RecordStorePtr output =
      runScatter(scatterInPlace_, layout_, {computation.partition, computation.task, {&dependency_, 1}});
  return {computation.task.memory(), {std::move(output)}, 0, layout_.buckets(), layout_.fanout};
}

bool Exchange::stream(const Computation& computation, FunctionRef<bool(const Bucket&)> use) const {
  RecordReader input = read(computation);
  for (std::size_t bucket = 0; bucket < input.bucketCount(); ++bucket) {
    if (!input.stream(bucket, use)) return false;
  }
  return true;
}

bool Exchange::forEachBucket(std::span<const Exchange> exchanges, const Computation& computation,
                             Divider divider, FunctionRef<bool(std::span<const Bucket>)> use) {
  std::vector<RecordReader> inputs;
  for (const Exchange& exchange : exchanges) inputs.push_back(exchange.read(computation));
  return walkBuckets(computation.task, inputs, divider, use);
}

}  // namespace tindra::detail
