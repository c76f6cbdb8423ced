#include "core/runner/sweep_runner.h"

#include <algorithm>
#include <cmath>

#include "core/results/comparison.h"
#include "core/runner/break_even_search.h"

namespace gpuworth {
namespace {

constexpr size_t max_bisection_count = 5;
constexpr size_t size_growth_factor = 4;
/// Sizes closer than this ratio, in bytes, say the same thing.
constexpr double min_size_ratio = 1.2;
constexpr double min_ratio_to_requested_size = 1.5;

double get_shape_bytes(const Shape& shape) { return static_cast<double>(count_total_bytes(shape)); }
double get_point_bytes(const ResultSet& point) { return get_shape_bytes(point.problem.shape); }

/// The same proportions in about `bytes`. A batch changes its length, and keeps its matrices.
Shape scale_shape(Shape shape, double bytes, bool makes_odd) {
  shape.shared_a = shape.shared_b = false;
  std::vector<size_t*> lengths{&shape.n, &shape.m, &shape.k};
  lengths.resize(shape.operation->dimension_count);
  if (shape.m * shape.n * shape.k > 1) std::erase_if(lengths, [](const size_t* length) { return *length == 1; });
  if (shape.batch > 1) lengths = {&shape.batch};
  // The bytes grow with this power of the lengths: 1 for vectors or a batch, and 2 for matrices.
  const double original_bytes = get_shape_bytes(shape);
  for (size_t* length : lengths) *length *= 2;
  const double exponent = std::max(1.0, std::round(std::log2(get_shape_bytes(shape) / original_bytes)));
  for (size_t* length : lengths) *length /= 2;
  const double factor = std::pow(bytes / original_bytes, 1 / exponent);
  for (size_t* length : lengths) {
    *length = std::max<size_t>(1, std::llround(static_cast<double>(*length) * factor));
    if (makes_odd) *length |= 1;
    if (!makes_odd && *length >= 32) *length = (*length + 8) / 16 * 16;
  }
  return shape;
}

/// Round sizes favour tiled kernels, so every other one is odd.
std::deque<Shape> plan_shapes(const Shape& requested) {
  std::deque<Shape> shapes;
  bool makes_odd = false;
  for (size_t bytes = SweepRunner::min_bytes; bytes <= 2 * SweepRunner::max_bytes; bytes *= size_growth_factor) {
    const Shape shape = scale_shape(requested, static_cast<double>(bytes), std::exchange(makes_odd, !makes_odd));
    const bool is_new = shapes.empty() || get_shape_bytes(shape) > min_size_ratio * get_shape_bytes(shapes.back());
    const double ratio = get_shape_bytes(shape) / get_shape_bytes(requested);
    if (is_new && std::max(ratio, 1 / ratio) > min_ratio_to_requested_size) shapes.push_back(shape);
  }
  return shapes;
}

void drop_previews(ResultSet& point) {
  std::ranges::fill(point.problem.input_previews, nullptr);
  for (Result& result : point.results) {
    result.output_preview = result.mismatch_map = nullptr;
    result.timeline.clear();
  }
}

}  // namespace

SweepRunner::SweepRunner(Problem problem, std::vector<MethodConfig> configs, const SweepOptions& options)
    : problem_(std::move(problem)), configs_(std::move(configs)), options_(options) {}

void SweepRunner::measure_next_size(BenchmarkClient& client, const ProgressListener& on_progress) {
  const auto start = Clock::now();
  if (sweep_.points.empty()) {
    measure_requested_size(client, on_progress);
  } else if (has_all_sizes_) {
    if (const auto operation_count = find_next_probe_count())
      measure_break_even_probe(client, *operation_count, on_progress);
  } else if (const auto shape = find_bisection_shape()) {
    measure_other_size(client, *shape, on_progress);
    ++bisection_count_;
  } else {
    measure_other_size(client, pending_shapes_.front(), on_progress);
    pending_shapes_.pop_front();
  }
  elapsed_time_ += Clock::now() - start;
  has_all_sizes_ |= elapsed_time_ > options_.max_total_time || (pending_shapes_.empty() && !find_bisection_shape());
  sweep_.is_complete = has_all_sizes_ && !find_next_probe_count();
}

std::optional<size_t> SweepRunner::find_next_probe_count() const {
  if (options_.operation_count > 1 || has_failed_probe_) return std::nullopt;
  return select_break_even_probe_count(*sweep_.find_requested_point(), sweep_.break_even_probes,
                                       options_.max_probe_run_time);
}

void SweepRunner::measure_break_even_probe(BenchmarkClient& client, size_t operation_count,
                                           const ProgressListener& on_progress) {
  ResultSet& requested = sweep_.points[sweep_.find_requested_point() - sweep_.points.data()];
  std::vector<MethodConfig> configs = select_break_even_methods(requested, operation_count);
  for (MethodConfig& config : configs) {
    // These need no upload, or overlap it with one kernel run, so the fastest of the other modes replaces them.
    const Transfer transfer = std::ranges::find(configs_, config.method, &MethodConfig::method)->transfer;
    if (transfer != Transfer::pipelined && transfer != Transfer::mapped) config.transfer = transfer;
  }
  const MeasurementOptions options{.budget = options_.other_size_budget,
                                   .timeouts = options_.requested_size_timeouts,
                                   .measures_peak_rates = false,
                                   .operation_count = operation_count};
  const ResultSet probe = measure_methods(client, problem_, configs, options, on_progress);
  client.throw_if_cancelled();
  if (const auto comparison = compare_devices(probe)) {
    sweep_.break_even_probes.push_back(BreakEvenProbe{operation_count, comparison->gpu->method, comparison->cpu->method,
                                                      comparison->gpu_time, comparison->cpu_time,
                                                      comparison->winner == Winner::gpu});
    return;
  }
  has_failed_probe_ = true;
  // A method that is wrong once has no time.
  for (Result fault : probe.results) {
    if (!is_fault(fault.status)) continue;
    fault.reason = fmt::format("with {} operations per upload, {}", operation_count, fault.reason);
    fault.operation_count = 1;
    *std::ranges::find(requested.results, fault.method, &Result::method) = fault;
  }
}

void SweepRunner::measure_requested_size(BenchmarkClient& client, const ProgressListener& on_progress) {
  sweep_.has_gpu = client.find_real_gpu() != nullptr;
  ResultSet point = measure_methods(client, problem_, configs_,
                                    {.budget = options_.requested_size_budget,
                                     .timeouts = options_.requested_size_timeouts,
                                     .operation_count = options_.operation_count},
                                    on_progress);
  client.throw_if_cancelled();
  sweep_.requested_shape = point.problem.shape;
  pending_shapes_ = plan_shapes(sweep_.requested_shape);
  sweep_.points.push_back(std::move(point));
}

void SweepRunner::measure_other_size(BenchmarkClient& client, const Shape& shape, const ProgressListener& on_progress) {
  const std::vector<MethodConfig> configs = select_quick_methods(shape);
  if (configs.empty()) return;
  const Problem problem{.operation = shape.operation,
                        .size = shape.operation->get_size(shape),
                        .type = shape.type,
                        .batch = shape.batch,
                        .seed = problem_.seed};
  const MeasurementOptions options{.budget = options_.other_size_budget,
                                   .timeouts = interactive_timeouts,
                                   .measures_peak_rates = false,
                                   .operation_count = options_.operation_count};
  try {
    ResultSet point = measure_methods(client, problem, configs, options, on_progress);
    client.throw_if_cancelled();
    drop_previews(point);
    sweep_.points.insert(std::ranges::upper_bound(sweep_.points, get_shape_bytes(shape), {}, get_point_bytes),
                         std::move(point));
  } catch (const InputError&) {
    return;  // Past the available memory, which is where the range ends.
  }
}

/// The middle of the widest interval in any crossover.
std::optional<Shape> SweepRunner::find_bisection_shape() const {
  if (bisection_count_ >= max_bisection_count) return std::nullopt;
  std::optional<Shape> best;
  double widest_ratio = min_size_ratio;
  for (const Crossover& crossover : find_crossovers(sweep_)) {
    for (size_t index = crossover.before; index < crossover.after; ++index) {
      const double low = get_point_bytes(sweep_.points[index]);
      const double high = get_point_bytes(sweep_.points[index + 1]);
      const bool has_pending_size = !pending_shapes_.empty() && get_shape_bytes(pending_shapes_.front()) < high;
      const Shape middle = scale_shape(sweep_.requested_shape, std::sqrt(low * high), true);
      if (has_pending_size || high / low < widest_ratio || get_shape_bytes(middle) <= low ||
          get_shape_bytes(middle) >= high)
        continue;
      best = middle;
      widest_ratio = high / low;
    }
  }
  return best;
}

/// Those that the next smaller size says will be quick enough; none, unless a verdict could use them.
std::vector<MethodConfig> SweepRunner::select_quick_methods(const Shape& shape) const {
  const auto larger = std::ranges::upper_bound(sweep_.points, get_shape_bytes(shape), {}, get_point_bytes);
  const bool is_smallest = larger == sweep_.points.begin();
  const ResultSet& neighbour = is_smallest ? *larger : *std::prev(larger);
  const double growth = count_terms_per_output(shape) > 1 && count_flops(shape) > 0
                            ? count_flops(shape) / count_flops(neighbour.problem.shape)
                            : get_shape_bytes(shape) / get_point_bytes(neighbour);
  std::vector<MethodConfig> quick_configs;
  bool has_cpu_method = find_fastest(neighbour, DeviceKind::cpu) == nullptr;
  for (const MethodConfig& config : configs_) {
    const Result* known = find_result(neighbour, config);
    if (known == nullptr || known->status == Status::unavailable) continue;
    if (known->is_ranked() ? known->round_trip * growth > options_.max_run_time : !is_smallest) continue;
    quick_configs.push_back(config);
    has_cpu_method = has_cpu_method || known->device.kind == DeviceKind::cpu;
  }
  return has_cpu_method ? quick_configs : std::vector<MethodConfig>();
}

double SweepRunner::estimate_progress() const {
  if (sweep_.is_complete) return 1;
  const auto done_count = static_cast<double>(sweep_.points.size());
  const double size_fraction = done_count / (done_count + static_cast<double>(pending_shapes_.size()) + 1);
  return std::min(0.99, std::max(elapsed_time_ / options_.max_total_time, size_fraction));
}

}  // namespace gpuworth
