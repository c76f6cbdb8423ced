#include <cstring>

#include "backends/gl/adapter.h"
#include "backends/gl/backend.h"
#include "backends/gl/buffer.h"
#include "backends/gl/program.h"
#include "backends/gpu/planners.h"
#include "core/base/embedded.h"
#include "core/base/error.h"
#include "core/base/host_memory.h"

namespace gpuworth::gl {
namespace {

using gpu::Memory;
using gpu::QueueKind;

/// llvmpipe in Mesa 22 silently ends a shader's loops after 65,535 iterations in all. This is under that, and at the
/// usual 100 iterations for each step of K it makes slices of 512 steps, which is a whole number of any tile's.
constexpr size_t max_loop_iterations = 51'200;
/// A work-group cannot be split between dispatches, so this many steps of K keep one within a watchdog's limit.
constexpr size_t max_watchdog_slice_length = 4096;
/// A fence that is pending for longer than this may belong to a lost context.
constexpr Milliseconds reset_poll_delay{100};

size_t limit(GLenum name) {
  GLint64 value = 0;
  glGetInteger64v(name, &value);
  return value;
}

/// NVIDIA's driver streams through a few hundred megabytes of ordinary buffers at two thirds of the memory's
/// speed, and through sparse ones at all of it. 0 for any other driver.
size_t sparse_page_worth_using() {
  return is_nvidia_context() && epoxy_has_gl_extension("GL_ARB_sparse_buffer") ? limit(GL_SPARSE_BUFFER_PAGE_SIZE_ARB)
                                                                               : 0;
}

size_t get_max_group_width() {
  GLint width = 0;
  glGetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_SIZE, 0, &width);
  return std::min<size_t>(width, limit(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS));
}

/// Runs a loop of more than 65,535 iterations, and returns whether the driver ended it early.
bool probe_loop_truncation(GlApi api) {
  constexpr uint32_t iteration_count = 70'000;
  const KernelSource source{
      "loop_probe", std::string(embedded_file("shaders/gl/loop_probe.comp")),
      gpu::generate_preamble(Dialect::glsl, {"loop_probe", {}}, ElementType::u32, {{"count", 0U}})};
  GlBuffer result(Memory::device);
  result.allocate(16, 0);
  std::make_shared<Program>(source, api, nullptr)->bind({{{&result, {0, 16}}}, {{"count", iteration_count}}}, {})();
  glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  const auto* sum = static_cast<const uint32_t*>(glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, 16, GL_MAP_READ_BIT));
  check("probing the loop limit");
  return *sum != iteration_count / 2 * (iteration_count - 1);
}

class GlDevice final : public gpu::GpuDevice {
 public:
  GlDevice(const Adapter& adapter, GlApi requested_api)
      : context_(adapter.display, adapter.api),
        info_(adapter.info),
        api_(adapter.api),
        shares_host_memory_(adapter.shares_host_memory),
        limits_{info_.kind, get_max_group_width(), limit(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE), 8},
        largest_binding_(limit(GL_MAX_SHADER_STORAGE_BLOCK_SIZE)),
        has_storage_(epoxy_has_gl_extension(api_ == GlApi::es ? "GL_EXT_buffer_storage" : "GL_ARB_buffer_storage")),
        has_timer_(api_ == GlApi::core || epoxy_has_gl_extension("GL_EXT_disjoint_timer_query")) {
    // NVIDIA's driver has no short watchdog.
    if (info_.kind == DeviceKind::gpu && !is_nvidia_context())
      splitter_.emplace([this] { wait_for_queue(QueueKind::compute); }, [] { glFlush(); });
    if (requested_api == GlApi::es) {  // Keep to what every GLES 3.1 device has, so that a pass here holds for a phone.
      limits_.max_threads = 128;
      limits_.max_shared_bytes = 16 * kibibyte;
      largest_binding_ = std::min(largest_binding_, 128 * mebibyte);
    }
    glGenQueries(1, &timer_);
    stand_in_ = allocate(Memory::device, 16);
    const gpu::Binding nothing{stand_in_.get(), {0, 16}};
    const gpu::Arguments arguments{{nothing, nothing, nothing}, {{"count", 0U}}};
    idle_ = compile_shader(gpu::plan_add_naive({}, limits_), ElementType::u32, arguments.scalars)->bind(arguments, {});
  }
  ~GlDevice() override { release_resources(); }

  [[nodiscard]] const DeviceInfo& get_info() const override { return info_; }
  [[nodiscard]] bool shares_host_memory() const override { return shares_host_memory_; }
  [[nodiscard]] size_t get_max_binding_bytes() const override { return largest_binding_; }
  [[nodiscard]] std::vector<Transfer> get_transfer_modes() const override {
    if (has_storage_) return {Transfer::pageable, Transfer::staged, Transfer::pinned, Transfer::mapped};
    return {Transfer::pageable};
  }
  [[nodiscard]] std::string_view get_unsupported_reason(Transfer transfer) const override {
    return transfer == Transfer::pipelined ? "a GL context has only one queue" : "this driver has no persistent maps";
  }
  [[nodiscard]] gpu::GroupLimits get_group_limits() const override { return limits_; }
  [[nodiscard]] Dialect get_dialect() const override { return Dialect::glsl; }
  [[nodiscard]] std::string get_wrong_result_hint(std::string_view source, const Shape& shape) const override {
    const bool may_loop_long = shape.k > 16'000 || source.contains("while");
    return may_loop_long && truncates_long_loops() ? "llvmpipe ends a shader's loops after 65,535 iterations" : "";
  }
  [[nodiscard]] bool truncates_long_loops() const override {
    if (!truncates_long_loops_) truncates_long_loops_ = info_.kind == DeviceKind::cpu && probe_loop_truncation(api_);
    return *truncates_long_loops_;
  }

  std::unique_ptr<gpu::Buffer> allocate(Memory memory, size_t bytes) override {
    auto buffer = std::make_unique<GlBuffer>(memory);
    buffer->allocate(bytes, sparse_page_);
    return buffer;
  }

  void copy_to_offset(QueueKind /*queue*/, gpu::Buffer& from, Range range, gpu::Buffer& to, size_t to_offset) override {
    const auto offset = static_cast<GLintptr>(range.offset);
    const auto write_offset = static_cast<GLintptr>(to_offset);
    const auto size = static_cast<GLsizeiptr>(range.size);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    if (from.get_memory() != Memory::pageable) glBindBuffer(GL_COPY_READ_BUFFER, name_of(from));
    if (to.get_memory() != Memory::pageable) glBindBuffer(GL_COPY_WRITE_BUFFER, name_of(to));
    if (from.get_memory() == Memory::pageable) {
      glBufferSubData(GL_COPY_WRITE_BUFFER, write_offset, size, from.get_host_address() + offset);
    } else if (to.get_memory() != Memory::pageable) {
      glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, offset, write_offset, size);
    } else if (is_sparse(from)) {
      read_in_pieces(to.get_host_address() + to_offset, range);
    } else if (api_ == GlApi::core) {
      glGetBufferSubData(GL_COPY_READ_BUFFER, offset, size, to.get_host_address() + to_offset);
    } else {
      const void* mapped = glMapBufferRange(GL_COPY_READ_BUFFER, offset, size, GL_MAP_READ_BIT);
      if (mapped == nullptr) context_.check_execution();
      check("downloading");
      std::memcpy(to.get_host_address() + to_offset, mapped, range.size);
      glUnmapBuffer(GL_COPY_READ_BUFFER);
    }
  }

  void fill(gpu::Buffer& on_device, size_t bytes, std::byte value) override {
    // GLES cannot clear a buffer, so a short upload is doubled until it is long enough.
    const std::vector seed(std::min(bytes, 64 * kibibyte), value);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glBindBuffer(GL_COPY_READ_BUFFER, name_of(on_device));
    glBufferSubData(GL_COPY_READ_BUFFER, 0, std::ssize(seed), seed.data());
    for (auto done = std::ssize(seed), all = static_cast<GLsizeiptr>(bytes); done < all; done *= 2) {
      glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER, 0, done, std::min(done, all - done));
    }
  }

  void release_bound_buffers() override {
    if (info_.kind != DeviceKind::cpu) return;
    idle_();
    glFinish();
  }

  void order_kernels() override { glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT); }

  void wait_for_queue(QueueKind /*queue*/) override {
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | (has_storage_ ? GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT : 0));
    glFinish();
    context_.check_execution();
  }

  gpu::Fence record_fence(QueueKind /*queue*/) override {
    const std::shared_ptr<std::remove_pointer_t<GLsync>> sync(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0),
                                                              glDeleteSync);
    glFlush();
    context_.check_execution();
    return [this, sync, start = Clock::now()] {
      const GLenum status = glClientWaitSync(sync.get(), 0, 0);
      // A reset signals every fence.
      if (status != GL_TIMEOUT_EXPIRED || Clock::now() - start > reset_poll_delay) context_.check_execution();
      return status != GL_TIMEOUT_EXPIRED;
    };
  }

  std::optional<Milliseconds> time_on_device(const std::function<void()>& enqueue) override {
    if (has_timer_) glBeginQuery(GL_TIME_ELAPSED, timer_);
    enqueue();
    if (has_timer_) glEndQuery(GL_TIME_ELAPSED);
    wait_for_queue(QueueKind::compute);
    if (!has_timer_ || (api_ == GlApi::es && limit(GL_GPU_DISJOINT_EXT) != 0)) return std::nullopt;
    GLuint64 nanoseconds = 0;
    glGetQueryObjectui64v(timer_, GL_QUERY_RESULT, &nanoseconds);
    return std::chrono::nanoseconds(nanoseconds);
  }

  std::function<void()> bind_shader(gpu::Program& program, const gpu::Arguments& arguments,
                                    const gpu::LaunchConfig& config, size_t reduction_length) override {
    size_t slice_length = splitter_ ? max_watchdog_slice_length : reduction_length;
    if (info_.kind == DeviceKind::cpu) slice_length = max_loop_iterations / config.loop_iterations_per_k;
    std::vector<std::function<void()>> slices;
    for (size_t begin = 0; begin < reduction_length; begin += slice_length) {
      gpu::Arguments slice = arguments;
      slice.scalars.push_back({"k_begin", static_cast<uint32_t>(begin)});
      slice.scalars.push_back({"k_end", static_cast<uint32_t>(std::min(reduction_length, begin + slice_length))});
      slices.push_back(program.bind(slice, config.geometry));
    }
    return [slices] {
      for (const auto& slice : slices) {
        if (&slice != &slices.front()) glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
        slice();
      }
    };
  }

 private:
  /// From the buffer bound for reading. The driver's own way out of a sparse one takes twice as long as usual.
  void read_in_pieces(std::byte* to, Range range) {
    constexpr size_t piece = 8 * mebibyte;
    if (!staging_) staging_ = allocate(Memory::pinned, piece);
    glBindBuffer(GL_COPY_WRITE_BUFFER, name_of(*staging_));
    for (size_t offset = range.offset, end = offset + range.size; offset < end; offset += piece) {
      const size_t size = std::min(piece, end - offset);
      glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, static_cast<GLintptr>(offset), 0,
                          static_cast<GLsizeiptr>(size));
      wait_for_queue(QueueKind::compute);
      std::memcpy(to + (offset - range.offset), staging_->get_host_address(), size);
    }
  }

  std::shared_ptr<gpu::Program> build_program(const KernelSource& source) override {
    return std::make_shared<Program>(source, api_, splitter_ ? &*splitter_ : nullptr);
  }

  Context context_;
  DeviceInfo info_;
  GlApi api_;
  bool shares_host_memory_;
  gpu::GroupLimits limits_;
  size_t largest_binding_;
  bool has_storage_;
  bool has_timer_;
  size_t sparse_page_ = sparse_page_worth_using();
  GLuint timer_ = 0;
  std::optional<gpu::DispatchSplitter> splitter_;
  mutable std::optional<bool> truncates_long_loops_;  ///< Probed on first use.
  std::unique_ptr<gpu::Buffer> staging_;
  std::unique_ptr<gpu::Buffer> stand_in_;
  std::function<void()> idle_;  ///< A launch that does nothing, on the stand-in.
};

std::vector<DeviceInfo> find_devices(const DeviceOptions& options) {
  std::vector<DeviceInfo> found;
  for (const Adapter& adapter : find_adapters(options)) found.push_back(adapter.info);
  return found;
}

}  // namespace

BackendDescriptor describe_backend() {
  return {
      .name = "gl",
      .colour = {0xD9739F, 0x8A1F5C},
      .install_hint = "install libegl1 and your GPU's driver, or libegl-mesa0 and libgl1-mesa-dri to run on the CPU",
      .dialect = Dialect::glsl,
      .kernel_extension = ".comp",
      .loads_llvm = true,
      .methods = describe_methods(),
      .find_devices = find_devices,
      .open_device =
          [](size_t index, const DeviceOptions& options) {
            return std::make_unique<GlDevice>(find_adapters(options).at(index), options.gl_api);
          },
      .diagnose = diagnose_drivers};
}

}  // namespace gpuworth::gl
