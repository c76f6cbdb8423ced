#pragma once

#include "core/results/result.h"

namespace gpuworth {

/// A result_set as `bench` prints it: title, devices, one row a method, and the verdict.
std::string format_result_table(const ResultSet& result_set);

/// " · 16 operations per upload", or nothing for one.
std::string format_operation_count_suffix(const ResultSet& result_set);
/// A line for each device in the result_set.
std::string format_device_lines(const ResultSet& result_set);
/// "NVIDIA H100 (GPU)", "llvmpipe (CPU)".
std::string format_device_label(const DeviceInfo& device);

}  // namespace gpuworth
