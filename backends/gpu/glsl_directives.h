#pragma once

#include "core/backend/kernel_source.h"

namespace gpuworth::gpu {

/// GLSL requires #version first, which the device supplies, and #extension before any declaration. This removes the
/// former from a user's text and moves the latter into the preamble. No line number changes.
void relocate_glsl_directives(KernelSource& source);

}  // namespace gpuworth::gpu
