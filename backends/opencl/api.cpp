#include "backends/opencl/api.h"

#include "backends/gpu/software_device.h"
#include "core/base/error.h"

namespace gpuworth::opencl {
namespace {

std::string_view describe_error(cl_int status) {
  switch (status) {
    case CL_DEVICE_NOT_AVAILABLE:
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
    case CL_INVALID_COMMAND_QUEUE:
      return ": the device was lost, or an earlier command was aborted";
    case CL_OUT_OF_RESOURCES:
      return ": the device ran out of resources, or was reset after a fault or a watchdog timeout";
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
      return ": the driver rejected the work-group size";
    default:
      return "";
  }
}

}  // namespace

void check(cl_int status, std::string_view doing) {
  if (status == CL_SUCCESS) return;
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY) {
    throw MethodError(Status::unsupported, "OpenCL ran out of memory while {}", doing);
  }
  throw MethodError(Status::failed, "OpenCL error {} while {}{}", status, doing, describe_error(status));
}

std::vector<cl::Device> all_devices() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> devices;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> its_own;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &its_own);
    devices.insert(devices.end(), its_own.begin(), its_own.end());
  }
  if (!devices.empty()) return devices;
  throw MethodError(Status::unavailable, "{}",
                    platforms.empty()
                        ? "no OpenCL platform is installed"
                        : "no OpenCL platform has a device (PoCL has none if its cache folder is not writable)");
}

DeviceInfo describe(const cl::Device& device, size_t index) {
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  const std::string vendor = platform.getInfo<CL_PLATFORM_NAME>();
  const std::string name = device.getInfo<CL_DEVICE_NAME>();
  const bool is_gpu = (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) == 0 && !gpu::is_software_device(name);
  return {fmt::format("opencl:{}", index),
          vendor == "Portable Computing Language" ? (is_gpu ? "PoCL on " + name : "PoCL") : name,
          is_gpu ? DeviceKind::gpu : DeviceKind::cpu,
          fmt::format("{} {}", vendor, device.getInfo<CL_DRIVER_VERSION>()),
          device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
          (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_DENORM) == 0};
}

}  // namespace gpuworth::opencl
