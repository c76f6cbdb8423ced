#include "core/results/verdict_text.h"

#include <cmath>

namespace gpuworth {
namespace {

/// What takes most of the GPU's round trip: 97 and "moving the data".
std::pair<long, std::string_view> format_main_cost(const Verdict& verdict) {
  // A kernel takes some time, however little.
  const double transfer_fraction = std::min(verdict.transfer_fraction, 0.99);
  if (transfer_fraction < 0.5) return {std::lround(100 * (1 - transfer_fraction)), "computing"};
  return {std::lround(100 * transfer_fraction),
          is_pixel(verdict.shape.type) ? "moving the picture" : "moving the data"};
}

/// "16 sums per upload".
std::string format_operations_per_upload(const Shape& shape, size_t operation_count) {
  return format_count(operation_count, shape.operation->result_noun) + " per upload";
}

std::string format_pairing(const CpuGpuComparison& comparison) {
  return fmt::format("{} against {}", comparison.gpu->method, comparison.cpu->method);
}

std::string format_pairing_and_memory(const CpuGpuComparison& comparison) {
  const Transfer transfer = comparison.gpu->transfer;
  return fmt::format("{}, with the data already in {} memory.", format_pairing(comparison),
                     name_of(transfer == Transfer::pipelined ? Transfer::pinned : transfer));
}

VerdictText format_comparison_verdict(const Verdict& verdict, const CpuGpuComparison& comparison) {
  const auto [percent, activity] = format_main_cost(verdict);
  const std::string cost = fmt::format("{}% of its time goes to {}", percent, activity);
  VerdictText text{comparison.winner == Winner::neither
                       ? fmt::format("Too close to call. On the GPU, {}.", cost)
                       : fmt::format("The GPU {}, and {}.", format_gpu_outcome(comparison), cost)};
  const std::string pageable_note =
      verdict.pageable_comparison
          ? fmt::format(" From pageable memory the GPU {}.", format_gpu_outcome(*verdict.pageable_comparison))
          : "";
  text.basis = uses_pageable_memory(comparison.gpu->transfer)
                   ? format_pairing(comparison) + ", from ordinary pageable memory."
                   : format_pairing_and_memory(comparison) + pageable_note;
  text.headline = comparison.winner == Winner::neither ? "It is too close to call."
                                                       : fmt::format("The GPU {}.", format_gpu_outcome(comparison));
  text.qualifications = fmt::format("{}% of the GPU's time goes to {}. {}", percent, activity, text.basis);
  return text;
}

VerdictText format_cpu_only_verdict(const Verdict& verdict) {
  VerdictText text{"No real GPU in this race."};
  text.headline = text.answer;
  if (const Result* baseline = verdict.slower_baseline) {
    text.qualifications =
        fmt::format("{} is {} as fast as {}.", verdict.fastest_cpu->method,
                    format_ratio(baseline->round_trip / verdict.fastest_cpu->round_trip), baseline->method);
    text.answer += ' ' + text.qualifications;
  }
  if (verdict.has_software_devices) {
    text.basis = "Rows marked CPU run GPU code on the processor: the same kernels, but not a GPU's speed.";
    text.qualifications += (text.qualifications.empty() ? "" : " ") + text.basis;
  }
  return text;
}

std::string format_point_size(const Sweep& sweep, size_t index) {
  return format_short_size(sweep.points.at(index).problem.shape);
}

std::string format_winner(const CpuGpuComparison& comparison) {
  if (comparison.winner == Winner::neither) return "it is too close to call";
  return fmt::format("the {} wins by {}", comparison.winner == Winner::gpu ? "GPU" : "CPU",
                     format_ratio(comparison.get_ratio()));
}

std::string format_break_even(const SweepVerdict& verdict) {
  const std::string_view noun = verdict.sweep->requested_shape.operation->result_noun;
  const Shape& shape = verdict.sweep->requested_shape;
  if (const size_t count = verdict.at_requested_size.operation_count; count > 1)
    return "runs " + format_operations_per_upload(shape, count);
  if (!verdict.sweep->break_even_probes.empty()) {
    const auto [losing_count, winning_count] = find_break_even_bounds(verdict.sweep->break_even_probes);
    if (!winning_count)
      return fmt::format("does not win even with {} (measured)", format_operations_per_upload(shape, losing_count));
    return fmt::format("wins with {} but not with {} (measured)", format_operations_per_upload(shape, *winning_count),
                       format_count(losing_count));
  }
  if (!verdict.break_even_operation_count) return fmt::format("would not win with any number of {}s per upload", noun);
  if (*verdict.break_even_operation_count == 1) return fmt::format("needs only one {} per upload", noun);
  return fmt::format("would win from about {} per upload", format_count(*verdict.break_even_operation_count, noun));
}

std::string format_crossover(const SweepVerdict& verdict, Winner winner) {
  if (!verdict.nearest_crossover) {
    return fmt::format("a size at which {} is not in this range",
                       std::array{"it wins", "the winner changes", "it loses"}.at(std::to_underlying(winner)));
  }
  const Crossover& crossover = *verdict.nearest_crossover;
  return fmt::format("it {} between {} and {}", crossover.winner == Winner::gpu ? "overtakes the CPU" : "falls behind",
                     format_point_size(*verdict.sweep, crossover.before),
                     format_point_size(*verdict.sweep, crossover.after));
}

VerdictText format_one_sided_verdict(const Verdict& verdict, bool has_gpu, const std::string& range) {
  const bool has_cpu_time = verdict.fastest_cpu != nullptr;
  const Result* fastest = has_cpu_time ? verdict.fastest_cpu : verdict.fastest_gpu;
  const std::string size = format_short_size(verdict.shape);
  if (fastest == nullptr) {
    const std::string answer = fmt::format("No method gave a time at {}, so there is no verdict.", size);
    return {.answer = answer, .basis = range, .headline = answer, .qualifications = range};
  }
  const std::string reason =
      has_gpu ? fmt::format("no {} method gave a time to set against it", has_cpu_time ? "GPU" : "CPU")
              : "there is no real GPU here";
  const std::string winner = fmt::format("At {} the fastest is {}", size, fastest->method);
  const std::string time = format_time(fastest->round_trip);
  return {.answer = fmt::format("{}, in {}, but {}.", winner, time, reason),
          .basis = range,
          .headline = winner + '.',
          .qualifications = fmt::format("It takes {}, but {}. {}", time, reason, range)};
}

}  // namespace

std::string format_gpu_outcome(const CpuGpuComparison& comparison) {
  if (comparison.winner == Winner::neither) return "ties";
  return (comparison.winner == Winner::gpu ? "wins by " : "loses by ") + format_ratio(comparison.get_ratio());
}

VerdictText format_verdict(const Verdict& verdict) {
  if (verdict.fastest_cpu != nullptr) {
    VerdictText text =
        verdict.comparison ? format_comparison_verdict(verdict, *verdict.comparison) : format_cpu_only_verdict(verdict);
    if (verdict.operation_count == 1) return text;
    const std::string note =
        fmt::format(" Each time covers {}.", format_operations_per_upload(verdict.shape, verdict.operation_count));
    text.answer += note;
    text.qualifications += note;
    return text;
  }
  const char* answer =
      verdict.fastest_gpu != nullptr ? "Run a CPU method too, to see whether the GPU is worth it." : "";
  return {.answer = answer, .headline = answer};
}

VerdictText format_verdict(const std::optional<SweepVerdict>& verdict) {
  if (!verdict) return {};
  const Sweep& sweep = *verdict->sweep;
  const Verdict& requested = verdict->at_requested_size;
  const std::string range = fmt::format("Measured {} from {} to {}{}.", format_count(sweep.points.size(), "size"),
                                        format_point_size(sweep, 0), format_point_size(sweep, sweep.points.size() - 1),
                                        sweep.is_complete ? "" : ", and stopped early");
  if (!requested.comparison) return format_one_sided_verdict(requested, sweep.has_gpu, range);
  const CpuGpuComparison& comparison = *requested.comparison;
  const auto [percent, activity] = format_main_cost(requested);
  const std::string winner = fmt::format("At {} {}", format_short_size(requested.shape), format_winner(comparison));
  const std::string explanation =
      fmt::format("GPU spends {}% of its time {} and {}; {}.", percent, activity, format_break_even(*verdict),
                  format_crossover(*verdict, comparison.winner));
  VerdictText text{.answer = winner,
                   .explanation = "the " + explanation,
                   .basis = fmt::format("{} {}", format_pairing_and_memory(comparison), range),
                   .headline = winner + '.',
                   .qualifications = "The " + explanation};
  if (requested.pageable_comparison) {
    const std::string outcome = format_gpu_outcome(*requested.pageable_comparison);
    text.answer += fmt::format(" (from pageable memory the GPU {})", outcome);
    text.qualifications += fmt::format(" From pageable memory the GPU {}.", outcome);
  }
  return text;
}

}  // namespace gpuworth
