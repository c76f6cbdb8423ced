// The staging ring against plain copies, with sizes that wrap around it and end inside a slot.

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "backends/gpu/staging_ring.h"
#include "core/base/random.h"
#include "tests/conformance/subject.h"

namespace gpuworth::conformance {
namespace {

/// Sends a buffer up and back in `step_count` steps of random sizes, of which some are empty.
void expect_round_trip_preserves_bytes(gpu::GpuDevice& device, size_t word_count, size_t step_count) {
  std::vector<uint32_t> source(word_count);
  std::ranges::generate(source, [index = size_t{0}, step_count]() mutable { return random_bits(step_count, index++); });
  std::vector<uint32_t> destination(word_count);
  const size_t byte_count = word_count * sizeof(uint32_t);
  const auto on_device = device.allocate(gpu::Memory::device, byte_count);
  device.fill(*on_device, byte_count, std::byte{0xFF});
  device.wait_for_queue(gpu::QueueKind::compute);

  std::vector<size_t> bounds{0, byte_count};
  for (size_t index = 1; index < step_count; ++index)
    bounds.push_back(index % 5 == 0 ? bounds.back() : random_bits(word_count, index) % byte_count);
  std::ranges::sort(bounds);
  std::vector<gpu::StagedStep> steps(step_count);
  std::vector<size_t> launch_order;
  for (size_t index = 0; index < step_count; ++index) {
    const Range range{bounds[index], bounds[index + 1] - bounds[index]};
    steps[index] = {{{reinterpret_cast<std::byte*>(source.data()), on_device.get(), range}},
                    [&launch_order, index] { launch_order.push_back(index); },
                    {{reinterpret_cast<std::byte*>(destination.data()), on_device.get(), range}}};
  }
  gpu::StagingRing(device, step_count == 2 ? byte_count / 100 : 2 * byte_count).run_steps(steps);
  EXPECT_TRUE(source == destination) << byte_count << " bytes in " << step_count << " steps";
  std::vector<size_t> expected_order(step_count);
  std::iota(expected_order.begin(), expected_order.end(), 0);
  EXPECT_EQ(launch_order, expected_order);
}

TEST(Staging, EveryByteReturnsAndKernelsLaunchInOrder) {
  if (subject().backend.is_host) GTEST_SKIP();
  for (size_t index = 0; index < subject().device_count; ++index) {
    const auto device = subject().backend.open_device(index, subject().options);
    if (!std::ranges::contains(device->get_transfer_modes(), Transfer::staged)) continue;
    for (const size_t word_count : {1, 33'000, 1 << 22, 19'000'003}) {
      for (const size_t step_count : {1, 2, 23})
        expect_round_trip_preserves_bytes(dynamic_cast<gpu::GpuDevice&>(*device), word_count, step_count);
    }
  }
}

TEST(Staging, ARecycledBufferServesOneRequestOfItsSize) {
  if (subject().backend.is_host) GTEST_SKIP();
  const auto opened = subject().backend.open_device(0, subject().options);
  auto& device = dynamic_cast<gpu::GpuDevice&>(*opened);
  auto buffer = device.acquire_buffer(4096);
  const gpu::Buffer* recycled = buffer.get();
  device.recycle_buffer(std::move(buffer), 4096);
  const auto first = device.acquire_buffer(4096);
  const auto second = device.acquire_buffer(4096);
  EXPECT_EQ(first.get(), recycled);
  EXPECT_NE(second.get(), recycled);
}

}  // namespace
}  // namespace gpuworth::conformance
