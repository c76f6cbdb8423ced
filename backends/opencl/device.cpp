#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <deque>
#include <utility>

#include "backends/gpu/gpu_device.h"
#include "backends/gpu/launch_recorder.h"
#include "backends/opencl/backend.h"
#include "backends/opencl/buffer.h"
#include "backends/opencl/program.h"
#include "core/base/error.h"

namespace gpuworth::opencl {
namespace {

using gpu::Memory;
using gpu::QueueKind;

/// Positive while the command is pending, and negative if it or the query failed.
cl_int get_execution_status(const cl::Event& event) {
  cl_int query_status = CL_SUCCESS;
  const cl_int status = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(&query_status);
  return query_status == CL_SUCCESS ? status : query_status;
}

class ClDevice final : public gpu::GpuDevice {
 public:
  ClDevice(const cl::Device& device, size_t index) : device_(device), info_(describe(device, index)) {
    cl_int status = CL_SUCCESS;
    context_ = cl::Context(device, nullptr, nullptr, nullptr, &status);
    check(status, "opening the device");
    for (cl::CommandQueue& queue : queues_) {
      const bool is_profiled = has_profiling_ && &queue == &queue_of(QueueKind::compute);
      queue = cl::CommandQueue(context_, device, is_profiled ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
      if (is_profiled && status != CL_SUCCESS) {  // Rusticl refuses on a GPU without timestamps.
        has_profiling_ = false;
        queue = cl::CommandQueue(context_, device, 0, &status);
      }
      check(status, "making a queue");
    }
    // NVIDIA's driver has no short watchdog, and returns a kernel's failure from clFinish.
    if (info_.kind == DeviceKind::gpu && !info_.driver.starts_with("NVIDIA")) {
      splitter_.emplace([this] { wait_for_queue(QueueKind::compute); },
                        [this] { queue_of(QueueKind::compute).flush(); });
    }
  }

  [[nodiscard]] const DeviceInfo& get_info() const override { return info_; }
  [[nodiscard]] bool shares_host_memory() const override {
    cl_bool unified = CL_FALSE;
    device_.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified);
    return unified == CL_TRUE;
  }
  [[nodiscard]] std::vector<Transfer> get_transfer_modes() const override {
    if (shares_host_memory())
      return {Transfer::pageable, Transfer::staged, Transfer::pinned, Transfer::mapped, Transfer::pipelined};
    return {Transfer::pageable, Transfer::staged, Transfer::pinned, Transfer::pipelined};
  }
  [[nodiscard]] std::string_view get_unsupported_reason(Transfer /*transfer*/) const override {
    return "OpenCL maps by copying when the device has memory of its own";
  }
  [[nodiscard]] size_t get_binding_alignment() const override {
    return std::max<size_t>(partition_alignment, device_.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / CHAR_BIT);
  }
  [[nodiscard]] gpu::GroupLimits get_group_limits() const override {
    const size_t max_width = device_.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().front();
    return {info_.kind, std::min(max_width, device_.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()),
            device_.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>()};
  }
  [[nodiscard]] Dialect get_dialect() const override { return Dialect::opencl; }

  std::unique_ptr<gpu::Buffer> allocate(Memory memory, size_t bytes) override {
    if (const size_t most = device_.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(); bytes > most) {
      throw MethodError(Status::unsupported, "needs a buffer of {}, and this device allows {}", format_bytes(bytes),
                        format_bytes(most));
    }
    return std::make_unique<ClBuffer>(queue_of(QueueKind::compute), memory, bytes, copies_through_sub_buffers_);
  }

  void copy_to_offset(QueueKind kind, gpu::Buffer& from, Range range, gpu::Buffer& to, size_t to_offset) override {
    const cl::CommandQueue& queue = queue_of(kind);
    const auto [offset, size] = range;
    if (from.get_memory() != Memory::device) {
      const auto [buffer, buffer_offset] = get_copy_operand(kind, to, {to_offset, size});
      check(queue.enqueueWriteBuffer(buffer, CL_FALSE, buffer_offset, size, from.get_host_address() + offset),
            "uploading");
    } else if (to.get_memory() != Memory::device) {
      const auto [buffer, buffer_offset] = get_copy_operand(kind, from, range);
      check(queue.enqueueReadBuffer(buffer, CL_FALSE, buffer_offset, size, to.get_host_address() + to_offset),
            "downloading");
    } else {
      check(
          queue.enqueueCopyBuffer(own(from).handle(), own(to).handle(), offset, to_offset, size, nullptr, next_event()),
          "copying");
    }
    if (kind != QueueKind::compute) queue.flush();
  }

  void fill(gpu::Buffer& on_device, size_t bytes, std::byte value) override {
    if (is_version_1_1_) return fill_by_writing(own(on_device).handle(), bytes, value);
    const cl_uint word = 0x01010101U * std::to_integer<cl_uint>(value);
    check(
        queue_of(QueueKind::compute).enqueueFillBuffer(own(on_device).handle(), word, 0, round_up(bytes, sizeof word)),
        "filling");
  }

  void unmap_buffer(gpu::Buffer& mapped) override { own(mapped).unmap(); }
  void map_buffer(gpu::Buffer& mapped) override { own(mapped).map(); }

  void order_queues(QueueKind earlier, QueueKind later) override {
    const std::vector reached{enqueue_marker(earlier)};
    queue_of(earlier).flush();
    const cl::CommandQueue& queue = queue_of(later);
    check(is_version_1_1_ ? queue.enqueueWaitForEvents(reached) : queue.enqueueBarrierWithWaitList(&reached),
          "ordering queues");
  }

  void wait_for_queue(QueueKind queue) override {
    // In Mesa 22.3, Rusticl's clFinish does not wait for commands that were already flushed.
    if (info_.driver.starts_with("rusticl")) enqueue_marker(queue);
    check_execution(queue_of(queue).finish());
  }

  gpu::Fence record_fence(QueueKind queue) override {
    const cl::Event marker = enqueue_marker(queue);
    queue_of(QueueKind::compute).flush();  // The marker may depend on commands there.
    queue_of(queue).flush();
    return [this, marker] {
      const cl_int status = get_execution_status(marker);
      check_execution(status);
      return status == CL_COMPLETE;
    };
  }

  std::optional<Milliseconds> time_on_device(const std::function<void()>& enqueue) override {
    if (has_profiling_) timed_.emplace();
    try {
      enqueue();
      wait_for_queue(QueueKind::compute);
    } catch (...) {
      timed_.reset();
      throw;
    }
    const auto events = std::exchange(timed_, std::nullopt);
    if (!events || events->empty()) return std::nullopt;
    return std::chrono::nanoseconds(events->back().getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                    events->front().getProfilingInfo<CL_PROFILING_COMMAND_START>());
  }

  gpu::Launch bind_library(LibraryBinder bind, const Partition& partition, const gpu::Buffers& buffers) {
    const LibraryCall call =
        bind(queue_of(QueueKind::compute), partition.shape, parts_of(gpu::make_arguments(partition, buffers)));
    const auto dispatch = [this, call](const gpu::GroupRange& range) {
      // A library reports only the last of its kernels.
      if (timed_) timed_->push_back(enqueue_marker(QueueKind::compute));
      const cl::Event done = call.enqueue_tiles(range);
      if (timed_) timed_->push_back(done);
      if (splitter_) pending_kernels_.push_back(done);
    };
    if (!splitter_) return {std::bind_front(dispatch, gpu::GroupRange{{}, call.grid})};
    const auto calibration = std::make_shared<gpu::DispatchCalibration>();
    const gpu::GridSize grid = call.grid;
    // Splitting slows a library, which packs its operands in each call, so the result says when it happened.
    return {[=, splitter = &*splitter_] { splitter->enqueue_launch(grid, *calibration, std::cref(dispatch)); },
            [=] { return calibration->max_group_count < gpu::count_groups(grid) ? "split into several calls" : ""; }};
  }

 private:
  std::shared_ptr<gpu::Program> build_program(const KernelSource& source) override {
    return opencl::build_program(context_, source, std::bind_front(&ClDevice::launch, this),
                                 splitter_ ? &*splitter_ : nullptr);
  }

  cl::CommandQueue& queue_of(QueueKind queue) { return queues_.at(static_cast<size_t>(queue)); }

  /// The memory object through which to copy a range, and the range's offset in it. Using a buffer while a kernel on
  /// another queue uses its sub-buffer is undefined (see clCreateSubBuffer), and using disjoint sub-buffers is not.
  std::pair<cl::Buffer, size_t> get_copy_operand(QueueKind queue, gpu::Buffer& buffer, Range range) const {
    if (queue == QueueKind::compute || !copies_through_sub_buffers_) return {own(buffer).handle(), range.offset};
    return {own(buffer).part(range), range.offset - gpu::widen_to_bindable(range).offset};
  }

  /// Events cost time, so commands get them only while `time_on_device` runs.
  cl::Event* next_event() { return timed_ ? &timed_->emplace_back() : nullptr; }

  cl::Event enqueue_marker(QueueKind kind) {
    const cl::CommandQueue& queue = queue_of(kind);
    cl::Event marker;
    check(is_version_1_1_ ? queue.enqueueMarker(&marker) : queue.enqueueMarkerWithWaitList(nullptr, &marker),
          "recording an event");
    return marker;
  }

  void fill_by_writing(const cl::Buffer& buffer, size_t bytes, std::byte value) {
    const std::vector pattern(std::min(bytes, 4 * mebibyte), value);
    for (size_t offset = 0; offset < bytes; offset += pattern.size()) {
      const size_t size = std::min(pattern.size(), bytes - offset);
      check(queue_of(QueueKind::compute).enqueueWriteBuffer(buffer, CL_TRUE, offset, size, pattern.data()), "filling");
    }
  }

  /// Throws if `status` or that of any kernel is an error: clFinish may succeed after a kernel was aborted. Buffers are
  /// undefined from then on, so every later call throws too.
  void check_execution(cl_int status) {
    while (status >= CL_COMPLETE && !pending_kernels_.empty()) {
      status = get_execution_status(pending_kernels_.front());
      if (status > CL_COMPLETE) break;
      pending_kernels_.pop_front();
    }
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY) check(status, "running");
    if (status < CL_COMPLETE && loss_status_ == CL_SUCCESS) loss_status_ = status;
    if (loss_status_ == CL_SUCCESS) return;
    throw MethodError(
        Status::failed,
        "the OpenCL device was lost: error {} while running, after a fault in a kernel or a watchdog timeout",
        loss_status_);
  }

  void launch(const cl::Kernel& kernel, const gpu::LaunchGeometry& geometry, const gpu::GroupRange& range) {
    const auto [width, count_x, height, count_y, count_z] = geometry;
    const bool is_1d = height * count_y * count_z == 1;
    const auto to_work_items = [&](gpu::GridSize groups) {
      return is_1d ? cl::NDRange(width * groups[0]) : cl::NDRange(width * groups[0], height * groups[1], groups[2]);
    };
    const cl::NDRange offset = range.offset == gpu::GridSize{} ? cl::NullRange : to_work_items(range.offset);
    cl::Event event;
    check(queue_of(QueueKind::compute)
              .enqueueNDRangeKernel(kernel, offset, to_work_items(range.count), to_work_items({1, 1, 1}), nullptr,
                                    timed_ || splitter_ ? &event : nullptr),
          "launching a kernel");
    if (timed_) timed_->push_back(event);
    if (splitter_) pending_kernels_.push_back(event);
  }

  cl::Device device_;
  DeviceInfo info_;
  cl::Context context_;
  std::array<cl::CommandQueue, 3> queues_;
  bool is_version_1_1_ = device_.getInfo<CL_DEVICE_VERSION>().starts_with("OpenCL 1.1");
  /// NVIDIA's driver crashes when it releases a sub-buffer that was uploaded in parts through others. Copying through
  /// the parent is undefined by the specification, but passes the conformance suite there.
  bool copies_through_sub_buffers_ = !info_.driver.starts_with("NVIDIA");
  bool has_profiling_ = true;
  std::optional<std::vector<cl::Event>> timed_;
  std::optional<gpu::DispatchSplitter> splitter_;
  std::deque<cl::Event> pending_kernels_;  ///< Kept only with a `splitter_`.
  cl_int loss_status_ = CL_SUCCESS;
};

std::vector<cl::Device> devices_with(const DeviceOptions& options) {
  for (const char* variable : {"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"}) {  // PoCL renamed it in version 4.
    if (options.thread_count) setenv(variable, std::to_string(*options.thread_count).c_str(), 1);
  }
  return all_devices();
}

std::vector<DeviceInfo> find_devices(const DeviceOptions& options) {
  std::vector<DeviceInfo> found;
  for (const cl::Device& device : devices_with(options)) found.push_back(describe(device, found.size()));
  return found;
}

}  // namespace

gpu::Binder make_library_binder(LibraryBinder bind) {
  return [bind](gpu::GpuDevice& device, const Partition& partition, const gpu::Buffers& buffers) {
    return static_cast<ClDevice&>(device).bind_library(bind, partition, buffers);
  };
}

BackendDescriptor describe_backend() {
  return {.name = "opencl",
          .colour = {0x4AA3F5, 0x1462D6},
          .install_hint = "install your GPU's OpenCL driver, or pocl-opencl-icd to run on the CPU",
          .dialect = Dialect::opencl,
          .kernel_extension = ".cl",
          .loads_llvm = true,
          .methods = describe_methods(),
          .find_devices = find_devices,
          .open_device =
              [](size_t index, const DeviceOptions& options) {
                return std::make_unique<ClDevice>(devices_with(options).at(index), index);
              },
          .diagnose = diagnose_drivers,
          .record_launches = gpu::record_opencl_launches};
}

}  // namespace gpuworth::opencl
