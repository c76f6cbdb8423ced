#pragma once

#include <array>
#include <functional>

#include "backends/gpu/program.h"
#include "core/base/units.h"

namespace gpuworth::gpu {

/// Work-group counts or indices along x, y and z.
using GridSize = std::array<size_t, 3>;

inline size_t count_groups(GridSize size) { return size[0] * size[1] * size[2]; }

/// The work-groups of a launch that one dispatch runs.
struct GroupRange {
  GridSize offset;
  GridSize count;
};

/// What the first run of a launch measured.
struct DispatchCalibration {
  size_t max_group_count = 0;  ///< In one dispatch. 0 until it is measured.
  Milliseconds time_per_group{};
};

/// Keeps a program's latest calibration, so that binding the same launch again does not measure it again.
class CalibrationCache {
 public:
  std::shared_ptr<DispatchCalibration> get_calibration(const Arguments& arguments, LaunchGeometry geometry);

 private:
  std::vector<size_t> key_;
  std::shared_ptr<DispatchCalibration> calibration_;
};

/// Splits launches into dispatches that end before a 500 ms watchdog resets the GPU, as on Mali, Adreno and VideoCore.
/// The first run of a launch times growing ranges of its work-groups, and runs each group once. Later runs never wait,
/// and a launch that is short on this device is one dispatch.
class DispatchSplitter {
 public:
  using Dispatch = std::function<void(const GroupRange&)>;

  /// `wait` returns when the compute queue is empty. `flush` submits what it holds as one job.
  DispatchSplitter(std::function<void()> wait, std::function<void()> flush)
      : wait_(std::move(wait)), flush_(std::move(flush)) {}

  void enqueue_launch(GridSize grid, DispatchCalibration& calibration, const Dispatch& dispatch);

 private:
  DispatchCalibration run_and_calibrate(GridSize grid, const Dispatch& dispatch);

  std::function<void()> wait_;
  std::function<void()> flush_;
  Milliseconds unflushed_time_{};  ///< An upper bound, since the device may have flushed by itself.
};

}  // namespace gpuworth::gpu
