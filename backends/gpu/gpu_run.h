#pragma once

#include <array>

#include "backends/gpu/staging_ring.h"

namespace gpuworth::gpu {

/// The transfer modes, for any API and any operation:
///
///     pageable, pinned   | upload inputs | kernel | download outputs |
///     mapped             | the kernel reads and writes host memory |
///     pipelined          | up 1 | up 2 | up 3 |
///                               | k1 |  | k2 |  | k3 |
///                                    | down 1 | down 2 | down 3 |
///     staged             as pipelined, from and to pageable memory through a `StagingRing`
///
/// With several operations per upload, nothing overlaps: | upload inputs | kernel | kernel | ... | download outputs |
class GpuRun final : public Run {
 public:
  GpuRun(GpuDevice& device, const Binder& bind, const Shape& shape, RunConfig config);
  ~GpuRun() override { device_.release_bound_buffers(); }

  const Operands& get_host_operands() override { return host_operands_; }
  void upload() override;
  std::optional<Milliseconds> compute() override;
  void download() override;
  void round_trip() override;
  std::optional<Milliseconds> compute_repeatedly(size_t count) override;
  void round_trip_repeatedly(size_t count) override;
  void poison(std::byte pattern) override;
  void poison_outputs_again() override;
  bool are_guards_intact(std::byte pattern) override;
  void flush_device_caches() override { device_.flush_caches(); }
  std::string get_kernel_variant() override;
  [[nodiscard]] Milliseconds get_allocation_time() const override { return allocation_time_; }

 private:
  struct BoundPartition {
    PerArray<Range> byte_ranges;  ///< Those of the outputs count the padding and guard before them.
    Launch launch;
  };

  [[nodiscard]] Buffers allocate_buffers(Memory memory) const;
  [[nodiscard]] std::vector<BoundPartition> bind_partitions(const Binder& bind, size_t min_count,
                                                            const Buffers& buffers, bool reads_outputs = false) const;
  void bind_steps(const Binder& bind, size_t min_partition_count);
  void enqueue_steps(size_t count);
  [[nodiscard]] std::span<std::byte> get_guarded_output(size_t index) const;
  void enqueue_output_poison();
  void enqueue_upload();
  void enqueue_download();
  void run_pipelined();
  /// Only the uploads, or only the downloads, of the staged steps.
  void run_staged_copies(std::vector<StagedCopy> StagedStep::* copies);
  [[nodiscard]] std::vector<StagedStep> make_staged_steps(const std::vector<BoundPartition>& partitions) const;

  GpuDevice& device_;
  Shape shape_;
  ArrayDescriptors arrays_;
  Transfer transfer_;
  /// Mapped memory is this device's own, so there is no second copy of anything.
  bool is_in_place_;
  size_t output_padding_;  ///< Bytes before each output's first guard, which align the output for binding.
  std::byte poison_pattern_{};
  Milliseconds allocation_time_{};
  Buffers host_buffers_;
  Buffers device_buffers_;
  Operands host_operands_;
  std::vector<BoundPartition> kernel_partitions_;      ///< The whole problem in device memory.
  std::vector<BoundPartition> round_trip_partitions_;  ///< The same work, as the other modes' round trips do it.
  /// For several operations with `state_links`, whose steps write to the outputs and to these in turn.
  std::vector<std::unique_ptr<Buffer>> spare_outputs_;
  /// By whether the step reads the previous step's outputs, and then by whether it writes to `spare_outputs_`.
  std::array<std::array<std::vector<BoundPartition>, 2>, 2> step_partitions_;
  std::unique_ptr<StagingRing> staging_ring_;
  std::vector<StagedStep> staged_steps_;
};

}  // namespace gpuworth::gpu
