#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "backends/gpu/gpu_device.h"
#include "core/backend/backend_descriptor.h"

namespace gpuworth::portable {

/// An open device, and the one thread that ever touches it. So calls from many threads run one at a time, and
/// no caller's GL context or current CUDA device is disturbed. They last as long as the process.
class DeviceThread {
 public:
  /// Throws `MethodError` if the device will not open.
  DeviceThread(const BackendDescriptor& backend, size_t index);
  DeviceThread(const DeviceThread&) = delete;
  DeviceThread& operator=(const DeviceThread&) = delete;

  /// Waits for `work`, and throws what it throws.
  void perform(const std::function<void(gpu::GpuDevice&)>& work);

 private:
  void wait_for(const std::function<void()>& work);
  void serve(const std::stop_token& stop);

  std::unique_ptr<Device> device_;
  std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::deque<std::packaged_task<void()>> queue_;
  std::jthread thread_{std::bind_front(&DeviceThread::serve, this)};
};

/// True once `exit` has begun to shut the drivers down, after which nothing may be handed back to them.
bool drivers_are_closing();

}  // namespace gpuworth::portable
