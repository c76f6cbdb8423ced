#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#include <CL/opencl.hpp>
#include <functional>

#include "backends/gpu/dispatch_splitter.h"
#include "backends/gpu/gpu_device.h"

namespace gpuworth::opencl {

/// Throws `MethodError` unless `status` is success.
void check(cl_int status, std::string_view doing);

/// Every device of every platform. Throws `MethodError` if there are none.
std::vector<cl::Device> all_devices();
DeviceInfo describe(const cl::Device& device, size_t index);

/// A vendor library's work, as a grid of output tiles that can be split like the work-groups of a launch.
struct LibraryCall {
  gpu::GridSize grid;
  std::function<cl::Event(const gpu::GroupRange&)> enqueue_tiles;  ///< Returns the last event.
};
/// `buffers` are the inputs, then the outputs.
using LibraryBinder = LibraryCall (*)(const cl::CommandQueue& queue, const Shape& shape,
                                      const std::vector<cl::Buffer>& buffers);
/// The method that runs a library's call.
gpu::Binder make_library_binder(LibraryBinder bind);

LibraryCall bind_clblast(const cl::CommandQueue& queue, const Shape& shape, const std::vector<cl::Buffer>& a_b_c);
std::string clblast_missing();

}  // namespace gpuworth::opencl
