// f32 matmul on the kinds of data that people multiply must be as accurate as a plain FP32 loop.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/units.h"
#include "tests/conformance/cuda_routes.h"

namespace gpuworth::conformance {
namespace {

/// An element of A or of B. A line is a row of A or a column of B.
struct OperandElement {
  bool is_in_a;
  size_t batch_index, line, step, k;

  [[nodiscard]] double draw_uniform(uint64_t stream = 0) const {
    const uint64_t seed = random_bits(2 * stream + (is_in_a ? 1 : 0), batch_index);
    return (static_cast<double>(random_bits(seed, line * k + step) >> 12) + 0.5) * 0x1p-52;
  }
  [[nodiscard]] double draw_normal() const {
    return std::sqrt(-2 * std::log(draw_uniform(1))) * std::cos(2 * std::numbers::pi * draw_uniform(2));
  }
  /// A power of ten within `decades` of 1, the same for A and B at this step.
  [[nodiscard]] double draw_step_scale(double decades) const { return std::pow(10, decades * random_float(9, step)); }
  [[nodiscard]] double get_diagonal_distance() const {
    return std::abs(static_cast<double>(line % k) - static_cast<double>(step));
  }
  /// Of a permutation matrix, if there are `k` lines. 7,919 is prime.
  [[nodiscard]] double get_permutation_entry() const { return step == (line * 7919 + 13) % k ? 1 : 0; }
  /// From the subnormals up to 2^`max_exponent`.
  [[nodiscard]] double draw_any_magnitude(int max_exponent) const {
    return std::ldexp(2 * draw_uniform() - 1, static_cast<int>(draw_uniform(1) * (max_exponent + 150)) - 149);
  }
};

struct DataKind {
  const char* name;
  double (*generate_element)(const OperandElement&);
  /// A part of the route that the tensor cores take for large square operands.
  std::string_view expected_route;
  bool is_exact = false;
};

constexpr std::string_view fp16_route = "3 FP16 products";
constexpr std::string_view bf16_route = "6 BF16 products";

constexpr auto data_kinds = std::to_array<DataKind>({
    {"normal", [](const OperandElement& x) { return x.draw_normal(); }, fp16_route},
    {"positive", [](const OperandElement& x) { return x.draw_uniform(); }, fp16_route},
    {"relu", [](const OperandElement& x) { return x.is_in_a ? std::max(x.draw_normal(), 0.0) : x.draw_normal(); },
     fp16_route},
    // Rows are divided by the expected value of their sum.
    {"softmax",
     [](const OperandElement& x) {
       return x.is_in_a ? std::exp(4 * x.draw_normal() - 8) / static_cast<double>(x.k) : x.draw_normal();
     },
     bf16_route},
    {"lognormal", [](const OperandElement& x) { return std::exp(3 * x.draw_normal()); }, bf16_route},
    {"rbf",
     [](const OperandElement& x) {
       return std::exp(-400 * std::pow(x.get_diagonal_distance() / static_cast<double>(x.k), 2));
     },
     bf16_route},
    {"mixed_units", [](const OperandElement& x) { return x.draw_normal() * (x.is_in_a ? x.draw_step_scale(4) : 1); },
     bf16_route},
    {"scaled_along_k",
     [](const OperandElement& x) { return x.draw_normal() * x.draw_step_scale(x.is_in_a ? 15 : -15); }, bf16_route},
    {"hilbert", [](const OperandElement& x) { return 1 / static_cast<double>(x.line + x.step + 1); }, fp16_route},
    {"dft",
     [](const OperandElement& x) {
       const double turns = static_cast<double>(x.line * x.step) / static_cast<double>(x.k);
       return x.is_in_a ? std::cos(2 * std::numbers::pi * turns) : x.draw_normal();
     },
     fp16_route},
    {"banded", [](const OperandElement& x) { return x.get_diagonal_distance() <= 5 ? x.draw_normal() : 0; },
     bf16_route},
    {"sparse", [](const OperandElement& x) { return x.draw_uniform() < 0.01 ? x.draw_normal() : 0; }, bf16_route},
    {"permutation", [](const OperandElement& x) { return x.is_in_a ? x.get_permutation_entry() : x.draw_normal(); },
     bf16_route, true},
    {"permutation_on_the_right",
     [](const OperandElement& x) { return x.is_in_a ? x.draw_normal() : x.get_permutation_entry(); }, bf16_route, true},
});

/// GL, and some OpenCL devices, flush subnormals, so these are for CUDA.
constexpr auto extreme_data_kinds = std::to_array<DataKind>({
    {"permuted_subnormals",
     [](const OperandElement& x) { return x.is_in_a ? x.get_permutation_entry() : x.draw_any_magnitude(0); },
     bf16_route, true},
    {"permuted_whole_range",
     [](const OperandElement& x) { return x.is_in_a ? x.draw_any_magnitude(127) : x.get_permutation_entry(); },
     "FP32 kernel", true},
    {"slow_decay", [](const OperandElement& x) { return std::exp(-0.3 * x.get_diagonal_distance()); }, bf16_route},
    {"fast_decay", [](const OperandElement& x) { return std::exp(-0.7 * x.get_diagonal_distance()); }, bf16_route},
    {"sixty_decades_along_k",
     [](const OperandElement& x) { return x.draw_normal() * x.draw_step_scale(x.is_in_a ? 30 : -30); }, bf16_route},
});

/// Relative errors in the 2-norm.
struct ProductError {
  double frobenius = 0;
  double worst_row = 0;
};

/// The operands of one kind, and references for evenly spaced rows of their product.
class KindProblem {
 public:
  KindProblem(const DataKind& kind, const Shape& shape)
      : shape_(shape), a_(get_a_extent(shape).elements()), b_(get_b_extent(shape).elements()) {
    parallel_ranges(a_.size(), 1 << 16, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        a_[i] = static_cast<float>(
            kind.generate_element({true, i / shape.k / shape.m, i / shape.k % shape.m, i % shape.k, shape.k}));
      }
    });
    parallel_ranges(b_.size(), 1 << 16, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        b_[i] = static_cast<float>(
            kind.generate_element({false, i / shape.n / shape.k, i % shape.n, i / shape.n % shape.k, shape.k}));
      }
    });
    constexpr size_t max_term_count = size_t{1} << 29;
    row_stride_ = divide_up(shape.get_element_count() * shape.k, max_term_count) | 1;
    const size_t row_count = divide_up(shape.batch * shape.m, row_stride_);
    exact_.resize(row_count * shape.n);
    fused_loop_.resize(exact_.size());
    unfused_loop_.resize(exact_.size());
    parallel_ranges(row_count, 4, [&](size_t begin, size_t end) {
      for (size_t sample = begin; sample < end; ++sample) compute_reference_row(sample);
    });
  }

  [[nodiscard]] Inputs make_inputs() const {
    return inputs_from(
        shape_, [&](size_t row, size_t column) { return a_[row * shape_.k + column]; },
        [&](size_t row, size_t column) { return b_[row * shape_.n + column]; });
  }

  [[nodiscard]] ProductError measure_output_error(const float* output) const {
    return measure_error(output, row_stride_);
  }

  /// 1.5 times the error of a plain loop, with or without fused multiply-adds, or 2^-24 if that is more.
  [[nodiscard]] ProductError compute_error_limit() const {
    const ProductError fused = measure_error(fused_loop_.data(), 1);
    const ProductError unfused = measure_error(unfused_loop_.data(), 1);
    return {std::max({1.5 * fused.frobenius, 1.5 * unfused.frobenius, 0x1p-24}),
            std::max({1.5 * fused.worst_row, 1.5 * unfused.worst_row, 0x1p-24})};
  }

 private:
  void compute_reference_row(size_t sample) {
    const size_t row = sample * row_stride_;
    double* exact = &exact_[sample * shape_.n];
    float* fused = &fused_loop_[sample * shape_.n];
    float* unfused = &unfused_loop_[sample * shape_.n];
    for (size_t step = 0; step < shape_.k; ++step) {
      const double factor = a_[row * shape_.k + step];
      const float* b_row = &b_[(row / shape_.m * shape_.k + step) * shape_.n];
      for (size_t j = 0; j < shape_.n; ++j) {
        const double term = factor * b_row[j];
        exact[j] += term;
        fused[j] = static_cast<float>(fused[j] + term);
        unfused[j] += static_cast<float>(term);
      }
    }
  }

  /// The sampled rows are `row_stride` rows apart in `values`.
  [[nodiscard]] ProductError measure_error(const float* values, size_t row_stride) const {
    double total_error = 0;
    double total_norm = 0;
    double worst_ratio = 0;
    for (size_t sample = 0; sample < exact_.size() / shape_.n; ++sample) {
      double error = 0;
      double norm = 0;
      for (size_t j = 0; j < shape_.n; ++j) {
        const double exact = exact_[sample * shape_.n + j];
        const double difference = values[sample * row_stride * shape_.n + j] - exact;
        error += difference * difference;
        norm += exact * exact;
      }
      total_error += error;
      total_norm += norm;
      if (error != 0) worst_ratio = std::max(worst_ratio, error / norm);
    }
    return {std::sqrt(total_error / total_norm), std::sqrt(worst_ratio)};
  }

  Shape shape_;
  std::vector<float> a_, b_;
  size_t row_stride_ = 1;
  std::vector<double> exact_;
  std::vector<float> fused_loop_, unfused_loop_;
};

/// Returns the route.
std::string expect_accurate_product(Device& device, const MethodDescriptor& method, const DataKind& kind,
                                    const Shape& shape) {
  SCOPED_TRACE(fmt::format("{}, {}", kind.name, format_problem_title(shape)));
  const KindProblem problem(kind, shape);
  const Inputs inputs = problem.make_inputs();
  BenchmarkInstance instance(device, method, inputs, {device.get_transfer_modes().front()});
  const SampleBatch batch = instance.collect_samples({});
  EXPECT_TRUE(batch.verification.is_correct) << batch.verification.summary;
  const ProductError error = problem.measure_output_error(data_as<float>(instance.get_output()));
  const ProductError limit = kind.is_exact ? ProductError{} : problem.compute_error_limit();
  EXPECT_LE(error.frobenius, limit.frobenius) << batch.kernel_variant;
  EXPECT_LE(error.worst_row, limit.worst_row) << batch.kernel_variant;
  return batch.kernel_variant;
}

TEST(MatmulDataKinds, TunedIsAsAccurateAsAPlainLoop) {
  for_each_method(matmul_operation, [](Device& device, const MethodDescriptor& method) {
    if (method.role != MethodRole::tuned) return;
    for (const DataKind& kind : data_kinds) {
      expect_accurate_product(device, method, kind, make_f32_shape(163, 163, 163));
      if (device.get_info().kind == DeviceKind::gpu)
        expect_accurate_product(device, method, kind, make_f32_shape(1501, 1501, 1501));
    }
  });
}

/// Calls `test` for `cuda/mma` and `cuda/tuned`, with every kind.
void for_each_tensor_method(const std::function<void(Device&, const MethodDescriptor&, const DataKind&)>& test) {
  if (subject().backend.name != "cuda") GTEST_SKIP();
  for_each_method(matmul_operation, [&](Device& device, const MethodDescriptor& method) {
    if (method.id != "cuda/mma" && method.id != "cuda/tuned") return;
    for (const DataKind& kind : data_kinds) test(device, method, kind);
    for (const DataKind& kind : extreme_data_kinds) test(device, method, kind);
  });
}

TEST(MatmulDataKinds, TheDataSelectsTheTensorCoreRoute) {
  for_each_tensor_method([](Device& device, const MethodDescriptor& method, const DataKind& kind) {
    const std::string route = expect_accurate_product(device, method, kind, make_f32_shape(2048, 2048, 2048));
    // On some cards, `cuda/tuned` does not use the tensor cores for f32.
    if (route.starts_with("register tiles")) return;
    EXPECT_NE(route.find(kind.expected_route), std::string::npos) << kind.name << " took " << route;
  });
}

bool is_heavy_tailed(const DataKind& kind) {
  return std::ranges::contains(std::to_array<std::string_view>({"softmax", "lognormal", "mixed_units"}), kind.name);
}

// A plain loop is too weak a reference here: a peer that splits K has a fraction of its error on heavy-tailed data.
void expect_small_bf16_error(Device& device, const MethodDescriptor& method, const DataKind& kind, const Shape& shape) {
  constexpr double max_frobenius_error = 3 * 0x1p-24;
  SCOPED_TRACE(fmt::format("{}, {}", kind.name, format_problem_title(shape)));
  const KindProblem problem(kind, shape);
  const Inputs inputs = problem.make_inputs();
  BenchmarkInstance instance(device, method, inputs, {device.get_transfer_modes().front()});
  if (!instance.collect_samples({}).kernel_variant.contains(bf16_route)) {
    EXPECT_NE(method.id, "cuda/mma") << "it did not take the BF16 route";
    return;
  }
  EXPECT_LE(problem.measure_output_error(data_as<float>(instance.get_output())).frobenius, max_frobenius_error);
}

TEST(MatmulDataKinds, Bf16ErrorDoesNotGrowWithK) {
  for_each_tensor_method([](Device& device, const MethodDescriptor& method, const DataKind& kind) {
    if (!is_heavy_tailed(kind)) return;
    // The outer sum is first used above K = 128 in one warpgroup, and above 256 in the other.
    for (const size_t k : {129, 256, 257, 3001, 12288}) {
      const Shape shape = make_f32_shape(k < 3001 ? 4096 : 1536, k < 3001 ? 4096 : 1408, k);
      const ForcedVariant variant(method.id == "cuda/tuned" ? find_variant_index(device, method, shape, "wgmma") : 0);
      expect_small_bf16_error(device, method, kind, shape);
    }
  });
}

TEST(MatmulDataKinds, FusedErrorDoesNotGrowWithK) {
  for_each_cuda_tuned([](Device& device, const MethodDescriptor& method) {
    if (!has_known_routes(device)) return;
    // Neither splits K. The outer sum is in registers with the narrower tile, and in local memory with the wider.
    for (const auto& [n, route] : {std::pair{48, "128x48 tiles, 6 BF16"}, std::pair{96, "128x96 tiles, 6 BF16"}}) {
      for (const size_t k : {257, 3001, 6001}) {
        const Shape shape = make_f32_shape(16'896, n, k);
        const ForcedVariant variant(find_variant_index(device, method, shape, route));
        for (const DataKind& kind : data_kinds) {
          if (is_heavy_tailed(kind)) expect_small_bf16_error(device, method, kind, shape);
        }
      }
    }
  });
}

TEST(MatmulDataKinds, EveryTensorCoreKernelIsAccurate) {
  for_each_cuda_tuned([](Device& device, const MethodDescriptor& method) {
    for (const auto& [shape, route] :
         std::to_array<std::pair<Shape, std::string_view>>({{make_f32_shape(512, 512, 8193), "wgmma, K in slices"},
                                                            {make_f32_shape(6001, 120, 2051), "streamed"},
                                                            {make_f32_shape(120, 6001, 2049), "streamed"},
                                                            {make_f32_shape(256, 256, 256, 132), "split in the kernel"},
                                                            {make_f32_shape(6001, 70, 2051), "fused"},
                                                            {make_f32_shape(45, 6001, 2049), "fused"},
                                                            {make_f32_shape(3001, 3001, 59), "fused"}})) {
      const ForcedVariant variant(find_variant_index(device, method, shape, route));
      for (const DataKind& kind : data_kinds) expect_accurate_product(device, method, kind, shape);
      for (const DataKind& kind : extreme_data_kinds) expect_accurate_product(device, method, kind, shape);
    }
  });
}

}  // namespace
}  // namespace gpuworth::conformance
