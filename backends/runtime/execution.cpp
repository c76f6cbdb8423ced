#include "backends/runtime/execution.h"

#include <tbb/task_arena.h>

#include <set>

#include "backends/gpu/compiled_plan.h"
#include "backends/runtime/devices.h"
#include "core/backend/backend_registry.h"
#include "core/base/error.h"

namespace gpuworth::portable {
namespace {

using detail::Storage;

bool overlap(std::span<std::byte> a, std::span<std::byte> b) {
  const std::less<> before;
  return !a.empty() && !b.empty() && before(a.data(), b.data() + b.size()) && before(b.data(), a.data() + a.size());
}

}  // namespace

Execution::Execution(Call call) : call_(std::move(call)) {
  std::set<Storage*> in_locking_order;
  for (size_t i = 0; i < call_.arguments.size(); ++i) {
    Argument& argument = call_.arguments[i];
    if (argument.role == Role::scalar) continue;
    const bool is_resident = argument.storage != nullptr;
    const Array array{i, is_resident ? argument.storage : &borrowed_.emplace_back(argument), argument.role != Role::in,
                      is_resident};
    for (const Array& other : arrays_) {
      // The CPU would see one array where a GPU sees two.
      if ((array.is_written || other.is_written) && overlap(array.storage->host(), other.storage->host())) {
        throw Error(fmt::format("{} and {} share memory, and one is written; pass the array once, as inout()",
                                argument_name(call_, other.argument), argument_name(call_, i)));
      }
    }
    argument.data = array.storage->host().data();
    arrays_.push_back(array);
    in_locking_order.insert(array.storage);
  }
  for (Storage* storage : in_locking_order) locks_.emplace_back(storage->mutex);
}

Report Execution::attempt(const DeviceInfo& device) {
  Report report;
  report.device = device.id;
  report.device_name = device.name;
  report.on_gpu = device.kind == DeviceKind::gpu;
  get_registry().get_backend(device.id).is_host ? run_on_host(report) : run_on(get_device_thread(device), report);
  return report;
}

void Execution::run_on_host(Report& report) {
  report.download = time_of([&] {
    for (const Array& array : arrays_) report.bytes_downloaded += array.storage->bring_home();
  });
  for (const Array& array : arrays_) {
    if (array.is_written) array.storage->changed_on_host();
  }
  // Isolated, or a caller that uses TBB too might be handed a task that waits for the arrays it has locked.
  report.kernel = time_of([&] { tbb::this_task_arena::isolate([&] { run_on_threads(plan_); }); });
}

void Execution::run_on(DeviceThread& device_thread, Report& report) {
  uint32_t stray_argument = 0;
  Storage stray({.role = Role::inout, .type = Type::u32, .size = 1, .data = &stray_argument});
  stray.move_to(&device_thread);
  report.download = time_of([&] {
    for (const Array& array : arrays_) report.bytes_downloaded += array.storage->move_to(&device_thread);
  });
  device_thread.perform([&](gpu::GpuDevice& device) { run_on(device, stray, report); });
  plan_.throw_if_out_of_bounds(stray_argument);
}

void Execution::run_on(gpu::GpuDevice& device, Storage& stray, Report& report) {
  const size_t compilations = device.get_compilation_count();
  const auto start = Clock::now();
  // PoCL 6.0's optimiser aborts on some right programs, which here would take the caller's process with it.
  const bool may_abort = device.get_info().driver.starts_with("Portable Computing Language 6.0");
  const CompiledPlan compiled(device, plan_, may_abort ? "#pragma clang optimize off" : "");
  report.compile = Clock::now() - start;
  report.compiled = device.get_compilation_count() > compilations;
  report.source = compiled.source();
  if (call_.range.threads() == 0) return;

  std::vector<gpu::Binding> buffers;
  report.upload = time_of([&] {
    for (const Array& array : arrays_) {
      buffers.push_back(array.storage->binding(device));
      if (!plan_.overwrites(array.argument)) report.bytes_uploaded += array.storage->upload(device);
    }
    if (!plan_.checks_subscripts()) return;
    buffers.push_back(stray.binding(device));
    stray.upload(device);
  });
  const std::function<void()> enqueue = compiled.bind(buffers);
  report.kernel = time_of(enqueue);

  // From here on the arrays may be half written, so no other device can take over.
  for (const Array& array : arrays_) {
    if (array.is_written) array.storage->changed_on_device();
  }
  if (plan_.checks_subscripts()) stray.changed_on_device();
  try {
    report.kernel += time_of([&] { device.wait_for_queue(gpu::QueueKind::compute); });
    report.download += time_of([&] {
      stray.download(device);
      for (const Array& array : arrays_) {
        if (!array.is_resident) report.bytes_downloaded += array.storage->download(device);
      }
    });
  } catch (const MethodError& error) {
    throw Error(fmt::format("{} failed on {}: {}", call_.name, report.device, error.what()));
  }
  for (Storage& storage : borrowed_) storage.recycle_buffer(device);
}

}  // namespace gpuworth::portable
