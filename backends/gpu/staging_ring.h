#pragma once

#include <span>

#include "backends/gpu/gpu_device.h"

namespace gpuworth::gpu {

/// The same range of an array in pageable memory and of its buffer on the device.
struct StagedCopy {
  std::byte* host_array;
  Buffer* device_buffer;
  Range range;
};

/// One stage of a pipeline: its kernel runs after its own and all earlier uploads, and before its downloads.
struct StagedStep {
  std::vector<StagedCopy> uploads{};
  std::function<void()> enqueue_kernel{};
  std::vector<StagedCopy> downloads{};
};

/// Pinned memory: the upload slots, then the download slots.
struct StagingSlots {
  std::unique_ptr<Buffer> buffer;
  size_t slot_bytes = 0;
  size_t count_per_direction = 0;
};

/// Moves pageable memory to and from a device through a few pinned slots, which a DMA engine can reach:
///
///     pageable --(host threads)--> slot --(DMA)--> device --(DMA)--> slot --(host threads)--> pageable
///
/// A driver does the same for a plain copy, but on one thread, and one direction at a time.
class StagingRing {
 public:
  /// Takes at most 64 MiB, and less if `expected_bytes`, the traffic of one call, is small. Any traffic works.
  StagingRing(GpuDevice& device, size_t expected_bytes);

  /// Returns when every step is done. Only the calling thread uses the device.
  void run_steps(std::span<const StagedStep> steps);

 private:
  GpuDevice& device_;
  StagingSlots slots_;
};

}  // namespace gpuworth::gpu
