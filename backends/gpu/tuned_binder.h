#pragma once

#include "backends/gpu/gpu_device.h"

namespace gpuworth::gpu {

struct NamedBinder {
  std::string name;
  Binder bind;
};

/// The variant that is fastest on scratch buffers of `sample_shape`, or that the cache names. The first is the default.
const Binder& select_binder(GpuDevice& device, const Shape& sample_shape, const std::vector<NamedBinder>& variants);

/// The method that times the launches of `plan_default` and `list_variants` at the first use of a shape class, and
/// from then on takes the fastest.
Binder make_tuned_binder(Planner plan_default, VariantLister list_variants);

}  // namespace gpuworth::gpu
