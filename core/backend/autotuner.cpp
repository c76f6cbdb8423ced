#include "core/backend/autotuner.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/operations/operation_descriptor.h"

namespace gpuworth {
namespace {

/// No further variant is compiled after this.
constexpr Milliseconds preparation_budget{1500};
/// No further round starts after this.
constexpr Milliseconds timing_budget{60};
constexpr size_t max_round_count = 9;
/// A variant this many times slower than the leader is not timed again.
constexpr double elimination_ratio = 1.5;
/// The default stays unless another takes less than this fraction of its time.
constexpr double min_gain_ratio = 0.98;

struct Candidate {
  size_t index;
  VariantTimer time_run;
  std::vector<Milliseconds> samples{};

  /// The lower median, discounted for the default.
  [[nodiscard]] Milliseconds get_score() const {
    return samples[(samples.size() - 1) / 2] * (index == 0 ? min_gain_ratio : 1);
  }
};

/// Dimensions share a class if their four leading bits and their alignment agree.
std::string format_shape_class(const Shape& shape) {
  std::string text = fmt::format("{} {}", shape.operation->name, name_of(shape.type));
  for (const size_t length : {shape.m, shape.n, shape.k, shape.batch}) {
    const size_t step = std::max<size_t>(1, std::bit_floor(length) / 8);
    text += fmt::format(" {}/{}", length / step * step, length % 256 == 0 ? 256 : length % 4 == 0 ? 4 : 1);
  }
  return text;
}

Milliseconds take_sample(const VariantTimer& time_run, Milliseconds min_sample_time) {
  const auto start = Clock::now();
  Milliseconds shortest = time_run();
  // At least twice, because the first run finds the caches as another variant left them.
  do {
    shortest = std::min(shortest, time_run());
  } while (Clock::now() - start < min_sample_time);
  return shortest;
}

struct PreparedCandidates {
  std::vector<Candidate> candidates;
  bool is_complete = true;
};

PreparedCandidates prepare_candidates(const TuningTask& task) {
  std::vector<Candidate> candidates;
  const auto start = Clock::now();
  for (size_t index = 0; index < task.variant_names.size(); ++index) {
    if (candidates.size() >= 2 && Clock::now() - start > preparation_budget) return {std::move(candidates), false};
    try {
      VariantTimer time_run = task.prepare_variant(index);
      time_run();  // A driver may finish compiling here.
      candidates.push_back({index, std::move(time_run)});
    } catch (const ProcessRestartError&) {
      throw;
    } catch (const MethodError&) {
      continue;  // If every variant fails, the default runs, and reports why.
    }
  }
  return {std::move(candidates)};
}

size_t find_fastest_variant(std::vector<Candidate> candidates, Milliseconds min_sample_time) {
  const auto start = Clock::now();
  for (size_t round = 1; round <= max_round_count && candidates.size() > 1; ++round) {
    for (Candidate& candidate : candidates) {
      const Milliseconds sample = take_sample(candidate.time_run, min_sample_time);
      candidate.samples.insert(std::ranges::upper_bound(candidate.samples, sample), sample);
    }
    std::ranges::stable_sort(candidates, {}, &Candidate::get_score);
    if (round == 1) continue;  // One interruption must not eliminate a variant.
    if (Clock::now() - start > timing_budget) break;
    const Milliseconds limit = candidates.front().get_score() * elimination_ratio;
    std::erase_if(candidates, [&](const Candidate& candidate) { return candidate.get_score() > limit; });
  }
  return candidates.front().index;
}

}  // namespace

size_t select_variant(TuningCache& cache, const TuningTask& task) {
  const std::vector<std::string>& names = task.variant_names;
  if (const char* forced = std::getenv("GPUWORTH_VARIANT")) return parse_unsigned(forced).value_or(0) % names.size();
  if (names.size() == 1) return 0;
  const std::string key =
      fmt::format("{} {}: {}", task.method_key, format_shape_class(task.sample_shape), fmt::join(names, "; "));
  if (const auto cached = std::ranges::find(names, cache.find_variant(key)); cached != names.end())
    return cached - names.begin();
  auto [candidates, is_complete] = prepare_candidates(task);
  if (candidates.empty()) return 0;
  const size_t index = find_fastest_variant(std::move(candidates), task.min_sample_time);
  if (is_complete || !task.repeats_incomplete_search) {
    cache.store_variant(key, names[index]);
  } else {
    cache.store_variant_in_memory(key, names[index]);
  }
  return index;
}

Shape reduce_for_tuning(Shape shape, double max_flops, size_t max_bytes) {
  constexpr size_t alignment = 32;
  while (count_flops(shape) > max_flops || count_total_bytes(shape) > max_bytes) {
    // A batch goes first, as long as it can still occupy every core.
    size_t& length = shape.batch > 8 * alignment ? shape.batch
                                                 : *std::max({&shape.k, &shape.m, &shape.n, &shape.batch},
                                                             [](auto* x, auto* y) { return *x < *y; });
    if (length < 2 * alignment) break;
    length = length / (2 * alignment) * alignment + length % alignment;
  }
  return shape;
}

}  // namespace gpuworth
