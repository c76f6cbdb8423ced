#pragma once

#include <variant>

#include "core/backend/backend_registry.h"
#include "core/backend/user_kernel.h"
#include "core/measurement/live_sample.h"
#include "core/results/result.h"
#include "core/worker/shared_pixels.h"

/// What passes between the client and a worker. Arrays never do: only previews of them, and images in shared memory.
/// Each request names all that it needs, so a new worker can take over from a dead one.
namespace gpuworth {

struct DeviceKey {
  std::string backend;
  size_t index = 0;
  DeviceOptions options;
};

struct InputsKey {
  Problem problem;
  uint64_t file_fingerprint = 0;  ///< When the problem was described.

  bool operator==(const InputsKey&) const = default;
};

/// Identifies a `BenchmarkInstance`.
struct InstanceKey {
  DeviceKey device;
  InputsKey inputs;
  MethodConfig config;
  std::optional<UserKernel> user_kernel;
  size_t operation_count = 1;
};

/// The reply to a request that returns nothing.
using Acknowledgement = std::monostate;

struct ListDevicesRequest {
  using Reply = DeviceList;
  std::string backend;
  DeviceOptions options;
};

struct DescribeProblemRequest {
  using Reply = ProblemInfo;
  InputsKey inputs;
};

struct MeasurePeakRatesRequest {
  using Reply = PeakRates;
  DeviceKey device;
  ElementType type = ElementType::f32;
};

struct CompileKernelRequest {
  using Reply = Acknowledgement;
  DeviceKey device;
  UserKernel kernel;
  ElementType type = ElementType::f32;
};

struct FirstCallRequest {
  using Reply = FirstCallResult;
  InstanceKey instance;
  Milliseconds timeout{};
};

struct CollectSamplesRequest {
  using Reply = SampleBatch;
  InstanceKey instance;
  SamplingPlan plan;
};

struct CollectLiveSampleRequest {
  using Reply = LiveSample;
  InstanceKey instance;
  LiveSamplePlan plan;
  SharedPixelsKey pixels;
};

/// Saves the output of the instance's latest run.
struct SaveOutputRequest {
  using Reply = Acknowledgement;
  InstanceKey instance;
  std::string path;
};

/// The programming judge's hash of that output.
struct ComputeSignatureRequest {
  using Reply = uint32_t;
  InstanceKey instance;
};

/// Answered once the worker's other threads have stopped spinning.
struct WaitUntilIdleRequest {
  using Reply = Acknowledgement;
};

/// Drops every instance, and any inputs but `kept_inputs`.
struct ReleaseRequest {
  using Reply = Acknowledgement;
  std::optional<InputsKey> kept_inputs;
};

using Request = std::variant<ListDevicesRequest, DescribeProblemRequest, MeasurePeakRatesRequest, CompileKernelRequest,
                             FirstCallRequest, CollectSamplesRequest, CollectLiveSampleRequest, SaveOutputRequest,
                             ComputeSignatureRequest, WaitUntilIdleRequest, ReleaseRequest>;

struct Failure {
  Status status = Status::failed;
  bool is_input_error = false;
  std::string message;
};

/// A request gets any number of `Stage`s, and then its own `Reply` or a `Failure`.
using Response = std::variant<Stage, Failure, Acknowledgement, DeviceList, ProblemInfo, PeakRates, FirstCallResult,
                              SampleBatch, LiveSample, uint32_t>;

std::string encode_request(const Request& request);
std::string encode_response(const Response& response);
/// Operations travel by name, and are looked up in `operations`.
Request decode_request(std::string_view bytes, Operations operations);
Response decode_response(std::string_view bytes, Operations operations);

}  // namespace gpuworth
