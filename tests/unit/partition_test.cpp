#include <gtest/gtest.h>

#include "core/base/random.h"
#include "core/operations/operation_descriptor.h"
#include "tests/support/test_registry.h"

namespace gpuworth {
namespace {

TEST(Partitions, TileTheOutputAndStayAlignedInsideTheirArrays) {
  auto draw = [index = uint64_t{0}](size_t max) mutable { return 1 + random_bits(5, index++) % max; };
  for (int round = 0; round < 600; ++round) {
    const std::array<Shape, 3> shapes{{{&flip_operation, ElementType::rgb8, draw(3000), draw(300)},
                                       {&add_operation, ElementType::f32, draw(3000), draw(300)},
                                       {&matmul_operation, ElementType::u32, draw(900), draw(50), draw(50),
                                        draw(2) == 1 ? 1 : draw(900), draw(4) == 1}}};
    const Shape& shape = shapes.at(round % 3);
    const size_t count = draw(20);
    SCOPED_TRACE(format_problem_title(shape));

    const ArrayDescriptors whole = describe_arrays(shape);
    const std::vector<Partition> partitions = partition_problem(shape, count);
    EXPECT_LE(partitions.size(), count);
    size_t covered_bytes = 0;
    for (const auto& [part_shape, ranges] : partitions) {
      const ArrayDescriptors part = describe_arrays(part_shape);
      EXPECT_EQ(ranges.outputs[0], (Range{covered_bytes, part.outputs[0].get_byte_count()}));
      EXPECT_EQ(ranges.outputs[0].offset % partition_alignment, 0);
      covered_bytes += ranges.outputs[0].size;
      for (size_t index = 0; index < whole.inputs.size(); ++index) {
        const Range range = ranges.inputs.at(index);
        EXPECT_EQ(range.size, part.inputs[index].get_byte_count());
        EXPECT_LE(range.offset + range.size, whole.inputs[index].get_byte_count());
        EXPECT_TRUE(shape.operation == &flip_operation || range.offset % partition_alignment == 0);
      }
    }
    EXPECT_EQ(covered_bytes, whole.outputs[0].get_byte_count());
  }
}

}  // namespace
}  // namespace gpuworth
