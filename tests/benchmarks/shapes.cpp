// Times a tuned matmul's kernel on random f32 shapes, beside a vendor library and beside each of its own variants.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <random>

#include "core/base/system.h"
#include "core/operations/problem_shape.h"
#include "core/results/statistics.h"
#include "tests/conformance/subject.h"

namespace gpuworth {
namespace {

constexpr size_t round_count = 7;
constexpr size_t min_runs_per_round = 5;
/// A processor's clock and threads take this long to settle.
constexpr Milliseconds host_round_time{30};
constexpr size_t max_variant_count = 12;
constexpr double relative_tolerance = 1.05;
constexpr Milliseconds absolute_tolerance{0.002};

/// Log-uniform in each dimension, and odd, thin, wide or batched.
Shape generate_shape(std::mt19937& generator, DeviceKind kind) {
  const bool is_gpu = kind == DeviceKind::gpu;
  std::uniform_real_distribution<double> uniform;
  const auto draw_length = [&](double max) {
    return static_cast<size_t>(std::lround(std::pow(max, uniform(generator))));
  };
  while (true) {
    const bool is_batched = uniform(generator) < 0.3;
    const double max_side = is_batched ? 300 : is_gpu ? 30'000 : 4000;
    const Shape shape{&matmul_operation,     ElementType::f32,      draw_length(max_side),
                      draw_length(max_side), draw_length(max_side), is_batched ? draw_length(100'000) : 1};
    const double element_count = static_cast<double>(count_total_bytes(shape)) / sizeof(float);
    const bool is_in_range = is_gpu ? element_count > 1e6 : count_flops(shape) > 2e5 && count_flops(shape) < 8e9;
    if (is_in_range && element_count < 6e7) return shape;
  }
}

/// The median kernel time of each run. They take turns, because a GPU's clock rate drifts with its load.
std::vector<Milliseconds> time_kernels(DeviceKind kind, const std::vector<Run*>& runs, bool is_cold) {
  const bool is_gpu = kind == DeviceKind::gpu;
  std::vector<std::vector<Milliseconds>> samples(runs.size());
  for (size_t round = 0; round < round_count; ++round) {
    for (size_t index = 0; index < runs.size(); ++index) {
      if (!is_gpu) system::wait_for_other_threads();
      const auto start = Clock::now();
      for (size_t count = 0; count < min_runs_per_round || (!is_gpu && Clock::now() - start < host_round_time);
           ++count) {
        if (is_cold) runs[index]->flush_device_caches();
        std::optional<Milliseconds> device_time;
        const Milliseconds host_time = time_of([&] { device_time = runs[index]->compute(); });
        samples[index].push_back(is_gpu ? device_time.value_or(host_time) : host_time);
      }
    }
  }
  std::vector<Milliseconds> medians;
  std::ranges::transform(samples, std::back_inserter(medians), [](const auto& times) { return compute_median(times); });
  return medians;
}

std::unique_ptr<Run> prepare_best_variant(Device& device, const MethodDescriptor& method, const Inputs& inputs) {
  std::vector<std::unique_ptr<Run>> variants;
  std::vector<Run*> runs;
  for (size_t index = 0; index < max_variant_count; ++index) {
    const conformance::ForcedVariant variant(index);
    runs.push_back(variants.emplace_back(conformance::prepare_run(device, method, inputs)).get());
  }
  const std::vector<Milliseconds> times = time_kernels(device.get_info().kind, runs, false);
  return std::move(variants[std::ranges::min_element(times) - times.begin()]);
}

struct BenchmarkOptions {
  std::string backend_name = "cpu";
  std::string peer_name;
  size_t shape_count = 24;
  unsigned seed = std::random_device()();
};

void compare_shapes(const BenchmarkOptions& options) {
  const BackendDescriptor& backend = get_test_registry().get_backend(options.backend_name);
  const auto get_method = [&](const std::string& name) -> const MethodDescriptor& {
    const std::string id = fmt::format("{}/{}", backend.name, name);
    const MethodDescriptor* method = get_test_registry().find_method(matmul_operation, id);
    if (method == nullptr) throw std::runtime_error(fmt::format("{} has no matmul method {}", backend.name, name));
    return *method;
  };
  const auto device = backend.open_device(0, {});
  std::mt19937 generator(options.seed);
  std::vector<double> ratios;
  size_t slower_count = 0;
  fmt::print("| Problem | Peer's ms | Our ms | Ratio | Our route | Peer's route |\n|---|--:|--:|--:|---|---|\n");
  while (ratios.size() < options.shape_count) {
    const Inputs inputs = generate_inputs(generate_shape(generator, device->get_info().kind), Fill::standard, 1);
    const bool has_peer = !options.peer_name.empty();
    system::wait_for_other_threads();  // As in a worker: the peer's would still spin while ours is autotuned.
    const auto ours = conformance::prepare_run(*device, get_method("tuned"), inputs);
    const auto peer = has_peer ? conformance::prepare_run(*device, get_method(options.peer_name), inputs)
                               : prepare_best_variant(*device, get_method("tuned"), inputs);
    // Peers are compared with cold caches. The autotuner optimizes for warm ones, as in a frame loop.
    const std::vector<Milliseconds> times = time_kernels(device->get_info().kind, {ours.get(), peer.get()}, has_peer);
    const auto [our_time, peer_time] = std::pair(times[0], times[1]);
    ratios.push_back(peer_time / our_time);
    if (our_time > peer_time * relative_tolerance && (!has_peer || our_time - peer_time > absolute_tolerance))
      ++slower_count;
    fmt::print("| {} | {:.3g} | {:.3g} | {:.2f}x | {} | {} |\n", format_problem_title(inputs.shape), peer_time.count(),
               our_time.count(), ratios.back(), ours->get_kernel_variant(), peer->get_kernel_variant());
    std::fflush(stdout);
  }
  double log_sum = 0;
  for (const double ratio : ratios) log_sum += std::log(ratio);
  fmt::print("\n{}, seed {}: geometric mean {:.2f}x, worst {:.2f}x, {} of {} slower\n", device->get_info().name,
             options.seed, std::exp(log_sum / static_cast<double>(ratios.size())), std::ranges::min(ratios),
             slower_count, ratios.size());
}

}  // namespace
}  // namespace gpuworth

int main(int argc, char** argv) try {
  gpuworth::BenchmarkOptions options;
  CLI::App app("Times a backend's tuned matmul on random f32 shapes.");
  app.add_option("backend", options.backend_name, "cpu, cuda, opencl or gl");
  app.add_option("--peer", options.peer_name,
                 "A method of that backend, such as cublas. Default: tuned's best variant");
  app.add_option("--count", options.shape_count)->check(CLI::PositiveNumber);
  app.add_option("--seed", options.seed);
  CLI11_PARSE(app, argc, argv);
  gpuworth::compare_shapes(options);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
