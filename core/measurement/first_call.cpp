#include "core/measurement/first_call.h"

#include "core/base/error.h"
#include "core/measurement/runtime_estimate.h"
#include "core/operations/problem_shape.h"

namespace gpuworth {
namespace {

/// Over all of an operation's edge cases, enough runs to catch a kernel that is wrong once in a hundred.
constexpr size_t max_runs_per_edge_case = 320;
constexpr Milliseconds max_time_per_edge_case{250};

/// The first wrong result, if any.
std::optional<SampleBatch> verify_edge_cases(Device& device, const MethodDescriptor& method, const Shape& requested,
                                             const StageListener& on_stage) {
  if (method.operation->get_edge_cases == nullptr) return std::nullopt;
  for (const auto& [shape, description, partition_count] : method.operation->get_edge_cases(requested)) {
    const Inputs inputs = generate_inputs(shape, is_pixel(shape.type) ? Fill::exact : Fill::standard, 1);
    SampleBatch batch = BenchmarkInstance(device, method, inputs, {Transfer::pageable, partition_count}, on_stage)
                            .verify_repeatedly(max_runs_per_edge_case, max_time_per_edge_case);
    if (batch.verification.is_correct) continue;
    batch.verification.summary = fmt::format("right at this size, but not at {}{}{}: {}", format_problem_title(shape),
                                             description.empty() ? "" : " ", description, batch.verification.summary);
    return batch;
  }
  return std::nullopt;
}

}  // namespace

StartedInstance start_benchmark(Device& device, const MethodDescriptor& method, const Inputs& inputs, Transfer transfer,
                                Milliseconds timeout, const StageListener& on_stage, size_t operation_count) {
  if (on_stage) on_stage(Stage::preparing);
  // Our own kernels are trusted to end, so their probes report no stage and may take as long as compiling does.
  const bool is_user_code = method.user_source || method.operation->plugin_file != nullptr;
  const RuntimeEstimate estimate =
      estimate_runtime(device, method, inputs.shape, timeout / operation_count, is_user_code ? on_stage : nullptr);
  if (estimate.run_time * operation_count > timeout) {
    throw MethodError(Status::timeout, "skipped: forecast at {} a run, over the limit of {}",
                      format_time(estimate.run_time * operation_count), format_time(timeout));
  }

  StartedInstance started = TransferModeSelector(device, method, inputs, on_stage, operation_count).start(transfer);
  started.first_call.duration += estimate.compile_time;
  started.first_call.output_preview = started.instance->make_output_preview();
  if (!method.user_source) return started;

  SampleBatch& samples = started.first_call.samples;
  if (samples.verification.is_correct)
    samples = verify_edge_cases(device, method, inputs.shape, on_stage).value_or(samples);
  if (const std::string hint = device.get_wrong_result_hint(*method.user_source, inputs.shape);
      !samples.verification.is_correct && !hint.empty())
    samples.verification.summary += fmt::format(" ({})", hint);
  return started;
}

void add_race_check(FirstCallResult& first_call, const BackendDescriptor& backend, const MethodDescriptor& method,
                    ElementType type) {
  first_call.race_check = check_for_races(backend, method, type);
  if (first_call.race_check.status != RaceCheckStatus::failed) return;
  VerificationResult& verification = first_call.samples.verification;
  verification.summary = (verification.is_correct ? "" : verification.summary + "; ") + first_call.race_check.summary;
  verification.is_correct = false;
}

}  // namespace gpuworth
