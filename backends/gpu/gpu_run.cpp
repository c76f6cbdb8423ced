#include "backends/gpu/gpu_run.h"

#include <algorithm>
#include <utility>

#include "core/backend/guarded.h"
#include "core/base/error.h"
#include "core/base/host_memory.h"

namespace gpuworth::gpu {
namespace {

/// More partitions shorten the part that nothing overlaps, but each costs a few API calls.
constexpr size_t min_bytes_per_pipeline_stage = 4 * mebibyte;
/// A driver's own copy of less than this is as fast as the ring's.
constexpr size_t min_staged_problem_bytes = 64 * kibibyte;

/// A software device has no DMA engine, so the ring would only add a copy. Tests ask for it all the same.
bool should_use_staging_ring(const GpuDevice& device, const Shape& shape) {
  return count_total_bytes(shape) >= min_staged_problem_bytes &&
         (device.get_info().kind == DeviceKind::gpu || std::getenv("GPUWORTH_STAGING_RING") != nullptr);
}

class PageableBuffer final : public Buffer {
 public:
  explicit PageableBuffer(size_t bytes) : Buffer(Memory::pageable), pages_(bytes) {}
  [[nodiscard]] std::byte* get_host_address() const override { return pages_.bytes().data(); }

 private:
  HostMemory pages_;
};

Memory get_host_memory_kind(Transfer transfer) {
  if (uses_pageable_memory(transfer)) return Memory::pageable;
  return transfer == Transfer::mapped ? Memory::mapped : Memory::pinned;
}

size_t get_pipeline_depth(const Shape& shape, size_t min_depth) {
  return std::clamp<size_t>(count_total_bytes(shape) / min_bytes_per_pipeline_stage, min_depth,
                            shape.operation->get_max_pipeline_depth(shape));
}

size_t find_largest_range(const std::vector<Partition>& partitions) {
  size_t largest = 0;
  for (const Partition& partition : partitions) {
    for (const Range range : partition.byte_ranges.get_all()) largest = std::max(largest, range.size);
  }
  return largest;
}

/// At least `min_count` partitions, and as many more as it takes for each to fit in a binding.
std::vector<Partition> partition_to_fit(const Shape& shape, size_t min_count, size_t max_binding_bytes) {
  const size_t capacity = max_binding_bytes - 2 * partition_alignment;
  for (size_t count = min_count;; count += divide_up(count, 4)) {
    std::vector<Partition> partitions = partition_problem(shape, count);
    if (find_largest_range(partitions) <= capacity) return partitions;
    if (count > min_count + 4 * divide_up(count_total_bytes(shape), capacity)) {
      throw MethodError(Status::unsupported, "needs {} in one binding, and this device allows {}",
                        format_bytes(find_largest_range(partitions)), format_bytes(max_binding_bytes));
    }
  }
}

bool are_bindable(const std::vector<Partition>& partitions, size_t alignment) {
  return std::ranges::all_of(partitions, [&](const Partition& partition) {
    return std::ranges::all_of(partition.byte_ranges.get_all(),
                               [&](Range range) { return widen_to_bindable(range).offset % alignment == 0; });
  });
}

/// About `count` partitions that the device can bind. One that requires more than `partition_alignment` gets the
/// nearest count whose partitions meet its alignment, which may be 1.
std::vector<Partition> partition_for_device(const Shape& shape, size_t count, const GpuDevice& device) {
  for (size_t distance = 0; distance < count; ++distance) {
    for (const size_t candidate : {count + distance, count - distance}) {
      std::vector<Partition> partitions = partition_to_fit(shape, candidate, device.get_max_binding_bytes());
      if (are_bindable(partitions, device.get_binding_alignment())) return partitions;
    }
  }
  throw MethodError(Status::unsupported,
                    "has no partitions that start at multiples of {} bytes, as this device requires",
                    device.get_binding_alignment());
}

struct InputUpload {
  size_t input_index;
  Range range;
};

/// What to upload for a partition. An input that every partition shares goes up once. The others go up from where
/// their bindings start, so that no upload writes to a range that the previous kernel has bound.
std::vector<InputUpload> plan_uploads(const PerArray<Range>& ranges, const PerArray<Range>* previous_ranges) {
  std::vector<InputUpload> uploads;
  for (size_t index = ranges.inputs.size(); index-- > 0;) {
    const Range range = ranges.inputs[index];
    const size_t begin = widen_to_bindable(range).offset;
    size_t end = range.offset + range.size;
    if (previous_ranges != nullptr) {
      const Range previous = previous_ranges->inputs[index];
      if (previous == range) continue;
      if (previous.offset == end) end = widen_to_bindable(previous).offset;  // Descending, as a flip's are.
    }
    if (end > begin) uploads.push_back({index, {begin, end - begin}});
  }
  return uploads;
}

template <class BoundPartitions>
void enqueue_all(const BoundPartitions& partitions) {
  for (const auto& partition : partitions) partition.launch.enqueue();
}

template <class Visit>
void for_each_buffer(const Buffers& buffers, Visit visit) {
  for (const auto& buffer : buffers.inputs) visit(*buffer);
  for (const auto& buffer : buffers.outputs) visit(*buffer);
}

}  // namespace

GpuRun::GpuRun(GpuDevice& device, const Binder& bind, const Shape& shape, RunConfig config)
    : device_(device),
      shape_(shape),
      arrays_(describe_arrays(shape)),
      transfer_(config.transfer),
      is_in_place_(transfer_ == Transfer::mapped && device.shares_host_memory()),
      output_padding_(round_up(guard_bytes, device.get_binding_alignment()) - guard_bytes) {
  partition_to_fit(shape, 1, device.get_max_binding_bytes());  // Throws before anything is allocated.
  if (config.operation_count > 1 &&
      (transfer_ == Transfer::pipelined || (transfer_ == Transfer::mapped && !is_in_place_))) {
    throw MethodError(
        Status::unsupported,
        "no {} transfers with several operations per upload, which need the whole problem in device memory",
        name_of(transfer_));
  }
  const Milliseconds elapsed = time_of([&] { host_buffers_ = allocate_buffers(get_host_memory_kind(transfer_)); });
  if (!uses_pageable_memory(transfer_)) allocation_time_ = elapsed;
  for (size_t index = 0; index < arrays_.inputs.size(); ++index) {
    host_operands_.inputs.emplace_back(host_buffers_.inputs[index]->get_host_address(),
                                       arrays_.inputs[index].get_byte_count());
  }
  for (size_t index = 0; index < arrays_.outputs.size(); ++index)
    host_operands_.outputs.push_back(between_guards(get_guarded_output(index)));

  if (!is_in_place_) device_buffers_ = allocate_buffers(Memory::device);
  kernel_partitions_ =
      bind_partitions(bind, config.min_partition_count, is_in_place_ ? host_buffers_ : device_buffers_);
  if (transfer_ == Transfer::pipelined)
    round_trip_partitions_ = bind_partitions(bind, get_pipeline_depth(shape, 2), device_buffers_);
  if (transfer_ == Transfer::staged && should_use_staging_ring(device, shape)) {
    allocation_time_ =
        time_of([&] { staging_ring_ = std::make_unique<StagingRing>(device, count_total_bytes(shape)); });
    staged_steps_ = make_staged_steps(bind_partitions(bind, get_pipeline_depth(shape, 1), device_buffers_));
  }
  if (transfer_ == Transfer::mapped && !is_in_place_) round_trip_partitions_ = bind_partitions(bind, 1, host_buffers_);
  if (config.operation_count > 1 && !shape.operation->state_links.empty()) bind_steps(bind, config.min_partition_count);
}

void GpuRun::bind_steps(const Binder& bind, size_t min_partition_count) {
  for (size_t index = 0; index < arrays_.outputs.size(); ++index) {
    spare_outputs_.push_back(
        device_.allocate(Memory::device, round_up_to_vectors(output_padding_ + get_guarded_output(index).size())));
  }
  // A binder takes a `Buffers`, which owns its buffers, so they change places while each step is bound.
  Buffers& buffers = is_in_place_ ? host_buffers_ : device_buffers_;
  const auto swap_linked_inputs = [&] {
    for (const StateLink link : shape_.operation->state_links)
      std::swap(buffers.inputs[link.input_index], spare_outputs_[link.output_index]);
  };
  for (const size_t writes_spare : {0, 1}) {
    step_partitions_[0][writes_spare] = bind_partitions(bind, min_partition_count, buffers);
    swap_linked_inputs();
    step_partitions_[1][writes_spare] = bind_partitions(bind, min_partition_count, buffers, true);
    swap_linked_inputs();
    std::swap(buffers.outputs, spare_outputs_);
  }
}

Buffers GpuRun::allocate_buffers(Memory memory) const {
  const auto allocate = [&](size_t bytes) -> std::unique_ptr<Buffer> {
    if (memory == Memory::pageable) return std::make_unique<PageableBuffer>(round_up_to_vectors(bytes));
    return device_.allocate(memory, round_up_to_vectors(bytes));
  };
  Buffers buffers;
  for (const ArrayDescriptor& input : arrays_.inputs) buffers.inputs.push_back(allocate(input.get_byte_count()));
  for (const ArrayDescriptor& output : arrays_.outputs)
    buffers.outputs.push_back(allocate(output_padding_ + with_guards(output.get_byte_count())));
  return buffers;
}

std::vector<GpuRun::BoundPartition> GpuRun::bind_partitions(const Binder& bind, size_t min_count,
                                                            const Buffers& buffers, bool reads_outputs) const {
  std::vector<BoundPartition> bound;
  for (Partition& partition : partition_for_device(shape_, min_count, device_)) {
    for (Range& range : partition.byte_ranges.outputs) range.offset += output_padding_ + guard_bytes;
    for (const StateLink link : shape_.operation->state_links) {
      if (reads_outputs) partition.byte_ranges.inputs[link.input_index].offset += output_padding_ + guard_bytes;
    }
    Launch launch = bind(device_, partition, buffers);
    bound.push_back({partition.byte_ranges, std::move(launch)});
  }
  return bound;
}

std::span<std::byte> GpuRun::get_guarded_output(size_t index) const {
  return {host_buffers_.outputs[index]->get_host_address() + output_padding_,
          with_guards(arrays_.outputs[index].get_byte_count())};
}

void GpuRun::enqueue_upload() {
  if (is_in_place_) return for_each_buffer(host_buffers_, [&](Buffer& buffer) { device_.unmap_buffer(buffer); });
  for (size_t index = 0; index < arrays_.inputs.size(); ++index) {
    device_.copy(QueueKind::compute, *host_buffers_.inputs[index], *device_buffers_.inputs[index],
                 {0, arrays_.inputs[index].get_byte_count()});
  }
}

void GpuRun::enqueue_download() {
  if (is_in_place_) return for_each_buffer(host_buffers_, [&](Buffer& buffer) { device_.map_buffer(buffer); });
  for (size_t index = 0; index < arrays_.outputs.size(); ++index) {
    device_.copy(QueueKind::compute, *device_buffers_.outputs[index], *host_buffers_.outputs[index],
                 {output_padding_ + guard_bytes, arrays_.outputs[index].get_byte_count()});
  }
}

std::vector<StagedStep> GpuRun::make_staged_steps(const std::vector<BoundPartition>& partitions) const {
  std::vector<StagedStep> steps;
  const PerArray<Range>* previous_ranges = nullptr;
  for (const auto& [ranges, launch] : partitions) {
    StagedStep& step = steps.emplace_back(StagedStep{.enqueue_kernel = launch.enqueue});
    for (const auto [index, range] : plan_uploads(ranges, std::exchange(previous_ranges, &ranges)))
      step.uploads.push_back(
          {host_buffers_.inputs[index]->get_host_address(), device_buffers_.inputs[index].get(), range});
    for (size_t index = 0; index < ranges.outputs.size(); ++index) {
      step.downloads.push_back({host_buffers_.outputs[index]->get_host_address(), device_buffers_.outputs[index].get(),
                                ranges.outputs[index]});
    }
  }
  return steps;
}

void GpuRun::run_staged_copies(std::vector<StagedCopy> StagedStep::* copies) {
  StagedStep merged;
  for (const StagedStep& step : staged_steps_) std::ranges::copy(step.*copies, std::back_inserter(merged.*copies));
  staging_ring_->run_steps({&merged, 1});
}

void GpuRun::upload() {
  if (staging_ring_) return run_staged_copies(&StagedStep::uploads);
  enqueue_upload();
  device_.wait_for_queue(QueueKind::compute);
}

std::optional<Milliseconds> GpuRun::compute() {
  return device_.time_on_device([&] { enqueue_all(kernel_partitions_); });
}

void GpuRun::download() {
  if (staging_ring_) return run_staged_copies(&StagedStep::downloads);
  enqueue_download();
  device_.wait_for_queue(QueueKind::compute);
}

void GpuRun::round_trip() {
  if (transfer_ == Transfer::pipelined) return run_pipelined();
  if (staging_ring_) return staging_ring_->run_steps(staged_steps_);
  if (round_trip_partitions_.empty()) {
    enqueue_upload();
    enqueue_all(kernel_partitions_);
    enqueue_download();
  } else {
    enqueue_all(round_trip_partitions_);
  }
  device_.wait_for_queue(QueueKind::compute);
}

void GpuRun::enqueue_steps(size_t count) {
  for (size_t step = 0; step < count; ++step) {
    if (step > 0) device_.order_kernels();
    const size_t writes_spare = (count - 1 - step) % 2;
    enqueue_all(spare_outputs_.empty() ? kernel_partitions_
                                       : step_partitions_[std::min<size_t>(step, 1)][writes_spare]);
  }
}

std::optional<Milliseconds> GpuRun::compute_repeatedly(size_t count) {
  return device_.time_on_device([&] { enqueue_steps(count); });
}

void GpuRun::round_trip_repeatedly(size_t count) {
  if (staging_ring_) {
    upload();
    enqueue_steps(count);
    device_.wait_for_queue(QueueKind::compute);
    return download();
  }
  enqueue_upload();
  enqueue_steps(count);
  enqueue_download();
  device_.wait_for_queue(QueueKind::compute);
}

void GpuRun::run_pipelined() {
  const PerArray<Range>* previous_ranges = nullptr;
  for (const auto& [ranges, launch] : round_trip_partitions_) {
    for (const auto [index, range] : plan_uploads(ranges, std::exchange(previous_ranges, &ranges)))
      device_.copy(QueueKind::upload, *host_buffers_.inputs[index], *device_buffers_.inputs[index], range);
    device_.order_queues(QueueKind::upload, QueueKind::compute);
    launch.enqueue();
    device_.order_queues(QueueKind::compute, QueueKind::download);
    for (size_t index = 0; index < ranges.outputs.size(); ++index) {
      device_.copy(QueueKind::download, *device_buffers_.outputs[index], *host_buffers_.outputs[index],
                   ranges.outputs[index]);
    }
  }
  device_.wait_for_queue(QueueKind::download);
}

void GpuRun::poison(std::byte pattern) {
  poison_pattern_ = pattern;
  for (size_t index = 0; index < arrays_.outputs.size(); ++index) parallel_fill(get_guarded_output(index), pattern);
  if (const auto& reset_state = kernel_partitions_.front().launch.reset_state) reset_state();
  for (size_t index = 0; index < spare_outputs_.size(); ++index)
    device_.fill(*spare_outputs_[index], output_padding_ + get_guarded_output(index).size(), pattern);
  if (!spare_outputs_.empty()) device_.wait_for_queue(QueueKind::compute);
  if (is_in_place_) return;
  // The inputs too: left as they were, they would hide a kernel that starts before its upload ends.
  for (size_t index = 0; index < arrays_.inputs.size(); ++index)
    device_.fill(*device_buffers_.inputs[index], round_up_to_vectors(arrays_.inputs[index].get_byte_count()), pattern);
  enqueue_output_poison();
  device_.wait_for_queue(QueueKind::compute);
}

void GpuRun::enqueue_output_poison() {
  for (size_t index = 0; index < arrays_.outputs.size(); ++index)
    device_.fill(*device_buffers_.outputs[index], output_padding_ + get_guarded_output(index).size(), poison_pattern_);
}

void GpuRun::poison_outputs_again() {
  if (is_in_place_) {
    download();  // Only maps the buffers, as `upload` only unmaps them.
    poison(poison_pattern_);
    return upload();
  }
  if (const auto& reset_state = kernel_partitions_.front().launch.reset_state) reset_state();
  enqueue_output_poison();
  device_.wait_for_queue(QueueKind::compute);
}

bool GpuRun::are_guards_intact(std::byte pattern) {
  for (size_t index = 0; index < arrays_.outputs.size(); ++index) {
    if (!guards_equal(get_guarded_output(index), pattern)) return false;
    if (is_in_place_) continue;
    for (const size_t offset : {size_t{0}, guard_bytes + arrays_.outputs[index].get_byte_count()}) {
      device_.copy(QueueKind::compute, *device_buffers_.outputs[index], *host_buffers_.outputs[index],
                   {output_padding_ + offset, guard_bytes});
    }
    device_.wait_for_queue(QueueKind::compute);
    if (!guards_equal(get_guarded_output(index), pattern)) return false;
  }
  return true;
}

std::string GpuRun::get_kernel_variant() {
  const auto& get_variant = kernel_partitions_.front().launch.get_kernel_variant;
  return get_variant ? get_variant() : "";
}

}  // namespace gpuworth::gpu
