#pragma once

#include <span>

#include "backends/portable/portable_methods.h"

/// The methods of the operations that have no native GPU kernels.
namespace gpuworth::portable {

/// For every backend.
std::span<const PortableKernel> get_naive_kernels();
/// For GPU backends only: they read whole 16-byte vectors, past the end of an array.
std::span<const PortableKernel> get_tuned_kernels();

// The tuned methods use these too.
void add_naive_transpose_passes(PassList& passes);
void add_naive_blur_passes(PassList& passes);

}  // namespace gpuworth::portable
