#include "core/worker/worker_server.h"

#include <fmt/format.h>

#include "core/base/system.h"
#include "core/io/input_files.h"
#include "core/io/save.h"
#include "core/measurement/first_call.h"
#include "core/operations/matmul/judge.h"
#include "core/worker/worker_process.h"

namespace gpuworth {
namespace {

/// Each worker reads the files for itself, and a comparison is only fair on the same data.
void require_unchanged_files(const InputsKey& key) {
  if (stamp_of(key.problem.files) == key.file_fingerprint) return;
  throw MethodError(Status::failed, "{} changed on disk: open it again", fmt::join(key.problem.files, " or "));
}

}  // namespace

Response WorkerServer::respond(const Request& request) {
  try {
    return std::visit([&]<class Typed>(const Typed& typed) -> Response { return typename Typed::Reply(handle(typed)); },
                      request);
  } catch (const InputError& error) {
    // Once a problem has been described, a file that fails is the fault of one row, not of the whole command.
    return Failure{Status::failed, std::holds_alternative<DescribeProblemRequest>(request), error.what()};
  } catch (const MethodError& error) {
    return Failure{error.status(), false, error.what()};
  } catch (const std::bad_alloc&) {
    return Failure{Status::failed, false, "ran out of memory"};
  } catch (const std::exception& error) {
    return Failure{Status::failed, false, error.what()};
  }
}

DeviceList WorkerServer::handle(const ListDevicesRequest& request) {
  DeviceList list;
  device_opening_time_ +=
      time_of([&] { list.devices = registry_.get_backend(request.backend).find_devices(request.options); });
  return list;
}

ProblemInfo WorkerServer::handle(const DescribeProblemRequest& request) {
  const Inputs& inputs = get_inputs(request.inputs, false);
  ProblemInfo info{inputs.shape, {}, inputs.warnings, {}};
  for (const Source& source : inputs.sources) {
    info.input_names.push_back(source.name);
    info.input_previews.push_back(make_preview(source));
  }
  return info;
}

PeakRates WorkerServer::handle(const MeasurePeakRatesRequest& request) {
  return get_device(request.device).measure_peak_rates(request.type);
}

Acknowledgement WorkerServer::handle(const CompileKernelRequest& request) {
  get_device(request.device)
      .prepare(describe_user_kernel(request.kernel), {request.kernel.operation, request.type}, {});
  return {};
}

FirstCallResult WorkerServer::handle(const FirstCallRequest& request) {
  const InstanceKey& key = request.instance;
  const Inputs& inputs = get_inputs(key.inputs);
  instances_.erase({key.config.method, key.config.transfer, key.operation_count});
  const auto start = Clock::now();
  const MethodDescriptor method = get_method(key);
  const Milliseconds library_loading_time = Clock::now() - start;
  auto [instance, result] = start_benchmark(get_device(key.device), method, inputs, key.config.transfer,
                                            request.timeout, on_stage_, key.operation_count);
  require_unchanged_files(key.inputs);
  if (key.user_kernel) add_race_check(result, registry_.get_backend(key.device.backend), method, inputs.shape.type);
  result.duration += device_opening_time_ + library_loading_time;
  instances_[{key.config.method, result.transfer, key.operation_count}] = std::move(instance);
  return result;
}

SampleBatch WorkerServer::handle(const CollectSamplesRequest& request) {
  BenchmarkInstance& instance = get_instance(request.instance);
  instance.restore_inputs(get_inputs(request.instance.inputs));
  return instance.collect_samples(request.plan);
}

LiveSample WorkerServer::handle(const CollectLiveSampleRequest& request) {
  const SharedPixels& buffer = pixel_buffers_.try_emplace(request.pixels.serial, request.pixels).first->second;
  BenchmarkInstance& instance = get_instance(request.instance);
  return instance.collect_live_sample(get_inputs(request.instance.inputs), request.plan, buffer.get_pixels());
}

Acknowledgement WorkerServer::handle(const SaveOutputRequest& request) {
  on_stage_(Stage::saving);
  const auto output = get_instance(request.instance).get_output();
  save_output(request.path, describe_arrays(get_inputs(request.instance.inputs).shape).outputs.front(), output);
  return {};
}

uint32_t WorkerServer::handle(const ComputeSignatureRequest& request) {
  const auto output = get_instance(request.instance).get_output();
  return compute_judge_signature({data_as<uint32_t>(output), output.size() / sizeof(uint32_t)});
}

Acknowledgement WorkerServer::handle(const WaitUntilIdleRequest& /*request*/) {
  system::wait_for_other_threads();
  return {};
}

Acknowledgement WorkerServer::handle(const ReleaseRequest& request) {
  instances_.clear();
  if (request.kept_inputs != inputs_key_) inputs_.reset();
  return {};
}

Device& WorkerServer::get_device(const DeviceKey& key) {
  if (!device_) {
    on_stage_(Stage::preparing);
    device_opening_time_ +=
        time_of([&] { device_ = registry_.get_backend(key.backend).open_device(key.index, key.options); });
  }
  return *device_;
}

const Inputs& WorkerServer::get_inputs(const InputsKey& key, bool requires_unchanged_files) {
  if (inputs_ && key == inputs_key_) return *inputs_;
  on_stage_(Stage::loading);
  instances_.clear();
  inputs_.reset();
  if (requires_unchanged_files) require_unchanged_files(key);
  inputs_key_ = key;
  return inputs_.emplace(open_inputs(key.problem));
}

MethodDescriptor WorkerServer::get_method(const InstanceKey& key) const {
  const OperationDescriptor& operation = *key.inputs.problem.operation;
  if (key.user_kernel && key.user_kernel->operation == &operation) return describe_user_kernel(*key.user_kernel);
  const MethodDescriptor* method = key.user_kernel ? nullptr : registry_.find_method(operation, key.config.method);
  if (method == nullptr) throw MethodError(Status::unsupported, "does not implement {}", operation.name);
  if (method->get_unavailable_reason != nullptr) {
    if (const std::string reason = method->get_unavailable_reason(); !reason.empty())
      throw MethodError(Status::unavailable, "{}", reason);
  }
  return *method;
}

BenchmarkInstance& WorkerServer::get_instance(const InstanceKey& key) {
  const Inputs& inputs = get_inputs(key.inputs);
  std::unique_ptr<BenchmarkInstance>& instance =
      instances_[{key.config.method, key.config.transfer, key.operation_count}];
  if (instance) return *instance;
  auto created = std::make_unique<BenchmarkInstance>(
      get_device(key.device), get_method(key), inputs,
      RunConfig{.transfer = key.config.transfer, .operation_count = key.operation_count}, on_stage_);
  require_unchanged_files(key.inputs);
  // A driver may compile at the first launch, which must not pass for a sample.
  if (key.config.transfer != Transfer::none) {
    const VerificationResult verification = created->run_first_call().samples.verification;
    if (!verification.is_correct) throw MethodError(Status::wrong, "{}", verification.summary);
  }
  return *(instance = std::move(created));
}

void run_worker_process(const BackendRegistry& registry) {
  const Channel& channel = connect_to_parent();
  WorkerServer server(registry, [&](Stage stage) { channel.send(encode_response(stage)); });
  while (const auto request = channel.receive())
    channel.send(encode_response(server.respond(decode_request(*request, registry.get_operations()))));
  std::_Exit(0);
}

}  // namespace gpuworth
