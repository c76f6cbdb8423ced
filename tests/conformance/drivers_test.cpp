// A short pass over every code path that depends on the driver. tests/cli/test_drivers.py repeats it on imitated
// drivers.

#include <gtest/gtest.h>

#include "backends/gpu/gpu_device.h"
#include "tests/conformance/subject.h"

namespace gpuworth::conformance {
namespace {

/// Each has many work-groups, and rows that are not aligned.
const std::array driver_test_shapes{Shape{&flip_operation, ElementType::rgb8, 701, 67},
                                    Shape{&add_operation, ElementType::f32, 1, 100'003},
                                    Shape{&matmul_operation, ElementType::f32, 261, 131, 19}};

TEST(Drivers, EveryMethodIsCorrectInItsFirstAndLaterRuns) {
  for (const Shape& shape : driver_test_shapes) {
    for_each_method(*shape.operation, [&](Device& device, const MethodDescriptor& method) {
      if (method.role != MethodRole::vendor) expect_correct(device, method, shape);
    });
  }
}

TEST(Drivers, OverlappedAndMappedTransfersAreCorrect) {
  // Large enough for several partitions in `staged`. The second flip's are aligned to 16 KiB.
  for (const Shape& shape :
       {Shape{&flip_operation, ElementType::rgb8, 2051, 1031}, Shape{&flip_operation, ElementType::rgba8, 1536, 1024},
        Shape{&add_operation, ElementType::f32, 1, 1'100'003},
        Shape{&matmul_operation, ElementType::f32, 120'001, 17, 2}}) {
    const Inputs inputs = generate_inputs(shape, Fill::exact, 1);
    for_each_method(*shape.operation, [&](Device& device, const MethodDescriptor& method) {
      if (method.role != MethodRole::naive) return;
      for (const Transfer transfer : device.get_transfer_modes()) expect_correct(device, method, inputs, transfer);
    });
  }
}

// With cold host caches, a vendor library can take over 100 µs to enqueue its kernel.
TEST(Drivers, CudaKernelTimeExcludesASlowEnqueue) {
  if (subject().backend.name != "cuda") GTEST_SKIP();
  static constexpr Milliseconds enqueue_time{0.4};
  const auto enqueue_nothing = [] {
    for (const auto start = Clock::now(); Clock::now() - start < enqueue_time;) {
    }
  };
  const auto device = subject().backend.open_device(0, subject().options);
  Milliseconds shortest_time = enqueue_time;
  for (size_t index = 0; index < 50; ++index)
    shortest_time = std::min(shortest_time, dynamic_cast<gpu::GpuDevice&>(*device).measure_time(enqueue_nothing));
  EXPECT_LT(shortest_time, enqueue_time / 4);
}

}  // namespace
}  // namespace gpuworth::conformance
