// Binds each naive kernel to its operation's arrays and sizes.

#include "backends/portable/blur_naive.h"
#include "backends/portable/histogram_naive.h"
#include "backends/portable/mandelbrot_naive.h"
#include "backends/portable/nbody_naive.h"
#include "backends/portable/operation_kernels.h"
#include "backends/portable/sum_naive.h"
#include "backends/portable/transpose_naive.h"
#include "core/operations/histogram/histogram.h"
#include "core/operations/sum/sum.h"
#include "core/operations/transpose/transpose.h"

namespace gpuworth::portable {

void add_naive_transpose_passes(PassList& passes) {
  // As u32, the bits of a subnormal or a NaN survive on every device.
  passes.add_pass(make_naive_transpose_kernel(), Range{passes.get_shape().n, passes.get_shape().m},
                  passes.get_input(0).as_input<uint32_t>(), passes.get_output().as_output<uint32_t>());
}

void add_naive_blur_passes(PassList& passes) {
  const Shape& shape = passes.get_shape();
  passes.add_pass(make_naive_blur_kernel(), Range{size_of(shape.type), shape.n, shape.m},
                  passes.get_input(0).as_input<uint8_t>(), passes.get_output().as_output<uint8_t>());
}

namespace {

void add_naive_sum_passes(PassList& passes) {
  with_number_type(passes.get_shape().type, [&]<class T>(T) {
    size_t count = passes.get_shape().get_element_count();
    std::array scratch{passes.allocate_scratch(divide_up(count, 2) * sizeof(T)),
                       passes.allocate_scratch(divide_up(count, 4) * sizeof(T))};
    ArrayHandle terms = passes.get_input(0);
    do {
      const size_t sum_count = divide_up(count, 2);
      const ArrayHandle sums = sum_count == 1 ? passes.get_output() : scratch[0];
      passes.add_pass(make_naive_sum_kernel<T>(), Range{sum_count}, terms.as_input<T>(), sums.as_output<T>(),
                      static_cast<uint32_t>(count));
      terms = sums;
      count = sum_count;
      std::swap(scratch[0], scratch[1]);
    } while (count > 1);
  });
}

void add_naive_histogram_passes(PassList& passes) {
  const Shape& shape = passes.get_shape();
  const ArrayHandle counts = passes.get_output();
  passes.add_pass(make_clear_kernel(), Range{counts.byte_count / sizeof(uint32_t)}, counts.as_output<uint32_t>());
  passes.add_pass(make_naive_histogram_kernel(size_of(shape.type)), Range{shape.get_element_count()},
                  passes.get_input(0).as_input<uint8_t>(), counts.as_inout<uint32_t>());
}

void add_naive_mandelbrot_passes(PassList& passes) {
  passes.add_pass(make_naive_mandelbrot_kernel(), Range{passes.get_shape().n, passes.get_shape().m},
                  passes.get_input(0).as_input<float>(), passes.get_output().as_output<uint32_t>());
}

void add_naive_nbody_passes(PassList& passes) {
  passes.add_pass(make_naive_nbody_kernel(), Range{passes.get_shape().n}, passes.get_input(0).as_input<float>(),
                  passes.get_output().as_output<float>());
}

}  // namespace

std::span<const PortableKernel> get_naive_kernels() {
  constexpr MethodRole naive = MethodRole::naive;
  static const std::vector<PortableKernel> kernels{
      {&transpose_operation, add_naive_transpose_passes, "naive", naive,
       "One thread copies one element: the reads are coalesced, and the writes strided."},
      {&sum_operation, add_naive_sum_passes, "naive", naive,
       "One thread adds two elements, and each launch halves the array."},
      {&histogram_operation, add_naive_histogram_passes, "naive", naive,
       "One thread takes one pixel, and all increment the same counters atomically."},
      {&blur_operation, add_naive_blur_passes, "naive", naive, "One thread loads 25 neighbours for one byte."},
      {&mandelbrot_operation, add_naive_mandelbrot_passes, "naive", naive,
       "One thread iterates one point, and tests it after each iteration."},
      {&nbody_operation, add_naive_nbody_passes, "naive", naive,
       "One thread takes one body, and loads every other from memory."}};
  return kernels;
}

}  // namespace gpuworth::portable
