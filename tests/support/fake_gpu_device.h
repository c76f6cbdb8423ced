#pragma once

#include "backends/gpu/gpu_device.h"

namespace gpuworth {

/// A GPU that has no memory and runs nothing. It records the GLSL that it is asked to compile.
class FakeGpuDevice final : public gpu::GpuDevice {
 public:
  DeviceInfo info{"fake:0", "Fake GPU", DeviceKind::gpu};
  gpu::GroupLimits limits{DeviceKind::gpu, 1024, 48 * kibibyte};
  bool is_integrated = false;
  std::vector<KernelSource> sources;
  TuningCache unstored_cache{"", info, ""};

  [[nodiscard]] const DeviceInfo& get_info() const override { return info; }
  [[nodiscard]] std::vector<Transfer> get_transfer_modes() const override {
    return {Transfer::pinned, Transfer::mapped};
  }
  [[nodiscard]] Dialect get_dialect() const override { return Dialect::glsl; }
  [[nodiscard]] std::string_view get_unsupported_reason(Transfer /*transfer*/) const override { return "no memory"; }
  [[nodiscard]] bool shares_host_memory() const override { return is_integrated; }
  [[nodiscard]] gpu::GroupLimits get_group_limits() const override { return limits; }
  TuningCache& get_tuning_cache() override { return unstored_cache; }

  std::unique_ptr<gpu::Buffer> allocate(gpu::Memory memory, size_t /*bytes*/) override {
    return std::make_unique<EmptyBuffer>(memory);
  }
  void copy_to_offset(gpu::QueueKind /*queue*/, gpu::Buffer& /*from*/, Range /*range*/, gpu::Buffer& /*to*/,
                      size_t /*to_offset*/) override {}
  void fill(gpu::Buffer& /*on_device*/, size_t /*bytes*/, std::byte /*value*/) override {}
  void wait_for_queue(gpu::QueueKind /*queue*/) override {}
  gpu::Fence record_fence(gpu::QueueKind /*queue*/) override {
    return [] { return true; };
  }
  std::optional<Milliseconds> time_on_device(const std::function<void()>& /*enqueue*/) override { return std::nullopt; }

 private:
  struct EmptyBuffer final : gpu::Buffer {
    using Buffer::Buffer;
    /// Callers offset it by up to a guard, and never read it.
    [[nodiscard]] std::byte* get_host_address() const override {
      static std::array<std::byte, 8 * kibibyte> placeholder;
      return placeholder.data();
    }
  };

  struct EmptyProgram final : gpu::Program {
    [[nodiscard]] size_t get_max_group_size() const override { return 1024; }
    std::function<void()> bind(const gpu::Arguments& /*arguments*/, gpu::LaunchGeometry /*geometry*/) override {
      return [] {};
    }
  };

  std::shared_ptr<gpu::Program> build_program(const KernelSource& source) override {
    sources.push_back(source);
    return std::make_shared<EmptyProgram>();
  }
};

}  // namespace gpuworth
