#include "backends/runtime/device_thread.h"

#include <gmock/gmock.h>

#include "core/base/error.h"

namespace gpuworth::portable {
namespace {

TEST(LibraryErrors, AStickyErrorSaysThatTheProcessMustRestart) {
  BackendDescriptor backend;
  backend.open_device = [](size_t, const DeviceOptions&) -> std::unique_ptr<Device> {
    throw ProcessRestartError("an illegal address");
  };
  EXPECT_THAT([&] { const DeviceThread thread(backend, 0); },
              testing::ThrowsMessage<MethodError>(testing::HasSubstr("an illegal address; the process must restart")));
}

}  // namespace
}  // namespace gpuworth::portable
