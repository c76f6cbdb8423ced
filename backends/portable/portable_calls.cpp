// Binds each write-once kernel to its operation's arrays and sizes.

#include "backends/portable/add_portable.h"
#include "backends/portable/matmul_portable.h"
#include "backends/portable/portable_methods.h"
#include "core/operations/add/add.h"
#include "core/operations/matmul/matmul.h"

namespace gpuworth::portable {
namespace {

void add_add_passes(PassList& passes) {
  with_number_type(passes.get_shape().type, [&]<class T>(T) {
    passes.add_pass(add_kernel(), Range{passes.get_shape().get_element_count()}, passes.get_input(0).as_input<T>(),
                    passes.get_input(1).as_input<T>(), passes.get_output().as_output<T>());
  });
}

void add_matmul_passes(PassList& passes) {
  const Shape& shape = passes.get_shape();
  const auto to_u32 = [](size_t value) { return static_cast<uint32_t>(value); };
  with_number_type(shape.type, [&]<class T>(T) {
    passes.add_pass(matmul_kernel<T>(), Range{shape.n, shape.m, shape.batch}, passes.get_input(0).as_input<T>(),
                    passes.get_input(1).as_input<T>(), passes.get_output().as_output<T>(), to_u32(shape.n),
                    to_u32(shape.k), to_u32(get_a_stride(shape)), to_u32(get_b_stride(shape)));
  });
}

}  // namespace

const PortableKernel portable_add{&add_operation, add_add_passes};
const PortableKernel portable_matmul{&matmul_operation, add_matmul_passes};

}  // namespace gpuworth::portable
