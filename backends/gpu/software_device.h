#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace gpuworth::gpu {

/// Whether a device of this name runs on the CPU, whatever type its driver reports. Intel's FPGA emulator reports an
/// accelerator, and a layer over a software renderer, such as Zink or clvk, reports a GPU.
inline bool is_software_device(std::string_view name) {
  return std::ranges::any_of(std::array{"llvmpipe", "softpipe", "SwiftShader", "FPGA Emulation"},
                             [&](std::string_view part) { return name.contains(part); });
}

}  // namespace gpuworth::gpu
