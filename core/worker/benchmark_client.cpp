#include "core/worker/benchmark_client.h"

#include <algorithm>
#include <utility>

#include "core/base/file.h"
#include "core/base/system.h"

namespace gpuworth {
namespace {

constexpr size_t instance_memory_budget = 512 * mebibyte;
/// Past this there is no room for each worker to hold its own copy of a file's decoded contents.
constexpr size_t max_bytes_to_keep_inputs = 2 * instance_memory_budget;

/// A user's kernel has a worker to itself, so that its wild stores cannot make another method wrong.
std::string get_worker_name(std::string_view method) {
  return std::string(is_user_method_id(method) ? method : get_backend_name(method));
}

}  // namespace

BenchmarkClient::BenchmarkClient(const BackendRegistry& registry, DeviceSettings settings, bool runs_in_process,
                                 WorkerPool::CancellationCheck is_cancelled, StageListener on_stage)
    : registry_(registry),
      settings_(std::move(settings)),
      pool_(registry, runs_in_process, std::move(is_cancelled), std::move(on_stage)) {}

void BenchmarkClient::set_device_settings(const DeviceSettings& settings) {
  if (settings == settings_) return;
  settings_ = settings;
  pool_.stop_all();
  device_lists_.clear();
  peak_rates_.clear();
  prepared_instances_.clear();
  open_inputs_.reset();
}

void BenchmarkClient::set_user_kernel(const UserKernel& kernel) {
  user_kernels_.insert_or_assign(kernel.id, kernel);
  pool_.notify(get_worker_name(kernel.id), ReleaseRequest{open_inputs_});
}

std::optional<std::string> BenchmarkClient::find_compile_errors(const UserKernel& kernel, const Problem& problem) {
  const std::vector<ElementType>& types = kernel.operation->element_types;
  const ElementType type = problem.type && std::ranges::contains(types, *problem.type) ? *problem.type : types.front();
  try {
    pool_.call(get_worker_name(kernel.id), CompileKernelRequest{get_device_key(kernel.backend), kernel, type});
    return std::nullopt;
  } catch (const MethodError& error) {
    return error.status() == Status::unavailable ? std::nullopt : std::optional<std::string>(error.what());
  }
}

std::string BenchmarkClient::get_backend_of(std::string_view method) const {
  if (!is_user_method_id(method)) return std::string(get_backend_name(method));
  const auto kernel = user_kernels_.find(method);
  if (kernel == user_kernels_.end()) throw MethodError(Status::unavailable, "its file was not given with --kernel");
  if (!kernel->second.read_error.empty()) throw MethodError(Status::failed, "{}", kernel->second.read_error);
  return kernel->second.backend;
}

const DeviceList& BenchmarkClient::list_devices(std::string_view backend) {
  if (const auto known = device_lists_.find(backend); known != device_lists_.end()) return known->second;
  const std::string name(backend);
  DeviceList list;
  try {
    list = pool_.call(name, ListDevicesRequest{name, settings_.options});
  } catch (const MethodError& error) {
    list.unavailable_reason = error.what();
    pool_.stop(name);
  }
  return device_lists_[name] = std::move(list);
}

DeviceKey BenchmarkClient::get_device_key(const std::string& backend) {
  const auto& [devices, unavailable_reason] = list_devices(backend);
  if (devices.empty()) throw MethodError(Status::unavailable, "{}", unavailable_reason);
  auto device = std::ranges::find(devices, DeviceKind::gpu, &DeviceInfo::kind);
  if (const auto id = std::ranges::find(settings_.device_ids, backend, get_backend_name);
      id != settings_.device_ids.end()) {
    device = std::ranges::find(devices, *id, &DeviceInfo::id);
    if (device == devices.end()) throw InputError("there is no device '{}': see `gpuworth list`", *id);
  }
  return {backend, device == devices.end() ? 0 : static_cast<size_t>(device - devices.begin()), settings_.options};
}

const DeviceInfo& BenchmarkClient::get_device(std::string_view method) {
  const DeviceKey key = get_device_key(get_backend_of(method));
  return list_devices(key.backend).devices[key.index];
}

PeakRates BenchmarkClient::get_peak_rates(std::string_view method, ElementType type) {
  // Every device on the processor has the same memory and multipliers.
  const std::string backend = get_device(method).kind == DeviceKind::cpu
                                  ? std::string(registry_.get_host_backend().name)
                                  : get_backend_of(method);
  const std::pair key(backend, is_pixel(type) ? ElementType::u32 : type);
  if (const auto known = peak_rates_.find(key); known != peak_rates_.end()) return known->second;
  const PeakRates rates = pool_.call(backend, MeasurePeakRatesRequest{get_device_key(backend), key.second});
  return peak_rates_[key] = rates;
}

const DeviceInfo* BenchmarkClient::find_real_gpu() {
  for (const BackendDescriptor& backend : registry_.get_backends()) {
    if (backend.is_host || list_devices(backend.name).devices.empty()) continue;
    if (const DeviceInfo& device = get_device(backend.name); device.kind == DeviceKind::gpu) return &device;
  }
  return nullptr;
}

AutoSelection BenchmarkClient::select_auto_method(const OperationDescriptor& operation) {
  for (const BackendDescriptor& backend : registry_.get_backends()) {
    const MethodDescriptor* tuned = find_tuned_method(backend, operation);
    if (backend.is_host || tuned == nullptr || list_devices(backend.name).devices.empty()) continue;
    if (const DeviceInfo& device = get_device(backend.name); device.kind == DeviceKind::gpu)
      return {{tuned->id}, fmt::format("{} is a real GPU", device.name)};
  }
  const auto methods = registry_.get_methods(operation);
  if (methods.empty()) throw InputError("no backend has a method for {}", operation.name);
  const MethodDescriptor* tuned = find_tuned_method(registry_.get_host_backend(), operation);
  return {MethodConfig{(tuned != nullptr ? tuned : methods.front())->id},
          find_real_gpu() == nullptr ? "there is no real GPU here" : "no GPU here has a tuned method for it"};
}

Machine BenchmarkClient::describe_machine() const {
  Machine machine{system::processor_name(),
                  system::threads_granted(settings_.options.thread_count),
                  system::os_name(),
                  system::date(),
                  {}};
  for (const BackendDescriptor& backend : registry_.get_backends()) {
    if (const auto list = device_lists_.find(backend.name); list != device_lists_.end())
      std::ranges::copy(list->second.devices, std::back_inserter(machine.devices));
  }
  return machine;
}

ProblemInfo BenchmarkClient::describe_problem(const Problem& problem) {
  const InputsKey inputs{problem, stamp_of(problem.files)};
  release_all_but(inputs);
  ProblemInfo info = pool_.call(std::string(registry_.get_host_backend().name), DescribeProblemRequest{inputs});
  open_inputs_ = inputs;
  max_instance_count_ = get_max_instance_count(info.shape);
  has_large_inputs_ = count_total_bytes(info.shape) > max_bytes_to_keep_inputs;
  return info;
}

FirstCallResult BenchmarkClient::run_first_call(const BenchmarkSpec& spec) {
  if (prepared_instances_.size() >= max_instance_count_) release_instances();
  FirstCallResult result = pool_.call(get_worker_name(spec.config.method),
                                      FirstCallRequest{prepare_instance_key(spec), spec.timeout}, spec.timeout);
  prepared_instances_.emplace(spec.config.method, result.transfer);
  return result;
}

void BenchmarkClient::reserve_instance(const BenchmarkSpec& spec) {
  const std::pair instance(spec.config.method, spec.config.transfer);
  if (prepared_instances_.size() >= max_instance_count_ && !prepared_instances_.contains(instance)) release_instances();
  prepared_instances_.insert(instance);
}

SampleBatch BenchmarkClient::collect_samples(const BenchmarkSpec& spec, const SamplingPlan& plan) {
  reserve_instance(spec);
  // Short runs are reported as one stage, whose last run can begin just before `min_duration` ends.
  return pool_.call(get_worker_name(spec.config.method), CollectSamplesRequest{prepare_instance_key(spec), plan},
                    spec.timeout + plan.min_duration);
}

LiveSample BenchmarkClient::collect_live_sample(const BenchmarkSpec& spec, const LiveSamplePlan& plan,
                                                const SharedPixels& pixels) {
  reserve_instance(spec);
  return pool_.call(get_worker_name(spec.config.method),
                    CollectLiveSampleRequest{prepare_instance_key(spec), plan, pixels.get_key()}, spec.timeout);
}

void BenchmarkClient::save_output(const BenchmarkSpec& spec, const std::string& path) {
  pool_.call(get_worker_name(spec.config.method), SaveOutputRequest{prepare_instance_key(spec), path}, spec.timeout);
}

uint32_t BenchmarkClient::compute_signature(const BenchmarkSpec& spec) {
  return pool_.call(get_worker_name(spec.config.method), ComputeSignatureRequest{prepare_instance_key(spec)},
                    spec.timeout);
}

size_t BenchmarkClient::get_max_instance_count(const Shape& shape) {
  return std::max<size_t>(1, instance_memory_budget / count_total_bytes(shape));
}

void BenchmarkClient::release_instances() { release_all_but(open_inputs_); }

void BenchmarkClient::stop_user_kernel_worker(const std::string& method) {
  if (!is_user_method_id(method)) return;
  pool_.stop(get_worker_name(method));
  std::erase_if(prepared_instances_, [&](const auto& instance) { return instance.first == method; });
}

void BenchmarkClient::release_all_but(const std::optional<InputsKey>& kept_inputs) {
  prepared_instances_.clear();
  for (const std::string& name : pool_.get_worker_names()) pool_.notify(name, ReleaseRequest{kept_inputs});
}

InstanceKey BenchmarkClient::prepare_instance_key(const BenchmarkSpec& spec) {
  const std::string& method = spec.config.method;
  // Libraries' threads spin for a while after their work, OpenBLAS's for 0.1 s, on cores that the next method needs.
  if (const std::string previous = std::exchange(latest_method_, method); previous != method)
    pool_.notify(get_worker_name(previous), WaitUntilIdleRequest{});
  for (const std::string& name : pool_.get_worker_names()) {
    if (has_large_inputs_ && name != get_worker_name(method)) pool_.notify(name, ReleaseRequest{});
  }
  InstanceKey key{get_device_key(get_backend_of(method)),
                  {spec.problem, stamp_of(spec.problem.files)},
                  spec.config,
                  {},
                  spec.operation_count};
  // The fingerprint from when the problem was described lets the worker notice a file that has changed since.
  if (open_inputs_ && open_inputs_->problem == spec.problem) key.inputs = *open_inputs_;
  if (const auto kernel = user_kernels_.find(method); kernel != user_kernels_.end()) key.user_kernel = kernel->second;
  return key;
}

}  // namespace gpuworth
