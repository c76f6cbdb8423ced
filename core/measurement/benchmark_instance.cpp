#include "core/measurement/benchmark_instance.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "core/base/error.h"
#include "core/base/system.h"
#include "core/base/text.h"

namespace gpuworth {
namespace {

/// Beside a run this long, a message to the parent process is lost in the noise.
constexpr Milliseconds min_time_to_report_each_run{20};
/// The host's own code compiles nothing late, so a first call this long is as good a sample as any.
constexpr Milliseconds min_first_call_time_for_sample{100};
constexpr size_t max_samples_per_batch = 100;
/// Where timing the phases takes a run of its own, only one live sample in this many has them.
constexpr size_t live_samples_per_phase_sample = 32;
/// After this long, only the intermediate steps whose number is a power of two are recomputed.
constexpr Seconds max_time_to_verify_every_step{1};
constexpr size_t input_staging_bytes = 12 * mebibyte;

/// Users' code is compiled while it is prepared, so its first run has the run timeout on every device.
bool is_compiled_at_first_launch(const Device& device, const MethodDescriptor& method) {
  if (method.user_source || method.operation->plugin_file != nullptr) return false;
  return method.role == MethodRole::vendor || device.compiles_at_first_launch();
}

}  // namespace

BenchmarkInstance::BenchmarkInstance(Device& device, const MethodDescriptor& method, const Inputs& inputs,
                                     RunConfig config, StageListener on_stage)
    : shape_(inputs.shape),
      transfer_(config.transfer),
      operation_count_(config.operation_count),
      has_unverified_steps_(operation_count_ > 1 && !shape_.operation->state_links.empty()),
      on_stage_(std::move(on_stage)),
      will_compile_in_next_run_(is_compiled_at_first_launch(device, method)),
      verifies_every_run_(method.role == MethodRole::user),
      memory_before_(system::resident_memory()),
      run_(prepare_run(device, method, inputs, config)),
      // A simulation's output differs at every step, so there is nothing to reuse.
      timer_(*run_, device.get_info().kind, transfer_, operation_count_, verifies_every_run_ && !has_unverified_steps_),
      // In mapped mode, verification reads the inputs from the very memory that the kernel was given.
      verifier_(*run_, shape_, device.get_info().flushes_subnormals ? Subnormals::may_flush : Subnormals::kept,
                method.role == MethodRole::user && transfer_ == Transfer::mapped) {}

std::unique_ptr<Run> BenchmarkInstance::prepare_run(Device& device, const MethodDescriptor& method,
                                                    const Inputs& inputs, RunConfig config) {
  if (!std::ranges::contains(method.get_element_types(), shape_.type)) {
    throw MethodError(Status::unsupported, "does not support element type {}; supported types: {}",
                      name_of(shape_.type), fmt::join(get_names(method.get_element_types()), ", "));
  }
  report_stage(Stage::preparing);
  system::reset_peak_memory();
  std::unique_ptr<Run> run;
  preparation_time_ = time_of([&] { run = device.prepare(method, shape_, config); });
  setup_time_ = run->get_allocation_time();
  for (size_t index = 0; index < inputs.sources.size(); ++index)
    load_input(inputs.sources[index], run->get_host_operands().inputs.at(index));
  return run;
}

void BenchmarkInstance::load_input(const Source& source, std::span<std::byte> destination) {
  if (transfer_ == Transfer::none || uses_pageable_memory(transfer_)) return source.read_in_parallel(0, destination);
  // Users' data starts in ordinary memory, so the copy out of there is part of the setup. Going chunk by chunk times
  // that copy without holding the array twice.
  const HostMemory staging(std::min(destination.size(), input_staging_bytes));
  for (size_t offset = 0; offset < destination.size(); offset += staging.bytes().size()) {
    const auto chunk = staging.bytes().first(std::min(staging.bytes().size(), destination.size() - offset));
    source.read_in_parallel(offset / size_of(source.type), chunk);
    setup_time_ += time_of([&] { parallel_copy(chunk, &destination[offset]); });
  }
}

void BenchmarkInstance::report_stage(Stage stage) {
  stage_ = stage;
  if (on_stage_) on_stage_(stage);
}

void BenchmarkInstance::report_run_start() {
  report_stage(std::exchange(will_compile_in_next_run_, false) ? Stage::preparing : Stage::running);
}

void BenchmarkInstance::exempt_first_phases_from_timeout() {
  // Without transfers, a round trip is already the whole problem's kernel.
  if (std::exchange(will_compile_in_next_phases_, false) && transfer_ != Transfer::none)
    will_compile_in_next_run_ = true;
}

Milliseconds BenchmarkInstance::time_kernel_unverified() {
  SampleBatch batch;
  if (verifies_every_run_) verifier_.poison_outputs();
  exempt_first_phases_from_timeout();
  report_run_start();
  timer_.time_phases(batch, false);
  return batch.phases.front().kernel;
}

FirstCallResult BenchmarkInstance::run_first_call() {
  FirstCallResult result;
  const bool compiles = will_compile_in_next_run_;
  result.samples.verification = verify_round_trip();
  verifier_.attach_evidence(result.samples);
  result.transfer = transfer_;
  result.duration = preparation_time_ + first_run_time_.value_or(latest_run_time_);
  result.setup = setup_time_;
  // Memory that a driver holds for us need not count as resident, but the arrays are there all the same.
  result.peak_memory = std::max(system::peak_memory(), memory_before_ + count_total_bytes(shape_)) - memory_before_;
  if (transfer_ == Transfer::none && !compiles && latest_run_time_ > min_first_call_time_for_sample) {
    result.samples.round_trips = {latest_run_time_};
    result.samples.phases = {{.kernel = latest_run_time_}};
  }
  return result;
}

SampleBatch BenchmarkInstance::collect_samples(const SamplingPlan& plan) {
  SampleBatch batch;
  const bool needs_one_pass = timer_.is_round_trip_sum_of_phases(plan.flushes_caches, latest_run_time_);
  SamplingPlan pass = plan;
  if (!needs_one_pass) pass.min_duration /= 2;
  exempt_first_phases_from_timeout();
  batch.verification = run_and_verify(pass, [&] {
    const Milliseconds total = timer_.time_phases(batch, plan.flushes_caches);
    if (needs_one_pass) batch.round_trips.push_back(total);
    return total;
  });
  batch.kernel_variant = run_->get_kernel_variant();
  if (!needs_one_pass && batch.verification.is_correct) {
    const VerificationResult second_pass = run_and_verify(
        pass, [&] { return batch.round_trips.emplace_back(timer_.time_round_trip(plan.flushes_caches)); });
    // Partitions can take other kernels than the whole problem does, and the larger error stands for both.
    if (!second_pass.is_correct || second_pass.error >= batch.verification.error) batch.verification = second_pass;
  }
  batch.round_trips = downsample(batch.round_trips, max_samples_per_batch);
  batch.phases = downsample(batch.phases, max_samples_per_batch);
  verifier_.attach_evidence(batch);
  if (plan.advances_state && batch.verification.is_correct) advance_state();
  return batch;
}

LiveSample BenchmarkInstance::collect_live_sample(const Inputs& inputs, const LiveSamplePlan& plan,
                                                  std::span<uint32_t> pixels) {
  const Operands& operands = run_->get_host_operands();
  InputAnimator& animator = animator_ ? *animator_ : animator_.emplace(inputs, operands);
  animator.advance_to(plan.animation_time);
  verifier_.accept_current_inputs();
  verifier_.set_animated(true);

  LiveSample sample;
  SampleBatch& batch = sample.batch;
  if (live_sample_count_++ % live_samples_per_phase_sample == 0 ||
      timer_.is_round_trip_sum_of_phases(false, latest_run_time_)) {
    batch = collect_samples({});
  } else {
    batch.verification = verify_round_trip();
    batch.round_trips = {latest_run_time_};
    verifier_.attach_evidence(batch);
  }
  if (!batch.verification.is_correct) return sample;
  sample.images = draw_live_images(shape_, operands, plan.display_size, pixels);
  advance_state();
  return sample;
}

void BenchmarkInstance::restore_inputs(const Inputs& inputs) {
  if (!animator_) return;
  animator_.reset();
  live_sample_count_ = 0;
  report_stage(Stage::loading);
  for (size_t index = 0; index < inputs.sources.size(); ++index)
    inputs.sources[index].read_in_parallel(0, run_->get_host_operands().inputs.at(index));
  verifier_.accept_current_inputs();
  verifier_.set_animated(false);
}

SampleBatch BenchmarkInstance::verify_repeatedly(size_t max_run_count, Milliseconds max_duration) {
  SampleBatch batch;
  batch.verification = verify_round_trip();  // A driver may compile here, which must not use up `max_duration`.
  const auto start = Clock::now();
  for (size_t run = 1; run < max_run_count && batch.verification.is_correct && Clock::now() - start < max_duration;
       ++run)
    batch.verification = verify_round_trip();
  verifier_.attach_evidence(batch);
  return batch;
}

VerificationResult BenchmarkInstance::verify_round_trip() {
  return run_and_verify({}, [&] { return timer_.time_round_trip(false); });
}

VerificationResult BenchmarkInstance::run_and_verify(const SamplingPlan& plan,
                                                     const std::function<Milliseconds()>& time_run) {
  const auto report_checking = [&] {
    if (stage_ != Stage::checking) report_stage(Stage::checking);
  };
  if (std::exchange(has_unverified_steps_, false)) {
    if (const auto wrong_step = verify_intermediate_steps()) return *wrong_step;
  }
  verifier_.poison_outputs();
  const auto start = Clock::now();
  for (size_t run_count = 1;; ++run_count) {
    if (stage_ != Stage::running || latest_run_time_ > min_time_to_report_each_run) report_run_start();
    latest_run_time_ = time_run();
    if (run_count >= plan.min_run_count && Clock::now() - start >= plan.min_duration) break;
    if (!verifies_every_run_) continue;
    if (latest_run_time_ > min_time_to_report_each_run) report_checking();
    if (VerificationResult result = verifier_.verify(report_checking); !result.is_correct) {
      report_checking();
      return result;
    }
    verifier_.poison_outputs();
  }
  report_checking();
  return verifier_.verify(report_checking);
}

std::optional<VerificationResult> BenchmarkInstance::verify_intermediate_steps() {
  // All the steps at once come first, because the timeout applies to that run.
  report_run_start();
  first_run_time_ = latest_run_time_ = timer_.time_round_trip(false);

  const Operands& operands = run_->get_host_operands();
  std::map<size_t, HostMemory> initial_inputs;
  for (const StateLink link : shape_.operation->state_links) {
    const std::span<std::byte> input = operands.inputs.at(link.input_index);
    parallel_copy(input, (initial_inputs[link.input_index] = HostMemory(input.size())).bytes().data());
  }
  const auto start = Clock::now();
  for (size_t step = 1; step < operation_count_; ++step) {
    const bool is_verified = std::has_single_bit(step) || Clock::now() - start < max_time_to_verify_every_step;
    if (is_verified) verifier_.poison_outputs();
    report_run_start();
    run_->upload();
    run_->compute();
    run_->download();
    if (is_verified) {
      report_stage(Stage::checking);
      if (VerificationResult result = verifier_.verify([] {}); !result.is_correct) {
        result.summary = fmt::format("in step {}, {}", step, result.summary);
        return result;
      }
    }
    advance_state();
  }
  verifier_.retain_linked_inputs();
  for (const auto& [index, memory] : initial_inputs) parallel_copy(memory.bytes(), operands.inputs.at(index).data());
  verifier_.accept_current_inputs();
  return std::nullopt;
}

void BenchmarkInstance::advance_state() {
  const Operands& operands = run_->get_host_operands();
  for (const auto [output_index, input_index] : shape_.operation->state_links) {
    parallel_copy(operands.outputs.at(output_index), operands.inputs.at(input_index).data());
    verifier_.accept_current_inputs();
  }
}

}  // namespace gpuworth
