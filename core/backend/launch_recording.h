#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/backend/kernel_source.h"

/// The kernel launches that a method makes for one shape, as plain data that a simulator can run.
namespace gpuworth {

struct RecordedBuffer {
  std::string name;
  std::vector<uint8_t> bytes;  ///< Its contents before the first launch.
  size_t row_bytes = 0;
  size_t element_bytes = 0;
};

struct RecordedBinding {
  size_t buffer_index = 0;
  size_t offset = 0;
};

struct RecordedLaunch {
  KernelSource source;
  std::vector<RecordedBinding> bindings;
  std::vector<uint32_t> scalar_bits;  ///< The arguments after the buffers.
  std::array<size_t, 3> group_size{};
  std::array<size_t, 3> group_count{};
};

struct LaunchRecording {
  std::vector<RecordedBuffer> buffers;  ///< The inputs, the outputs, and then any of the method's own.
  std::vector<RecordedLaunch> launches;
};

}  // namespace gpuworth
