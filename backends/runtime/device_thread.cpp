#include "backends/runtime/device_thread.h"

#include <atomic>
#include <cstdlib>

#include "core/base/error.h"

namespace gpuworth::portable {
namespace {

std::atomic<bool> is_closing;

}  // namespace

DeviceThread::DeviceThread(const BackendDescriptor& backend, size_t index) {
  wait_for([&] { device_ = backend.open_device(index, {}); });
  // Handlers run last first, so this one comes before any that the driver has just registered.
  std::atexit([] { is_closing = true; });
}

void DeviceThread::perform(const std::function<void(gpu::GpuDevice&)>& work) {
  wait_for([&] { work(static_cast<gpu::GpuDevice&>(*device_)); });
}

void DeviceThread::wait_for(const std::function<void()>& work) {
  std::packaged_task<void()> task(work);
  std::future<void> done = task.get_future();
  {
    const std::scoped_lock lock(mutex_);
    queue_.push_back(std::move(task));
  }
  has_work_.notify_one();
  try {
    done.get();
  } catch (const ProcessRestartError& error) {
    throw MethodError(error.status(), "{}; the process must restart before it can use this backend again",
                      error.what());
  }
}

void DeviceThread::serve(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (has_work_.wait(lock, stop, [&] { return !queue_.empty(); })) {
    std::packaged_task<void()> task = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    task();
    lock.lock();
  }
}

bool drivers_are_closing() { return is_closing; }

}  // namespace gpuworth::portable
