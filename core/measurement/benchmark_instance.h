#pragma once

#include "core/backend/method_descriptor.h"
#include "core/measurement/input_animator.h"
#include "core/measurement/live_sample.h"
#include "core/measurement/output_verifier.h"
#include "core/measurement/run_timer.h"
#include "core/problem/inputs.h"

namespace gpuworth {

/// One method, on one problem, in one transfer mode. No time leaves it whose output was not verified, except for
/// `time_kernel_unverified`.
class BenchmarkInstance {
 public:
  /// Prepares the run and puts the inputs in its memory. Throws `MethodError` if it cannot run.
  BenchmarkInstance(Device& device, const MethodDescriptor& method, const Inputs& inputs, RunConfig config,
                    StageListener on_stage = {});

  FirstCallResult run_first_call();
  SampleBatch collect_samples(const SamplingPlan& plan);
  /// Changes the inputs, times one round trip, verifies it, and draws it into `pixels`. `inputs` are the constructor's.
  LiveSample collect_live_sample(const Inputs& inputs, const LiveSamplePlan& plan, std::span<uint32_t> pixels);
  /// Undoes what `collect_live_sample` did to the inputs, if anything.
  void restore_inputs(const Inputs& inputs);
  /// Verifies up to `max_run_count` round trips, stopping after `max_duration`. The batch has no times.
  SampleBatch verify_repeatedly(size_t max_run_count, Milliseconds max_duration);
  /// One run, to decide by and never to report.
  Milliseconds time_kernel_unverified();

  [[nodiscard]] Transfer get_transfer() const { return transfer_; }
  /// The first output of the latest run.
  [[nodiscard]] std::span<const std::byte> get_output() const { return run_->get_host_operands().outputs.front(); }
  [[nodiscard]] SharedPreview make_output_preview() const { return verifier_.make_output_preview(); }

 private:
  std::unique_ptr<Run> prepare_run(Device& device, const MethodDescriptor& method, const Inputs& inputs,
                                   RunConfig config);
  void load_input(const Source& source, std::span<std::byte> destination);
  void report_stage(Stage stage);
  void report_run_start();
  void exempt_first_phases_from_timeout();
  VerificationResult run_and_verify(const SamplingPlan& plan, const std::function<Milliseconds()>& time_run);
  VerificationResult verify_round_trip();
  void advance_state();
  /// Runs all but the last of a simulation's steps one at a time, so that the last can be verified from its own inputs.
  /// Returns the first wrong result, if any.
  std::optional<VerificationResult> verify_intermediate_steps();

  Shape shape_;
  Transfer transfer_;
  size_t operation_count_;
  bool has_unverified_steps_;
  StageListener on_stage_;
  Stage stage_ = Stage::idle;
  bool will_compile_in_next_run_;
  /// The phases run on the whole problem, which may take other kernels than a round trip's partitions did.
  bool will_compile_in_next_phases_ = will_compile_in_next_run_;
  /// A user's kernel may skip work that an earlier run left done, or be wrong only now and then.
  bool verifies_every_run_;
  size_t memory_before_;
  Milliseconds preparation_time_{};
  Milliseconds setup_time_{};
  std::optional<Milliseconds> first_run_time_;
  Milliseconds latest_run_time_ = Milliseconds::max();
  std::unique_ptr<Run> run_;
  RunTimer timer_;
  OutputVerifier verifier_;
  std::optional<InputAnimator> animator_;
  size_t live_sample_count_ = 0;
};

}  // namespace gpuworth
