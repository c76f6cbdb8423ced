// A backend that calls itself a GPU, and runs its kernels on the calling thread.

#include "backends/cpu/host_run.h"
#include "tests/extension/extension.h"

namespace gpuworth::extension {
namespace {

class EmulatorDevice final : public Device {
 public:
  [[nodiscard]] const DeviceInfo& get_info() const override { return info_; }
  [[nodiscard]] std::vector<Transfer> get_transfer_modes() const override { return {Transfer::pageable}; }
  std::unique_ptr<Run> prepare(const MethodDescriptor& method, const Shape& shape, RunConfig /*config*/) override {
    const auto kernel = std::any_cast<EmulatorKernel>(method.kernel);
    return std::make_unique<cpu::HostRun>(shape,
                                          [kernel](const cpu::Call& call) { kernel(call.shape, call.operands); });
  }

 private:
  DeviceInfo info_{"emulator:0", "Emulated GPU", DeviceKind::gpu, "1.0"};
};

}  // namespace

BackendDescriptor describe_emulator_backend() {
  return {.name = "emulator",
          .colour = {0xFF00FF, 0xFF00FF},
          .find_devices = [](const DeviceOptions&) { return std::vector{EmulatorDevice().get_info()}; },
          .open_device = [](size_t, const DeviceOptions&) { return std::make_unique<EmulatorDevice>(); }};
}

}  // namespace gpuworth::extension
