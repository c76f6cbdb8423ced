#pragma once

#include "backends/cuda/tensor/ptx.cuh"

namespace gpuworth::cuda::tensor {

/// A position in a circular buffer of stages. The barriers' phase flips each time it wraps.
template <unsigned stage_count>
struct PipelineState {
  unsigned index = 0;
  unsigned phase = 0;

  __device__ void advance() {
    index = index + 1 == stage_count ? 0 : index + 1;
    phase ^= index == 0 ? 1 : 0;
  }
};

/// A circular buffer in shared memory, between warps that fill its stages and warps that read them.
template <class Stage, unsigned stage_count>
struct StageQueue {
  using State = PipelineState<stage_count>;

  Stage stages[stage_count];
  ptx::Barrier full[stage_count];
  ptx::Barrier empty[stage_count];

  /// Takes the arrivals that complete each barrier's phase.
  __device__ void init(unsigned full_count, unsigned empty_count) {
#pragma unroll
    for (unsigned index = 0; index < stage_count; ++index) {
      full[index].init(full_count);
      empty[index].init(empty_count);
    }
  }
  __device__ Stage& wait_until_empty(State state) {
    empty[state.index].wait(state.phase ^ 1);
    return stages[state.index];
  }
  __device__ Stage& wait_until_full(State state) {
    full[state.index].wait(state.phase);
    return stages[state.index];
  }
};

}  // namespace gpuworth::cuda::tensor
