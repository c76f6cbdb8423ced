#include <algorithm>
#include <array>
#include <atomic>

#include "backends/cuda/backend.h"
#include "backends/cuda/call.h"
#include "backends/cuda/diagnosis.h"
#include "backends/cuda/matmul_tuned.h"
#include "backends/cuda/program.h"
#include "backends/gpu/tuned_binder.h"
#include "core/base/error.h"

namespace gpuworth::cuda {

Launcher flip_tuned;

namespace {

using gpu::Memory;
using gpu::QueueKind;

using Stream = std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>;
using Event = std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>;

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  return {stream, cudaStreamDestroy};
}

Event make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "making an event");
  return {event, cudaEventDestroy};
}

cudaDeviceProp properties_of(size_t index) {
  cudaDeviceProp gpu{};
  check(cudaGetDeviceProperties(&gpu, static_cast<int>(index)), "asking about the device");
  return gpu;
}

GpuProperties select_device(size_t index) {
  check(cudaSetDevice(static_cast<int>(index)), "opening the device");
  return make_gpu_properties(properties_of(index), query_loaded_code(), get_emulated_architecture(),
                             is_ptx_jit_forced());
}

DeviceInfo describe(const cudaDeviceProp& gpu, size_t index) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  std::string description = fmt::format("CUDA {}.{}, sm_{}{}", driver / 1000, driver % 1000 / 10, gpu.major, gpu.minor);
  // Results and tuning choices then stay apart from the card's own.
  if (const auto emulated = get_emulated_architecture(); !emulated.empty())
    description += fmt::format(" as sm_{}", emulated);
  if (is_ptx_jit_forced() || !has_machine_code(get_compiled_architectures(), gpu.major, gpu.minor))
    description += jit_driver_suffix;
  return {fmt::format("cuda:{}", index), gpu.name, DeviceKind::gpu, description, gpu.totalGlobalMem};
}

/// With unified addressing, host and device know page-locked memory by the same pointer.
class CudaBuffer final : public gpu::Buffer {
 public:
  CudaBuffer(Memory memory, size_t bytes)
      : Buffer(memory), address_(nullptr, memory == Memory::device ? cudaFree : cudaFreeHost) {
    void* address = nullptr;
    check(memory == Memory::device ? cudaMalloc(&address, bytes) : cudaHostAlloc(&address, bytes, cudaHostAllocMapped),
          "allocating " + format_bytes(bytes));
    address_.reset(address);
  }

  [[nodiscard]] std::byte* get_host_address() const override {
    return get_memory() == Memory::device ? nullptr : address();
  }
  [[nodiscard]] std::byte* address() const { return static_cast<std::byte*>(address_.get()); }

 private:
  std::unique_ptr<void, cudaError_t (*)(void*)> address_;
};

std::string read_kernel_variant(const Call& call) {
  return call.read_kernel_variant ? call.read_kernel_variant() : std::string(call.kernel_variant);
}

class CudaDevice final : public gpu::GpuDevice {
 public:
  explicit CudaDevice(size_t index) : gpu_(select_device(index)), info_(describe(gpu_, index)) {}

  [[nodiscard]] const DeviceInfo& get_info() const override { return info_; }
  [[nodiscard]] const GpuProperties& get_properties() const { return gpu_; }
  [[nodiscard]] bool compiles_at_first_launch() const override { return gpu_.uses_jit; }
  [[nodiscard]] bool shares_host_memory() const override { return gpu_.integrated != 0; }
  [[nodiscard]] std::vector<Transfer> get_transfer_modes() const override {
    return {Transfer::pageable, Transfer::staged, Transfer::pinned, Transfer::mapped, Transfer::pipelined};
  }
  [[nodiscard]] std::string_view get_unsupported_reason(Transfer /*transfer*/) const override {
    return "the data has to travel";
  }
  [[nodiscard]] size_t get_free_memory() const override {
    size_t free = 0;
    size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for free memory");
    return free;
  }
  [[nodiscard]] gpu::GroupLimits get_group_limits() const override {
    return {DeviceKind::gpu, static_cast<size_t>(gpu_.maxThreadsPerBlock), gpu_.sharedMemPerBlock};
  }
  [[nodiscard]] Dialect get_dialect() const override { return Dialect::cuda; }

  std::unique_ptr<gpu::Buffer> allocate(Memory memory, size_t bytes) override {
    return std::make_unique<CudaBuffer>(memory, bytes);
  }

  void copy_to_offset(QueueKind queue, gpu::Buffer& from, Range range, gpu::Buffer& to, size_t to_offset) override {
    check(cudaMemcpyAsync(address_of(to) + to_offset, address_of(from) + range.offset, range.size, cudaMemcpyDefault,
                          stream(queue)),
          "copying");
  }

  void fill(gpu::Buffer& on_device, size_t bytes, std::byte value) override {
    check(cudaMemsetAsync(address_of(on_device), std::to_integer<int>(value), bytes, stream(QueueKind::compute)),
          "filling");
  }

  void order_queues(QueueKind earlier, QueueKind later) override {
    check(cudaEventRecord(reached_.get(), stream(earlier)), "ordering streams");
    check(cudaStreamWaitEvent(stream(later), reached_.get()), "ordering streams");
  }

  void wait_for_queue(QueueKind queue) override { check(cudaStreamSynchronize(stream(queue)), "running"); }

  gpu::Fence record_fence(QueueKind queue) override {
    const std::shared_ptr<CUevent_st> event = make_event(cudaEventDisableTiming);
    check(cudaEventRecord(event.get(), stream(queue)), "recording an event");
    return [event] {
      const cudaError_t status = cudaEventQuery(event.get());
      if (status != cudaErrorNotReady) check(status, "running");
      return status == cudaSuccess;
    };
  }

  std::optional<Milliseconds> time_on_device(const std::function<void()>& enqueue) override {
    auto* const is_enqueued = reinterpret_cast<unsigned*>(is_enqueued_.address());
    std::atomic_ref(*is_enqueued).store(0);
    launch_head_start(is_enqueued, stream(QueueKind::compute));
    check(cudaEventRecord(start_.get(), stream(QueueKind::compute)), "timing");
    enqueue();
    check(cudaEventRecord(stop_.get(), stream(QueueKind::compute)), "timing");
    std::atomic_ref(*is_enqueued).store(1);
    wait_for_queue(QueueKind::compute);
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "timing");
    return Milliseconds(milliseconds);
  }

  gpu::Launch bind_launcher(const std::function<Launcher>& launcher, const Partition& partition,
                            const gpu::Buffers& buffers) {
    // Launches follow one another on one stream, so all that are alive can share their scratch memory.
    auto scratch = scratch_.lock();
    if (!scratch) scratch_ = scratch = std::make_shared<Scratch>();
    const auto call = std::make_shared<Call>(Call{partition.shape, {}, {}, stream(QueueKind::compute), gpu_, scratch});
    for (size_t index = 0; index < buffers.inputs.size(); ++index)
      call->inputs.push_back(address_of(*buffers.inputs[index]) + partition.byte_ranges.inputs[index].offset);
    for (size_t index = 0; index < buffers.outputs.size(); ++index)
      call->outputs.push_back(address_of(*buffers.outputs[index]) + partition.byte_ranges.outputs[index].offset);
    const auto enqueue = [call, launcher] {
      launcher(*call);
      check(cudaGetLastError(), "launching a kernel");
    };
    return {enqueue, [call] { return read_kernel_variant(*call); }};
  }

 private:
  [[nodiscard]] gpu::Binder get_copy_kernel() const override { return make_launcher_binder(flip_tuned); }

  void enqueue_cache_flush(gpu::Buffer& on_device, size_t bytes) override {
    launch_sweep(address_of(on_device), bytes, stream(QueueKind::compute));
  }

  double measure_arithmetic_rate(ElementType type) override { return rate_of(launch_arithmetic, type); }
  double measure_tensor_rate(ElementType type) override {
    return gpu_.has_mma ? rate_of(launch_tensor_arithmetic, type) : 0;
  }

  double rate_of(PeakLauncher* launch, ElementType type) {
    const CudaBuffer sink(Memory::device, 16);
    double operations = 0;
    const Seconds best = measure_best_time([&] {
      operations = launch(sink.address(), type, gpu_, stream(QueueKind::compute));
      check(cudaGetLastError(), "launching a kernel");
    });
    return operations / best.count();
  }

  std::shared_ptr<gpu::Program> build_program(const KernelSource& source) override {
    return load_program(
        compile_with_nvrtc(source.entry, source.get_full_text(), gpu_.nvrtc_architecture, gpu_.is_nvrtc_output_ptx),
        stream(QueueKind::compute));
  }

  [[nodiscard]] cudaStream_t stream(QueueKind queue) const { return streams_.at(static_cast<size_t>(queue)).get(); }

  GpuProperties gpu_;
  DeviceInfo info_;
  std::array<Stream, 3> streams_{make_stream(), make_stream(), make_stream()};
  Event reached_ = make_event(cudaEventDisableTiming);
  Event start_ = make_event(cudaEventDefault);
  Event stop_ = make_event(cudaEventDefault);
  CudaBuffer is_enqueued_{Memory::mapped, sizeof(unsigned)};
  std::weak_ptr<Scratch> scratch_;
};

}  // namespace

gpu::Binder make_launcher_binder(const std::function<Launcher>& launcher) {
  return [launcher](gpu::GpuDevice& device, const Partition& partition, const gpu::Buffers& buffers) {
    return static_cast<CudaDevice&>(device).bind_launcher(launcher, partition, buffers);
  };
}

gpu::Launch bind_tuned_matmul(gpu::GpuDevice& device, const Partition& partition, const gpu::Buffers& buffers) {
  std::vector<gpu::NamedBinder> variants;
  for (const MatmulVariant& variant :
       list_matmul_variants(partition.shape, static_cast<CudaDevice&>(device).get_properties()))
    variants.push_back({variant.name, make_launcher_binder(variant.launch)});
  return gpu::select_binder(device, make_tuning_shape(partition.shape), variants)(device, partition, buffers);
}

bool is_sticky_error(cudaError_t status) {
  constexpr std::array sticky_errors{cudaErrorECCUncorrectable,   cudaErrorIllegalAddress,
                                     cudaErrorLaunchTimeout,      cudaErrorAssert,
                                     cudaErrorHardwareStackError, cudaErrorIllegalInstruction,
                                     cudaErrorMisalignedAddress,  cudaErrorInvalidAddressSpace,
                                     cudaErrorInvalidPc,          cudaErrorLaunchFailure};
  return std::ranges::contains(sticky_errors, status);
}

void check(cudaError_t status, std::string_view doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Otherwise the next launch would be blamed.
  const std::string reason = fmt::format("CUDA: {} while {}", cudaGetErrorString(status), doing);
  if (is_sticky_error(status)) throw ProcessRestartError(reason);
  throw MethodError(status == cudaErrorMemoryAllocation ? Status::unsupported : Status::failed, "{}", reason);
}

std::byte* address_of(const gpu::Buffer& buffer) {
  return buffer.get_memory() == Memory::device ? static_cast<const CudaBuffer&>(buffer).address()
                                               : buffer.get_host_address();
}

void refuse(std::string_view reason) { throw MethodError(Status::unsupported, "{}", reason); }

std::byte* Scratch::reserve(size_t bytes) {
  if (bytes > size_) {
    memory_.reset();
    size_ = 0;
    void* address = nullptr;
    check(cudaMalloc(&address, bytes), "allocating " + format_bytes(bytes) + " of scratch memory");
    memory_.reset(address);
    size_ = bytes;
  }
  return static_cast<std::byte*>(memory_.get());
}

std::vector<DeviceInfo> find_devices(const DeviceOptions& /*options*/) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  // CUDA's own message for this blames an old driver.
  if (driver == 0) throw MethodError(Status::unavailable, "no NVIDIA driver is installed");
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    throw MethodError(Status::unavailable, "{}", cudaGetErrorString(status));
  }
  std::vector<DeviceInfo> devices;
  for (size_t index = 0; index < static_cast<size_t>(count); ++index) {
    const cudaDeviceProp gpu = properties_of(index);
    if (gpu.major * 10 + gpu.minor >= 75) devices.push_back(describe(gpu, index));
  }
  if (devices.empty()) throw MethodError(Status::unavailable, "no NVIDIA card here is sm_75 (Turing) or later");
  return devices;
}

std::unique_ptr<Device> open_device(size_t index, const DeviceOptions& options) {
  // The id holds CUDA's own number, which also counts the cards that are too old.
  const std::string id = find_devices(options).at(index).id;
  return std::make_unique<CudaDevice>(std::stoul(id.substr(id.find(':') + 1)));
}

}  // namespace gpuworth::cuda
