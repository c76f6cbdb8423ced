#include "core/measurement/transfer_mode_selector.h"

#include <algorithm>

#include "core/base/error.h"

namespace gpuworth {
namespace {

constexpr Milliseconds mode_sampling_time{50};
/// The few samples include the first after poisoning, which is slow, so the median would overstate a mode's time.
constexpr double mode_time_quantile = 0.25;
/// If the kernel takes more of the pageable round trip than this, no other mode can gain.
constexpr double max_kernel_fraction = 0.95;
/// In mapped mode every read crosses the bus, which rules it out for kernels that read their inputs many times.
constexpr size_t max_mapped_terms_per_output = 16;
constexpr size_t max_bytes_always_mapped = mebibyte;

}  // namespace

StartedInstance TransferModeSelector::start(Transfer requested) && {
  std::optional<Milliseconds> pageable_time;
  if (device_.get_transfer_modes().front() == Transfer::none) {
    switch_to(Transfer::none);
  } else if (requested == Transfer::automatic) {
    pageable_time = time_mode(Transfer::pageable);
    if (pageable_time) switch_to_fastest(*pageable_time);
  } else {
    switch_to(requested);
    // A verdict on a real GPU always says how it fares from ordinary memory too.
    if (requested != Transfer::pageable && device_.get_info().kind == DeviceKind::gpu && is_correct()) {
      pageable_time = time_mode(Transfer::pageable);
      if (pageable_time && !is_kernel_bound(*pageable_time)) time_staged_mode();
      if (is_correct()) switch_to(requested);
    }
  }
  current_.first_call.duration = first_call_duration_.value_or(Milliseconds{});
  current_.first_call.pageable_round_trip = pageable_time;
  current_.first_call.staged_round_trip = staged_time_;
  return std::move(current_);
}

void TransferModeSelector::switch_to(Transfer transfer) {
  if (current_.instance && current_.instance->get_transfer() == transfer) return;
  current_.instance.reset();
  current_.instance = std::make_unique<BenchmarkInstance>(
      device_, method_, inputs_, RunConfig{.transfer = transfer, .operation_count = operation_count_}, on_stage_);
  current_.first_call = current_.instance->run_first_call();
  if (!first_call_duration_) first_call_duration_ = current_.first_call.duration;
}

std::optional<Milliseconds> TransferModeSelector::time_mode(Transfer transfer) {
  switch_to(transfer);
  if (!is_correct()) return std::nullopt;
  current_.first_call.samples = current_.instance->collect_samples({.min_duration = mode_sampling_time});
  if (!is_correct()) return std::nullopt;
  const Milliseconds time = compute_quantile(current_.first_call.samples.round_trips, mode_time_quantile);
  if (transfer == Transfer::staged) staged_time_ = time;
  return time;
}

void TransferModeSelector::time_staged_mode() {
  if (!std::ranges::contains(device_.get_transfer_modes(), Transfer::staged)) return;
  try {
    time_mode(Transfer::staged);
  } catch (const MethodError& error) {
    if (error.status() != Status::unsupported) throw;
  }
}

bool TransferModeSelector::is_kernel_bound(Milliseconds pageable_time) const {
  return compute_median(current_.first_call.samples.phases).kernel > max_kernel_fraction * pageable_time;
}

void TransferModeSelector::switch_to_fastest(Milliseconds pageable_time) {
  if (is_kernel_bound(pageable_time)) return;
  Transfer fastest = Transfer::pageable;
  Milliseconds fastest_time = pageable_time;
  for (const Transfer transfer : device_.get_transfer_modes()) {
    if (!is_candidate(transfer)) continue;
    try {
      const auto time = time_mode(transfer);
      if (!time) return;
      if (*time < fastest_time) std::tie(fastest, fastest_time) = std::pair(transfer, *time);
    } catch (const MethodError& error) {
      if (error.status() != Status::unsupported) throw;
    }
  }
  switch_to(fastest);
}

bool TransferModeSelector::is_candidate(Transfer transfer) const {
  if (device_.get_info().kind == DeviceKind::cpu) return transfer == Transfer::mapped;
  if (transfer != Transfer::mapped) return transfer != Transfer::pageable;
  return count_terms_per_output(inputs_.shape) <= max_mapped_terms_per_output ||
         count_total_bytes(inputs_.shape) < max_bytes_always_mapped;
}

}  // namespace gpuworth
