#include "backends/gpu/launch_recorder.h"

#include <algorithm>
#include <bit>

#include "backends/gpu/gpu_device.h"
#include "backends/gpu/user_kernel_binder.h"
#include "core/base/error.h"
#include "core/operations/problem_shape.h"

namespace gpuworth::gpu {
namespace {

/// CUDA's limits, so that a kernel has the tile size of its CUDA counterpart.
constexpr GroupLimits recorded_gpu_limits{.max_threads = 1024, .max_shared_bytes = 48 * kibibyte};
/// PoCL's limit. A user's kernel that runs there must be checked too.
constexpr size_t max_recorded_user_threads = 4096;

class IndexedBuffer final : public Buffer {
 public:
  explicit IndexedBuffer(size_t buffer_index) : Buffer(Memory::device), index(buffer_index) {}
  [[nodiscard]] std::byte* get_host_address() const override { return nullptr; }

  size_t index;
};

size_t get_buffer_index(const Buffer& buffer) { return static_cast<const IndexedBuffer&>(buffer).index; }

class RecordingProgram final : public Program {
 public:
  RecordingProgram(KernelSource source, size_t max_threads, LaunchRecording& recording)
      : source_(std::move(source)), max_threads_(max_threads), recording_(recording) {}

  [[nodiscard]] size_t get_max_group_size() const override { return max_threads_; }

  std::function<void()> bind(const Arguments& arguments, LaunchGeometry geometry) override {
    RecordedLaunch launch;
    launch.source = source_;
    launch.group_size = {geometry.group_size, geometry.group_size_y, 1};
    launch.group_count = {geometry.group_count, geometry.group_count_y, geometry.group_count_z};
    for (const Binding& binding : arguments.buffers)
      launch.bindings.push_back({get_buffer_index(*binding.buffer), widen_to_bindable(binding.range).offset});
    for (const Scalar& scalar : arguments.scalars)
      launch.scalar_bits.push_back(std::visit([](auto value) { return std::bit_cast<uint32_t>(value); }, scalar.value));
    return [&recording = recording_, launch] { recording.launches.push_back(launch); };
  }

 private:
  KernelSource source_;
  size_t max_threads_;
  LaunchRecording& recording_;
};

/// Stands in for a device, so that a method's own `Binder` decides the source, the arguments and the geometry.
class RecordingDevice final : public GpuDevice {
 public:
  RecordingDevice(GroupLimits limits, LaunchRecording& recording) : limits_(limits), recording_(recording) {}

  std::unique_ptr<Buffer> add_buffer(RecordedBuffer buffer) {
    recording_.buffers.push_back(std::move(buffer));
    return std::make_unique<IndexedBuffer>(recording_.buffers.size() - 1);
  }

  [[nodiscard]] const DeviceInfo& get_info() const override { return info_; }
  [[nodiscard]] std::vector<Transfer> get_transfer_modes() const override { return {}; }
  [[nodiscard]] Dialect get_dialect() const override { return Dialect::opencl; }
  [[nodiscard]] std::string_view get_unsupported_reason(Transfer /*transfer*/) const override { return {}; }
  [[nodiscard]] bool runs_kernels() const override { return false; }
  [[nodiscard]] bool shares_host_memory() const override { return false; }
  [[nodiscard]] GroupLimits get_group_limits() const override { return limits_; }

  std::unique_ptr<Buffer> allocate(Memory /*memory*/, size_t bytes) override {
    const std::string name = ++workspace_count_ == 1 ? "Workspace" : fmt::format("Workspace {}", workspace_count_);
    return add_buffer({name, std::vector<uint8_t>(bytes), bytes, sizeof(uint32_t)});
  }
  void copy_to_offset(QueueKind /*queue*/, Buffer& /*from*/, Range /*range*/, Buffer& /*to*/,
                      size_t /*to_offset*/) override {
    throw MethodError(Status::unsupported, "it copies between buffers, and only kernels can be traced");
  }
  void fill(Buffer& on_device, size_t bytes, std::byte value) override {
    std::vector<uint8_t>& contents = recording_.buffers.at(get_buffer_index(on_device)).bytes;
    std::fill_n(contents.begin(), std::min(bytes, contents.size()), std::to_integer<uint8_t>(value));
  }
  void wait_for_queue(QueueKind /*queue*/) override {}
  Fence record_fence(QueueKind /*queue*/) override {
    return [] { return true; };
  }
  std::optional<Milliseconds> time_on_device(const std::function<void()>& /*enqueue*/) override { return std::nullopt; }

 private:
  std::shared_ptr<Program> build_program(const KernelSource& source) override {
    return std::make_shared<RecordingProgram>(source, limits_.max_threads, recording_);
  }

  DeviceInfo info_{.id = "recorder:0", .name = "launch recorder", .kind = DeviceKind::gpu};
  GroupLimits limits_;
  LaunchRecording& recording_;
  size_t workspace_count_ = 0;
};

RecordedBuffer make_recorded_buffer(const ArrayDescriptor& array) {
  return {std::string(array.label), std::vector<uint8_t>(array.get_byte_count(), 0xFF),
          array.extent.columns * size_of(array.type), size_of(array.type)};
}

}  // namespace

LaunchRecording record_opencl_launches(const MethodDescriptor& method, const Shape& shape) {
  LaunchRecording recording;
  GroupLimits limits = recorded_gpu_limits;
  if (method.user_source) limits.max_threads = max_recorded_user_threads;
  RecordingDevice device(limits, recording);

  const ArrayDescriptors arrays = describe_arrays(shape);
  const Inputs inputs = generate_inputs(shape, Fill::standard, 1);
  Buffers buffers;
  for (size_t index = 0; index < arrays.inputs.size(); ++index) {
    RecordedBuffer buffer = make_recorded_buffer(arrays.inputs[index]);
    inputs.sources[index].read(0, std::as_writable_bytes(std::span(buffer.bytes)));
    buffers.inputs.push_back(device.add_buffer(std::move(buffer)));
  }
  for (const ArrayDescriptor& output : arrays.outputs)
    buffers.outputs.push_back(device.add_buffer(make_recorded_buffer(output)));

  const Binder bind = method.user_source ? make_user_kernel_binder(*method.user_source, method.user_source_map)
                                         : std::any_cast<Binder>(method.kernel);
  const Launch launch = bind(device, partition_problem(shape, 1).front(), buffers);
  launch.enqueue();
  return recording;
}

}  // namespace gpuworth::gpu
