// FP32 sums differ with their order, so each element has the tolerance
//
//     4 * rho * S  +  ulp * (2 * S + sqrt(K) * |C|)  +  underflow
//
// where S = sum |a| |b|, and rho is the largest error, relative to S, of a forward FP32 loop in that row. The output
// passes if its errors are within the tolerance in the root mean square, and none is over four times it. The textbook
// bound, K * ulp * S, would accept TF32 at large K.
//
// On ill-conditioned data the forward loop says little about other orders. So an output that fails is compared again,
// and an error counts as within the tolerance if `SummationErrorModel` attributes it to rounding.

#include <fmt/core.h>

#include <atomic>
#include <cfloat>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/units.h"
#include "core/operations/common.h"
#include "core/operations/matmul/matmul_check.h"
#include "core/operations/matmul/matmul_tiling.h"
#include "core/operations/matmul/summation_error.h"

namespace gpuworth {
namespace {

constexpr double loop_error_factor = 4;
constexpr double max_error_ratio = 4;

struct ElementComparison {
  size_t index = 0;  ///< In the output.
  double expected = 0;
  double error = 0;           ///< Absolute.
  double error_ratio = 0;     ///< `error` over the tolerance.
  double magnitude = 0;       ///< S.
  double base_tolerance = 0;  ///< For rounding the products, and for underflow.
};

struct ErrorStatistics {
  double squared_error = 0;
  double squared_reference = 0;
  double squared_ratio = 0;
  size_t count = 0;
  double worst_ratio = 0;
  size_t worst_index = 0;
  double worst_expected = 0;

  void update_worst(double ratio, size_t index, double expected) {
    // Among the elements over `max_error_ratio`, report the first.
    const bool is_wrong = ratio > max_error_ratio;
    if (worst_ratio > max_error_ratio ? !is_wrong || index > worst_index : ratio <= worst_ratio) return;
    worst_ratio = ratio;
    worst_index = index;
    worst_expected = expected;
  }
  void add(const ElementComparison& element) {
    update_worst(element.error_ratio, element.index, element.expected);
    if (!std::isfinite(element.error)) return;
    squared_error += element.error * element.error;
    squared_reference += element.expected * element.expected;
    squared_ratio += element.error_ratio * element.error_ratio;
    ++count;
  }
  void merge(const ErrorStatistics& other) {
    squared_error += other.squared_error;
    squared_reference += other.squared_reference;
    squared_ratio += other.squared_ratio;
    count += other.count;
    update_worst(other.worst_ratio, other.worst_index, other.worst_expected);
  }
  [[nodiscard]] bool is_acceptable() const {
    return worst_ratio <= max_error_ratio && squared_ratio <= static_cast<double>(count);
  }
};

/// Compares the output with a float64 reference, one tile of a row at a time.
class TileComparator {
 public:
  TileComparator(const Product<float>& product, Subnormals subnormals)
      : product_(product),
        underflow_(static_cast<double>(product.shape.k) *
                   (subnormals == Subnormals::may_flush ? FLT_MIN : FLT_TRUE_MIN)) {}

  /// Calls `visit` with the `ElementComparison` of each element, except where overflow is legitimate.
  template <class Visitor>
  void compare(size_t row, Range columns, const Visitor& visit) {
    compute_reference(row, columns);
    const double loop_tolerance = loop_error_factor * get_max_loop_error();
    const double value_tolerance = FLT_EPSILON * std::sqrt(static_cast<double>(product_.shape.k));
    const float* actual = product_.c_row(row) + columns.offset;
    for (size_t j = 0; j < columns.size; ++j) {
      const bool may_overflow = !(magnitude_[j] <= FLT_MAX);
      if (may_overflow && !std::isfinite(actual[j])) continue;
      const double error = std::abs(actual[j] - exact_[j]);
      const double base = 2 * FLT_EPSILON * magnitude_[j] + underflow_;
      const double tolerance = base + loop_tolerance * magnitude_[j] + value_tolerance * std::abs(exact_[j]);
      const double ratio = std::isfinite(error) ? error / tolerance : INFINITY;
      visit(
          ElementComparison{row * product_.shape.n + columns.offset + j, exact_[j], error, ratio, magnitude_[j], base});
    }
  }

 private:
  void compute_reference(size_t row, Range columns) {
    exact_.assign(columns.size, 0);
    magnitude_.assign(columns.size, 0);
    forward_.assign(columns.size, 0);
    const float* a = product_.a_row(row);
    const float* first_b = product_.b_for(row) + columns.offset;
    for (size_t p = 0; p < product_.shape.k; ++p) {
      const float factor = a[p];
      const float* b = first_b + p * product_.shape.n;
      for (size_t j = 0; j < columns.size; ++j) {
        const double term = static_cast<double>(factor) * b[j];
        exact_[j] += term;
        magnitude_[j] += std::abs(term);
        forward_[j] += factor * b[j];
      }
    }
  }

  [[nodiscard]] double get_max_loop_error() const {
    double max_error = 0;
    for (size_t j = 0; j < exact_.size(); ++j) {
      // Underflow has its own tolerance; counted here, one tiny element would raise that of its whole row.
      const double error = std::abs(forward_[j] - exact_[j]) - underflow_;
      if (error > max_error * magnitude_[j] && std::isfinite(error)) max_error = error / magnitude_[j];
    }
    return max_error;
  }

  const Product<float>& product_;
  double underflow_;
  std::vector<double> exact_;
  std::vector<double> magnitude_;
  std::vector<float> forward_;
};

DotProduct get_terms(const Product<float>& product, size_t index) {
  const size_t row = index / product.shape.n;
  return {product.a_row(row), product.b_for(row) + index % product.shape.n, product.shape.n, product.shape.k};
}

/// Returns the part of the error that accumulation must account for, or nothing if that exceeds the textbook bound.
std::optional<double> get_accumulation_error(const ElementComparison& element, const DotProduct& terms,
                                             Subnormals subnormals) {
  if (!std::isfinite(element.error)) return std::nullopt;
  const double flushed = subnormals == Subnormals::may_flush ? sum_subnormal_terms(terms) : 0;
  const double error = element.error - element.base_tolerance - flushed;
  if (error > static_cast<double>(terms.length) * FLT_EPSILON * element.magnitude) return std::nullopt;
  return error;
}

/// An empty `sample` stands for every row. Each task calls its own copy of `accumulate(element, statistics)`.
template <class Accumulator>
ErrorStatistics compare_rows(const Product<float>& product, const std::vector<size_t>& sample, Subnormals subnormals,
                             const Accumulator& accumulate) {
  const Tiling tiles(product.shape.n, max_reference_columns);
  const size_t count = (sample.empty() ? product.rows() : sample.size()) * tiles.count;
  const size_t step = Product<float>::rows_a_task(tiles.size * product.shape.k);
  std::vector<ErrorStatistics> parts(divide_up(count, step));
  parallel_ranges(count, step, [&](size_t begin, size_t end) {
    TileComparator comparator(product, subnormals);
    Accumulator task_accumulate = accumulate;
    ErrorStatistics part;
    for (size_t i = begin / tiles.count; i * tiles.count < end; ++i) {
      const size_t first = i * tiles.count;
      for (size_t tile = std::max(begin, first) - first; tile < std::min(tiles.count, end - first); ++tile) {
        comparator.compare(sample.empty() ? i : sample[i], tiles.get_range(tile),
                           [&](const ElementComparison& element) { task_accumulate(element, part); });
      }
    }
    parts[begin / step] = part;
  });
  ErrorStatistics statistics;
  for (const ErrorStatistics& part : parts) statistics.merge(part);
  return statistics;
}

/// Returns the statistics of a wrong output, or nothing if rounding explains its errors. An unexplained error is
/// expensive to establish, so the search stops once the output is known to be wrong.
std::optional<ErrorStatistics> find_unexplained_errors(const Product<float>& product, const std::vector<size_t>& sample,
                                                       Subnormals subnormals) {
  const size_t max_unexplained_count = 8 + (sample.empty() ? product.rows() : sample.size()) * product.shape.n / 32;
  std::atomic<size_t> unexplained_count = 0;
  std::atomic<size_t> wrong_index = SIZE_MAX;  // Of some element over `max_error_ratio`.
  const auto accumulate = [&, model = SummationErrorModel()](ElementComparison element, ErrorStatistics& part) mutable {
    if (element.error_ratio > 1) {
      const bool is_wrong = element.error_ratio > max_error_ratio;
      if (element.index > wrong_index || (!is_wrong && unexplained_count > max_unexplained_count)) return;
      const DotProduct terms = get_terms(product, element.index);
      const auto error = get_accumulation_error(element, terms, subnormals);
      if (error && model.can_explain(terms, *error)) {
        element.error_ratio = 0;
      } else {
        ++unexplained_count;
        if (is_wrong) wrong_index = element.index;
      }
    }
    part.add(element);
  };
  const ErrorStatistics statistics = compare_rows(product, sample, subnormals, accumulate);
  if (statistics.is_acceptable() && unexplained_count <= max_unexplained_count) return std::nullopt;
  return statistics;
}

}  // namespace

VerificationResult check_f32_product(const Product<float>& product, Subnormals subnormals) {
  const auto sample = product.is_cheap_to_recompute() ? std::vector<size_t>() : rows_worth_recomputing(product);
  const ErrorStatistics statistics = compare_rows(
      product, sample, subnormals, [](const ElementComparison& element, ErrorStatistics& part) { part.add(element); });
  const double error =
      statistics.squared_reference > 0 ? std::sqrt(statistics.squared_error / statistics.squared_reference) : 0;
  if (!statistics.is_acceptable()) {
    auto failure = find_unexplained_errors(product, sample, subnormals);
    if (!failure && !sample.empty() && sample.size() < product.rows()) {
      // Rows with large rounding errors may have displaced a wrong row from the sample.
      const size_t row_count = std::clamp<size_t>((size_t{1} << 27) / (product.shape.n * product.shape.k), 32, 4096);
      failure = find_unexplained_errors(product, select_rows_by_residual(product, row_count), subnormals);
    }
    if (failure) {
      VerificationResult wrong = report_mismatch(product.shape, failure->worst_index, failure->worst_expected,
                                                 product.c_row(0)[failure->worst_index]);
      wrong.error = error;
      return wrong;
    }
  }
  const std::string scope = sample.empty() ? "over " + format_count(product.shape.get_element_count(), "element")
                                           : fmt::format("on {} rows; the rest by projection", sample.size());
  return {true, error, fmt::format("error {:.1e} {}", error, scope)};
}

void find_f32_mistakes(const Product<float>& product, Subnormals subnormals, size_t row, const ColumnListener& found) {
  // The map only illustrates a verdict, and most of its elements may be wrong. So it considers only contiguous orders,
  // and none once an element has shown that the row is well-conditioned.
  bool is_well_conditioned = false;
  const auto is_explained = [&](const ElementComparison& element) {
    const DotProduct terms = get_terms(product, element.index);
    const auto error = get_accumulation_error(element, terms, subnormals);
    if (!error) return false;
    const double rounding_error = estimate_contiguous_error(terms);
    const double tolerance = element.error / element.error_ratio;
    is_well_conditioned = *error > rounding_error && rounding_error < max_error_ratio * tolerance;
    return *error <= rounding_error;
  };
  TileComparator comparator(product, subnormals);
  const Tiling tiles(product.shape.n, max_reference_columns);
  for (size_t tile = 0; tile < tiles.count; ++tile) {
    comparator.compare(row, tiles.get_range(tile), [&](const ElementComparison& element) {
      if (element.error_ratio > max_error_ratio && (is_well_conditioned || !is_explained(element)))
        found(element.index - row * product.shape.n);
    });
  }
}

}  // namespace gpuworth
