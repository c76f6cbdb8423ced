#include "tests/support/faulty_backend.h"

#include <sys/prctl.h>

#include <cmath>
#include <csignal>
#include <cstdlib>
#include <thread>
#include <utility>

#include "backends/cpu/host_run.h"
#include "core/backend/method_table.h"
#include "core/base/error.h"
#include "core/operations/add/add.h"

namespace gpuworth {
namespace {

using cpu::Call;

/// Like a CUDA context after a fault, the process cannot run anything once this is set.
bool is_context_lost = false;

/// Adds all but the last `skipped` pairs, and returns the end of the output.
float* add(const Call& call, size_t skipped = 0) {
  if (is_context_lost) throw MethodError(Status::failed, "the context is lost");
  const size_t count = call.shape.get_element_count();
  auto* sum = call.get_output<float>();
  for (size_t i = 0; i + skipped < count; ++i) sum[i] = call.get_input<float>(0)[i] + call.get_input<float>(1)[i];
  return sum + count;
}

void hang() {
  prctl(PR_SET_NAME, "hanging");  // For tests to wait on.
  while (true) std::this_thread::sleep_for(std::chrono::seconds(1));
}

void right_only_at_first(const Call& call) {
  static bool has_run = false;
  if (!has_run) add(call);
  has_run = true;
}

void slow_at_first(const Call& call) {
  static bool has_run = false;
  if (!std::exchange(has_run, true) && std::getenv("FAULTY_LOADS_SLOWLY") != nullptr)
    std::this_thread::sleep_for(std::chrono::milliseconds(1500));
  add(call);
}

void right_unless_told(const Call& call) {
  if (call.shape.n < 1000 && std::getenv("FAULTY_HANGS_WHEN_SMALL") != nullptr) hang();
  add(call);
}

std::vector<MethodDescriptor> describe_faulty_methods() {
  MethodTable table("faulty", "", "");
  const auto add_method = [&](const char* name, const char* description, const cpu::Kernel& kernel,
                              MethodRole role = MethodRole::step) {
    table.add(add_operation, name, role, description, kernel);
  };
  add_method("hang", "Never returns.", [](const Call&) { hang(); });
  add_method("crash", "Dies.", [](const Call&) { std::raise(SIGSEGV); });
  add_method("overrun", "Writes past the end.", [](const Call& call) { *add(call) = 0; });
  add_method("underrun", "Writes before the start.",
             [](const Call& call) { (add(call) - call.shape.get_element_count())[-1] = 0; });
  add_method("nan", "Returns a NaN.", [](const Call& call) { add(call)[-1] = NAN; });
  add_method("short", "Leaves one sum unwritten.", [](const Call& call) { add(call, 1); });
  add_method("once", "Does nothing after its first run.", right_only_at_first);
  add_method("sticky", "Breaks its process.", [](const Call& call) {
    is_context_lost = true;
    add(call);
  });
  add_method("library", "Loads in its first run.", slow_at_first, MethodRole::vendor);
  add_method("tuned", "Is right.", right_unless_told, MethodRole::tuned);
  return table.take_methods();
}

class FaultyDevice final : public Device {
 public:
  [[nodiscard]] const DeviceInfo& get_info() const override { return info_; }
  [[nodiscard]] std::vector<Transfer> get_transfer_modes() const override { return {Transfer::none}; }
  std::unique_ptr<Run> prepare(const MethodDescriptor& method, const Shape& shape, RunConfig /*config*/) override {
    return std::make_unique<cpu::HostRun>(shape, std::any_cast<cpu::Kernel>(method.kernel));
  }

 private:
  DeviceInfo info_{"faulty:0", "=a \"device\", 100% ##odd"};
};

std::vector<DeviceInfo> find_faulty_devices(const DeviceOptions& /*options*/) {
  if (std::getenv("FAULTY_PROBE_CRASHES") != nullptr) std::abort();
  if (std::getenv("FAULTY_PROBE_HANGS") != nullptr) hang();
  return {FaultyDevice().get_info()};
}

}  // namespace

BackendDescriptor describe_faulty_backend() {
  return {.name = "faulty",
          .install_hint = "nothing",
          .methods = describe_faulty_methods(),
          .find_devices = find_faulty_devices,
          .open_device = [](size_t, const DeviceOptions&) { return std::make_unique<FaultyDevice>(); }};
}

}  // namespace gpuworth
