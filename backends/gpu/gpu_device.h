#pragma once

#include <functional>
#include <limits>
#include <list>
#include <map>

#include "backends/gpu/launch_config.h"
#include "core/backend/method_descriptor.h"
#include "core/backend/tuning_cache.h"

namespace gpuworth::gpu {

enum class Memory { pageable, pinned, mapped, device };

class Buffer {
 public:
  explicit Buffer(Memory memory) : memory_(memory) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  virtual ~Buffer() = default;

  [[nodiscard]] Memory get_memory() const { return memory_; }
  /// Null for device memory.
  [[nodiscard]] virtual std::byte* get_host_address() const = 0;

 private:
  Memory memory_;
};

/// Kernels may read all of a buffer's last 16-byte vector.
inline size_t round_up_to_vectors(size_t bytes) { return round_up(bytes, 16); }

using Buffers = PerArray<std::unique_ptr<Buffer>>;

/// What every kernel of the partition's operation takes: the inputs, the outputs, and its scalars. In GLSL the
/// outputs start at binding 2, or after the inputs if there are more of them.
Arguments make_arguments(const Partition& partition, const Buffers& buffers);

/// A method's kernels, bound to the bytes that they work on. It may enqueue any number of passes, and own the
/// buffers between them.
struct Launch {
  std::function<void()> enqueue;  ///< On the compute queue.
  std::function<std::string()> get_kernel_variant{};
  std::function<void()> reset_state{};  ///< `Program::reset_state`, for a user's kernel.
};

class GpuDevice;
class StagingRing;
/// The `MethodDescriptor::kernel` of every method of a `GpuDevice`.
using Binder = std::function<Launch(GpuDevice&, const Partition&, const Buffers&)>;

/// Queues that may run side by side. Only pipelined and staged transfers use more than `compute`.
enum class QueueKind { compute, upload, download };

/// Returns at once whether a queue has passed the point at which the fence was recorded.
using Fence = std::function<bool()>;

/// The few things that CUDA, OpenCL and GL each do in their own way. The transfer modes are built from
/// them, once, in `GpuRun`. Unless it says otherwise, a call only enqueues its work.
class GpuDevice : public Device {
 public:
  std::unique_ptr<Run> prepare(const MethodDescriptor& method, const Shape& shape, RunConfig config) final;
  PeakRates measure_peak_rates(ElementType type) final;

  [[nodiscard]] virtual Dialect get_dialect() const = 0;
  /// False for the device that only records launches for a trace. A binder must not time anything on it.
  [[nodiscard]] virtual bool runs_kernels() const { return true; }
  /// For a mode that is not in `get_transfer_modes`.
  [[nodiscard]] virtual std::string_view get_unsupported_reason(Transfer transfer) const = 0;
  /// Whether the device works in the host's own memory.
  [[nodiscard]] virtual bool shares_host_memory() const = 0;
  /// 0 where the API does not tell.
  [[nodiscard]] virtual size_t get_free_memory() const { return get_info().memory_bytes; }
  /// The most bytes of one buffer that a kernel can see.
  [[nodiscard]] virtual size_t get_max_binding_bytes() const { return std::numeric_limits<size_t>::max(); }
  /// What the offset of a bound range must be a multiple of, after `widen_to_bindable`.
  [[nodiscard]] virtual size_t get_binding_alignment() const { return partition_alignment; }
  [[nodiscard]] virtual GroupLimits get_group_limits() const = 0;
  /// Whether the driver silently ends a kernel's loops after 65,535 iterations in total.
  [[nodiscard]] virtual bool truncates_long_loops() const { return false; }

  /// Any memory but pageable.
  virtual std::unique_ptr<Buffer> allocate(Memory memory, size_t bytes) = 0;
  /// At least one of the buffers is device memory.
  virtual void copy_to_offset(QueueKind queue, Buffer& from, Range range, Buffer& to, size_t to_offset) = 0;
  /// The range is the same in both buffers.
  void copy(QueueKind queue, Buffer& from, Buffer& to, Range range) {
    copy_to_offset(queue, from, range, to, range.offset);
  }
  /// A ring that stays allocated from the first call on. Only for a device that has `Transfer::staged`.
  StagingRing& get_staging_ring();
  /// A recycled device buffer of this size, or else a new one, for which all recycled buffers are freed.
  std::unique_ptr<Buffer> acquire_buffer(size_t bytes);
  /// Keeps the buffer for `acquire_buffer`, up to 1 GiB in all.
  void recycle_buffer(std::unique_ptr<Buffer> buffer, size_t bytes);
  virtual void fill(Buffer& on_device, size_t bytes, std::byte value) = 0;
  /// For an API in which the host must give up mapped memory while a kernel uses it.
  virtual void unmap_buffer(Buffer& /*mapped*/) {}
  virtual void map_buffer(Buffer& /*mapped*/) {}
  /// For a driver that keeps the last kernel's buffers alive until another runs.
  virtual void release_bound_buffers() {}

  /// Compiles at once, unless the source is among those last used. Throws `MethodError` with the compiler's log.
  std::shared_ptr<Program> compile(const KernelSource& source);
  /// The config's file in this dialect's directory of shaders/.
  std::shared_ptr<Program> compile_shader(const LaunchConfig& config, ElementType type,
                                          const std::vector<Scalar>& scalars);
  virtual TuningCache& get_tuning_cache();
  /// How many sources `compile` has really compiled.
  [[nodiscard]] size_t get_compilation_count() const { return compilation_count_; }
  /// Binds one of our own shaders. A driver that cannot run a long reduction at once overrides this to slice it.
  virtual std::function<void()> bind_shader(Program& program, const Arguments& arguments, const LaunchConfig& config,
                                            size_t /*reduction_length*/) {
    return program.bind(arguments, config.geometry);
  }

  /// What `later` gets from now on waits for what `earlier` has so far.
  virtual void order_queues(QueueKind /*earlier*/, QueueKind /*later*/) {}
  /// Makes what the kernels so far wrote visible to the next kernel, in an API that does not do so by itself.
  virtual void order_kernels() {}
  virtual void wait_for_queue(QueueKind queue) = 0;
  virtual Fence record_fence(QueueKind queue) = 0;
  /// Waits for what `enqueue` puts on the compute queue, and gives its time by the device's clock.
  virtual std::optional<Milliseconds> time_on_device(const std::function<void()>& enqueue) = 0;
  /// Likewise, but by the host's clock if the device's is not plausible.
  Milliseconds measure_time(const std::function<void()>& enqueue);

  /// Waits until it is done.
  void flush_caches();

 protected:
  virtual std::shared_ptr<Program> build_program(const KernelSource& source) = 0;

  // The defaults of these four run the files of shaders/.

  /// Reads all of a buffer on the compute queue, which evicts whatever else was cached.
  virtual void enqueue_cache_flush(Buffer& on_device, size_t bytes);
  /// The fastest flip, which on long rows is a copy by the cores.
  [[nodiscard]] virtual Binder get_copy_kernel() const;
  virtual double measure_arithmetic_rate(ElementType type);
  virtual double measure_tensor_rate(ElementType /*type*/) { return 0; }

  /// The shortest of a few runs of what `enqueue` puts on the compute queue.
  Seconds measure_best_time(const std::function<void()>& enqueue);
  /// For a device whose buffers and programs must go before its context does.
  void release_resources() {
    cache_flush_buffer_.reset();
    staging_ring_.reset();
    recycled_buffers_.clear();
    programs_.clear();
  }

 private:
  void require_capacity(const Shape& shape, Transfer transfer) const;
  double measure_memory_bandwidth();

  std::unique_ptr<Buffer> cache_flush_buffer_;
  std::shared_ptr<StagingRing> staging_ring_;                        ///< A shared_ptr can hold an incomplete type.
  std::multimap<size_t, std::unique_ptr<Buffer>> recycled_buffers_;  ///< By size.
  std::list<std::pair<KernelSource, std::shared_ptr<Program>>> programs_;  ///< The last used comes first.
  size_t compilation_count_ = 0;
  std::optional<TuningCache> tuning_cache_;
};

/// The method that launches the file of shaders/ that `plan` chooses.
Binder make_shader_binder(const ShapePlanner& plan);

}  // namespace gpuworth::gpu
