#pragma once

#include <set>

#include "core/worker/worker_pool.h"

namespace gpuworth {

/// Which devices to use, and how.
struct DeviceSettings {
  DeviceOptions options{};
  /// At most one for each backend. The others take their first real GPU, if they have one.
  std::vector<std::string> device_ids{};

  bool operator==(const DeviceSettings&) const = default;
};

/// One method on one problem.
struct BenchmarkSpec {
  Problem problem;
  MethodConfig config;
  Milliseconds timeout{};      ///< For one round trip.
  size_t operation_count = 1;  ///< Kernel runs per round trip.
};

/// What `auto_method` stands for.
struct AutoSelection {
  MethodConfig config;
  std::string reason;
};

/// The parent's typed interface to the workers. It gives each backend and each user's kernel a worker, and bounds the
/// memory that they hold together. Calls throw `MethodError`, `InputError` or `Cancelled`.
class BenchmarkClient {
 public:
  BenchmarkClient(const BackendRegistry& registry, DeviceSettings settings, bool runs_in_process,
                  WorkerPool::CancellationCheck is_cancelled = {}, StageListener on_stage = {});

  [[nodiscard]] const BackendRegistry& get_registry() const { return registry_; }
  /// Restarts the workers if `settings` are new.
  void set_device_settings(const DeviceSettings& settings);
  void throw_if_cancelled() const { pool_.throw_if_cancelled(); }

  /// Only a kernel that has been given here is ever run. It takes the place of an earlier version.
  void set_user_kernel(const UserKernel& kernel);
  /// The compiler's errors, or nothing.
  std::optional<std::string> find_compile_errors(const UserKernel& kernel, const Problem& problem);

  const DeviceList& list_devices(std::string_view backend);
  /// The device that a method, or a backend, would run on.
  const DeviceInfo& get_device(std::string_view method);
  /// Measured once for each device and element type.
  PeakRates get_peak_rates(std::string_view method, ElementType type);
  /// The first real GPU among the backends' devices. May be null.
  const DeviceInfo* find_real_gpu();
  /// The tuned method of the first backend with a real GPU, or else of the host.
  AutoSelection select_auto_method(const OperationDescriptor& operation);
  [[nodiscard]] Machine describe_machine() const;

  ProblemInfo describe_problem(const Problem& problem);
  /// Whether it was the last to be described.
  [[nodiscard]] bool is_open(const Problem& problem) const { return open_inputs_ && open_inputs_->problem == problem; }
  FirstCallResult run_first_call(const BenchmarkSpec& spec);
  SampleBatch collect_samples(const BenchmarkSpec& spec, const SamplingPlan& plan);
  LiveSample collect_live_sample(const BenchmarkSpec& spec, const LiveSamplePlan& plan, const SharedPixels& pixels);
  /// These two use the output of the latest run.
  void save_output(const BenchmarkSpec& spec, const std::string& path);
  uint32_t compute_signature(const BenchmarkSpec& spec);

  /// How many benchmark instances stay prepared at once. One more makes the client release the rest.
  static size_t get_max_instance_count(const Shape& shape);
  void release_instances();
  /// Ends the process of a user's kernel. Its next request starts another.
  void stop_user_kernel_worker(const std::string& method);

 private:
  [[nodiscard]] std::string get_backend_of(std::string_view method) const;
  DeviceKey get_device_key(const std::string& backend);
  /// Also makes the other workers give way to the spec's.
  InstanceKey prepare_instance_key(const BenchmarkSpec& spec);
  /// Releases the other instances if there is no capacity for the spec's.
  void reserve_instance(const BenchmarkSpec& spec);
  void release_all_but(const std::optional<InputsKey>& kept_inputs);

  const BackendRegistry& registry_;
  DeviceSettings settings_;
  WorkerPool pool_;
  std::map<std::string, DeviceList, std::less<>> device_lists_;
  std::map<std::pair<std::string, ElementType>, PeakRates> peak_rates_;
  std::map<std::string, UserKernel, std::less<>> user_kernels_;

  std::optional<InputsKey> open_inputs_;
  size_t max_instance_count_ = 1;
  bool has_large_inputs_ = false;
  std::set<std::pair<std::string, Transfer>> prepared_instances_;
  std::string latest_method_;
};

}  // namespace gpuworth
