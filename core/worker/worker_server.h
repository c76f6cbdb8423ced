#pragma once

#include <map>

#include "core/measurement/benchmark_instance.h"
#include "core/worker/protocol.h"

namespace gpuworth {

/// The worker's side: one device, one problem's inputs, and the benchmark instances on them.
class WorkerServer {
 public:
  WorkerServer(const BackendRegistry& registry, StageListener on_stage)
      : registry_(registry), on_stage_(std::move(on_stage)) {}

  /// Whatever goes wrong comes back as a `Failure`.
  Response respond(const Request& request);

 private:
  DeviceList handle(const ListDevicesRequest& request);
  ProblemInfo handle(const DescribeProblemRequest& request);
  PeakRates handle(const MeasurePeakRatesRequest& request);
  Acknowledgement handle(const CompileKernelRequest& request);
  FirstCallResult handle(const FirstCallRequest& request);
  SampleBatch handle(const CollectSamplesRequest& request);
  LiveSample handle(const CollectLiveSampleRequest& request);
  Acknowledgement handle(const SaveOutputRequest& request);
  uint32_t handle(const ComputeSignatureRequest& request);
  static Acknowledgement handle(const WaitUntilIdleRequest& request);
  Acknowledgement handle(const ReleaseRequest& request);

  // These open what the worker does not hold yet.
  Device& get_device(const DeviceKey& key);
  const Inputs& get_inputs(const InputsKey& key, bool requires_unchanged_files = true);
  BenchmarkInstance& get_instance(const InstanceKey& key);
  [[nodiscard]] MethodDescriptor get_method(const InstanceKey& key) const;

  const BackendRegistry& registry_;
  StageListener on_stage_;
  Milliseconds device_opening_time_{};
  std::unique_ptr<Device> device_;
  InputsKey inputs_key_;
  std::optional<Inputs> inputs_;
  /// By method, transfer mode and operation count.
  std::map<std::tuple<std::string, Transfer, size_t>, std::unique_ptr<BenchmarkInstance>> instances_;
  std::map<uint64_t, SharedPixels> pixel_buffers_;  ///< By serial.
};

/// The whole life of a worker process.
[[noreturn]] void run_worker_process(const BackendRegistry& registry);

}  // namespace gpuworth
