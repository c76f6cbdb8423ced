#include "backends/cpu/backend.h"
#include "backends/cpu/call.h"
#include "backends/portable/operation_kernels.h"
#include "core/operations/add/add.h"
#include "core/operations/blur/blur.h"
#include "core/operations/flip/flip.h"
#include "core/operations/histogram/histogram.h"
#include "core/operations/mandelbrot/mandelbrot.h"
#include "core/operations/matmul/matmul.h"
#include "core/operations/nbody/nbody.h"
#include "core/operations/sum/sum.h"
#include "core/operations/transpose/transpose.h"

namespace gpuworth::cpu {

using KernelFunction = void(const Call&);
KernelFunction flip_loop, flip_memcpy, flip_tuned, add_loop, add_tuned;
KernelFunction matmul_loop, matmul_reordered, matmul_blocked, matmul_simd, matmul_threads, matmul_openblas;
KernelFunction transpose_loop, sum_loop, histogram_loop, blur_loop, mandelbrot_loop, nbody_loop;
KernelFunction sum_tuned, histogram_tuned, blur_tuned, mandelbrot_tuned, nbody_tuned;
std::vector<NamedKernel> list_matmul_kernels(const Shape& shape);
std::vector<NamedKernel> list_transpose_kernels(const Shape& shape);
std::string openblas_missing();

std::vector<MethodDescriptor> describe_methods() {
  using enum MethodRole;
  MethodTable table("cpu", "backends/cpu", ".cpp");
  const auto add_portable = [&](const portable::PortableKernel& kernel) {
    portable::add_host_method(table, kernel,
                              Kernel([runner = portable::HostPassRunner(kernel)](const Call& call) mutable {
                                runner.run_passes(call.shape, call.operands);
                              }));
  };

  const OperationDescriptor& flip = flip_operation;
  table.add(flip, "loop", baseline, "One core copies one pixel at a time.", Kernel(flip_loop));
  table.add(flip, "memcpy", naive, "One memcpy moves a whole row.", Kernel(flip_memcpy));
  table.add(flip, "tuned", tuned, "Every core copies rows, with streaming stores if the image exceeds the cache.",
            Kernel(flip_tuned));

  const OperationDescriptor& add = add_operation;
  table.add(add, "loop", baseline, "One core adds one pair of numbers at a time.", Kernel(add_loop));
  add_portable(portable::portable_add);
  table.add(add, "tuned", tuned, "Every core adds whole vectors, with streaming stores if the arrays exceed the cache.",
            Kernel(add_tuned));

  const OperationDescriptor& matmul = matmul_operation;
  table.add(matmul, "loop", baseline, "The three loops of the textbook, on one core.", Kernel(matmul_loop));
  add_portable(portable::portable_matmul);
  add_portable(portable::portable_tiled_matmul);
  table.add(matmul, "reordered", step, "Swapping two loops walks B along its rows, not down its columns.",
            Kernel(matmul_reordered));
  table.add(matmul, "blocked", step, "One block of B at a time stays in the cache.", Kernel(matmul_blocked));
  table.add(matmul, "simd", step, "A tile of C stays in vector registers, fed from packed panels.",
            Kernel(matmul_simd));
  table.add(matmul, "threads", step, "Each core takes a band of rows.", Kernel(matmul_threads));
  table
      .add(matmul, "tuned", tuned, "The cores share the packing, and a short trial picks the kernel for each shape.",
           KernelLister(list_matmul_kernels))
      .variants = {{"direct", table.get_source_path("matmul_direct")}};
  MethodDescriptor& openblas =
      table.add(matmul, "openblas", vendor, "Vendor library: OpenBLAS's SGEMM.", Kernel(matmul_openblas));
  openblas.element_types = {ElementType::f32};
  openblas.get_unavailable_reason = openblas_missing;

  table.add(transpose_operation, "loop", baseline, "One core reads along rows and writes down columns.",
            Kernel(transpose_loop));
  table.add(sum_operation, "loop", baseline, "One core adds one element at a time.", Kernel(sum_loop));
  table.add(histogram_operation, "loop", baseline, "One core increments one counter for each byte.",
            Kernel(histogram_loop));
  table.add(blur_operation, "loop", baseline, "One core adds 25 neighbours for each byte.", Kernel(blur_loop));
  table.add(mandelbrot_operation, "loop", baseline, "One core iterates one point at a time.", Kernel(mandelbrot_loop));
  table.add(nbody_operation, "loop", baseline, "One core takes one pair of bodies at a time.", Kernel(nbody_loop));
  std::ranges::for_each(portable::get_naive_kernels(), add_portable);
  table.add(transpose_operation, "tuned", tuned, "Every core transposes tiles that fit its cache.",
            KernelLister(list_transpose_kernels));
  table.add(sum_operation, "tuned", tuned, "Every core adds vectors into independent accumulators.", Kernel(sum_tuned));
  table.add(histogram_operation, "tuned", tuned, "Every core counts into tables of its own.", Kernel(histogram_tuned));
  table.add(blur_operation, "tuned", tuned, "Every core filters columns, then rows, with vectors of 16-bit sums.",
            Kernel(blur_tuned));
  table.add(mandelbrot_operation, "tuned", tuned, "Every core iterates three vectors of points at once.",
            Kernel(mandelbrot_tuned));
  table.add(nbody_operation, "tuned", tuned, "Every core takes a vector of bodies, with a fast reciprocal square root.",
            Kernel(nbody_tuned));
  return table.take_methods();
}

}  // namespace gpuworth::cpu
