#include "backends/gpu/dispatch_splitter.h"

#include <algorithm>

#include "backends/gpu/gpu_device.h"

namespace gpuworth::gpu {
namespace {

/// Dispatches grow until they take this long. The last doubling can reach twice that, which is half the watchdog's
/// time.
constexpr Milliseconds target_dispatch_time{125};
/// Limits the extrapolation from a range whose data fitted in the caches.
constexpr double max_growth_factor = 16;
/// A dispatch within this factor of the shortest one does not fill the device, so more groups cost it no time.
constexpr double max_latency_bound_factor = 1.25;

/// The largest box of at most `max_count` groups that starts at group `first`, counted along x, then y, then z.
GroupRange get_group_range(GridSize grid, size_t first, size_t max_count) {
  const auto [width, height, depth] = grid;
  const GridSize offset{first % width, first / width % height, first / (width * height)};
  if (offset[0] > 0 || max_count < width) return {offset, {std::min(max_count, width - offset[0]), 1, 1}};
  if (offset[1] > 0 || max_count < width * height)
    return {offset, {width, std::min(max_count / width, height - offset[1]), 1}};
  return {offset, {width, height, std::min(max_count / (width * height), depth - offset[2])}};
}

}  // namespace

std::shared_ptr<DispatchCalibration> CalibrationCache::get_calibration(const Arguments& arguments,
                                                                       LaunchGeometry geometry) {
  // What a kernel's time depends on, apart from the data. Floats are left out, since they seldom bound a loop.
  std::vector<size_t> key{geometry.group_size, geometry.group_count, geometry.group_count_y, geometry.group_count_z};
  for (const Binding& binding : arguments.buffers) key.push_back(static_cast<size_t>(binding.buffer->get_memory()));
  for (const Scalar& scalar : arguments.scalars) {
    if (const auto* value = std::get_if<uint32_t>(&scalar.value)) key.push_back(*value);
    if (const auto* value = std::get_if<int32_t>(&scalar.value)) key.push_back(static_cast<uint32_t>(*value));
  }
  if (key != key_) calibration_ = std::make_shared<DispatchCalibration>();
  key_ = std::move(key);
  return calibration_;
}

void DispatchSplitter::enqueue_launch(GridSize grid, DispatchCalibration& calibration, const Dispatch& dispatch) {
  if (calibration.max_group_count == 0) {
    calibration = run_and_calibrate(grid, dispatch);
    return;
  }
  for (size_t first = 0; first < count_groups(grid);) {
    const GroupRange range = get_group_range(grid, first, calibration.max_group_count);
    const Milliseconds estimate = calibration.time_per_group * static_cast<double>(count_groups(range.count));
    // A watchdog times a whole job, which can hold many dispatches.
    if (unflushed_time_ > Milliseconds{} && unflushed_time_ + estimate > target_dispatch_time) {
      flush_();
      unflushed_time_ = {};
    }
    dispatch(range);
    unflushed_time_ += estimate;
    first += count_groups(range.count);
  }
}

DispatchCalibration DispatchSplitter::run_and_calibrate(GridSize grid, const Dispatch& dispatch) {
  wait_();
  unflushed_time_ = {};
  DispatchCalibration calibration{1, Milliseconds::max()};
  Milliseconds shortest_time = Milliseconds::max();
  size_t largest_count = 0;
  for (size_t first = 0; first < count_groups(grid);) {
    const GroupRange range = get_group_range(grid, first, calibration.max_group_count);
    const size_t count = count_groups(range.count);
    const Milliseconds time = time_of([&] {
      dispatch(range);
      wait_();
    });
    first += count;
    if (count >= largest_count) calibration.time_per_group = time / static_cast<double>(count);
    largest_count = std::max(largest_count, count);

    shortest_time = std::min(shortest_time, time);
    if (first == 1 && time > target_dispatch_time) continue;  // The driver may have compiled, so time one group again.
    const Milliseconds budget = std::max(target_dispatch_time, max_latency_bound_factor * shortest_time);
    const auto scale_count = [&](double factor) { return static_cast<size_t>(static_cast<double>(count) * factor); };
    if (time <= budget) {
      const double factor = time * max_growth_factor <= target_dispatch_time
                                ? max_growth_factor
                                : std::max(2.0, target_dispatch_time / time);
      calibration.max_group_count = std::max(calibration.max_group_count, scale_count(factor));
    } else if (time > 2 * budget) {
      calibration.max_group_count = std::max<size_t>(1, scale_count(budget / time));
    }
  }
  return calibration;
}

}  // namespace gpuworth::gpu
