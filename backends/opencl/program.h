#pragma once

#include "backends/gpu/dispatch_splitter.h"
#include "backends/opencl/api.h"

namespace gpuworth::opencl {

/// Enqueues the groups of `range`, in the group size of `geometry`.
using Enqueue =
    std::function<void(const cl::Kernel&, const gpu::LaunchGeometry& geometry, const gpu::GroupRange& range)>;

/// Throws `MethodError` with the compiler's log. Without a `splitter`, every launch is one dispatch.
std::shared_ptr<gpu::Program> build_program(const cl::Context& context, const KernelSource& source, Enqueue enqueue,
                                            gpu::DispatchSplitter* splitter);

}  // namespace gpuworth::opencl
