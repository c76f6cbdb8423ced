#include "backends/registry/builtin_registry.h"

#include "backends/cpu/backend.h"
#include "backends/cuda/backend.h"
#include "backends/gl/backend.h"
#include "backends/opencl/backend.h"
#include "core/operations/add/add.h"
#include "core/operations/blur/blur.h"
#include "core/operations/flip/flip.h"
#include "core/operations/histogram/histogram.h"
#include "core/operations/mandelbrot/mandelbrot.h"
#include "core/operations/matmul/judge.h"
#include "core/operations/matmul/matmul.h"
#include "core/operations/nbody/nbody.h"
#include "core/operations/sum/sum.h"
#include "core/operations/transpose/transpose.h"

namespace gpuworth {
namespace {

void add_classic_presets(BackendRegistry& registry) {
  using enum Transfer;
  registry.add_preset({"four-flips",
                       "Four ways to flip a small bitmap",
                       {{.operation = &flip_operation, .size = ProblemSize{320, 240}}},
                       {{"cpu/loop"}, {"cpu/memcpy"}, {"cuda/row-loop", pageable}, {"cuda/row-memcpy", pageable}}});
  registry.add_preset({"big-add",
                       "Array add through OpenGL ES, with copied and with shared buffers",
                       {{.operation = &add_operation, .size = ProblemSize{65535, 384}},
                        {.operation = &add_operation, .size = ProblemSize{262140, 384}}},
                       {{"cpu/loop"}, {"cpu/tuned"}, {"gl/tuned", pageable}, {"gl/tuned", mapped}},
                       GlApi::es});
  registry.add_preset(
      {"many-4x4",
       "Millions of 4x4 products",
       {{.operation = &matmul_operation, .size = ProblemSize{4}, .batch = 6'291'456}},
       {{"cpu/loop"}, {"cpu/tuned"}, {"cuda/naive"}, {"cuda/tuned"}, {"cuda/cublas"}, {"opencl/tuned"}, {"gl/tuned"}}});
  registry.add_preset({"tiles",
                       "Tiles in shared memory, over a batch of 256x256 matrices",
                       {{.operation = &matmul_operation, .size = ProblemSize{256}, .batch = 16}},
                       {{"cpu/loop"},
                        {"cpu/tuned"},
                        {"cuda/coalesced"},
                        {"cuda/tiled"},
                        {"cuda/tuned"},
                        {"opencl/tiled"},
                        {"gl/tiled"}}});
  registry.add_preset(
      {"judge",
       "The programming judge's row-cached product of 32-bit integers",
       {make_judge_problem(1024, 1, 2)},
       {{"cpu/loop"}, {"cpu/tuned"}, {"opencl/naive"}, {"opencl/row-cached"}, {"opencl/tuned"}, {"cuda/tuned"}}});
}

}  // namespace

BackendRegistry make_builtin_registry() {
  BackendRegistry registry;
  for (const auto* operation :
       {&flip_operation, &add_operation, &matmul_operation, &transpose_operation, &sum_operation, &histogram_operation,
        &blur_operation, &mandelbrot_operation, &nbody_operation})
    registry.add_operation(*operation);
  // Their colours follow Okabe and Ito's palette, and differ in lightness too.
  for (const auto describe :
       {cpu::describe_backend, cuda::describe_backend, opencl::describe_backend, gl::describe_backend})
    registry.add_backend(describe());
  add_classic_presets(registry);
  return registry;
}

}  // namespace gpuworth
