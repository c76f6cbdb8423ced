// C x should be close to A (B x), which costs no more than reading the operands. Rounding leaves a
// small residual in every row, and a wrong element a larger one. The residuals only rank the rows:
// recomputing the worst is what decides.

#include <cfloat>
#include <cmath>
#include <mutex>
#include <numeric>
#include <set>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/operations/matmul/matmul_check.h"
#include "core/operations/matmul/matmul_tiling.h"

namespace gpuworth {
namespace {

constexpr size_t sampled_rows = 8;
constexpr size_t suspect_rows = 8;

/// The rows with the largest residuals so far. Threads share one.
class Suspects {
 public:
  using Entry = std::pair<double, size_t>;

  explicit Suspects(size_t capacity) : capacity_(capacity) {}

  void consider(const std::vector<Entry>& entries) {
    const std::scoped_lock lock(mutex_);
    for (const Entry& entry : entries) {
      if (worst_.size() == capacity_ && entry < *worst_.begin()) continue;
      worst_.insert(entry);
      if (worst_.size() > capacity_) worst_.erase(worst_.begin());
    }
  }
  [[nodiscard]] const std::set<Entry>& worst() const { return worst_; }

 private:
  size_t capacity_;
  std::mutex mutex_;
  std::set<Entry> worst_;
};

struct Projection {
  double value = 0;
  double magnitude = 0;
};

/// Random weights that make every column count alike, however it is scaled. A column that is not
/// finite gets none.
std::vector<double> compute_column_weights(const float* b, size_t k, size_t n, Range columns) {
  std::vector<double> weights(columns.size);
  for (size_t p = 0; p < k; ++p) {
    for (size_t j = 0; j < columns.size; ++j) weights[j] += std::abs(b[p * n + columns.offset + j]);
  }
  for (size_t j = 0; j < columns.size; ++j) {
    const float draw = random_float(n, columns.offset + j);
    weights[j] = std::isfinite(weights[j]) ? (draw + std::copysign(1.0, draw)) / (weights[j] + FLT_TRUE_MIN) : 0;
  }
  return weights;
}

Projection project(const float* row, const std::vector<double>& weights) {
  Projection sum;
  for (size_t j = 0; j < weights.size(); ++j) {
    const double term = weights[j] == 0 ? 0 : row[j] * weights[j];
    sum.value += term;
    sum.magnitude += std::abs(term);
  }
  return sum;
}

Projection add_projection(Projection sum, const float* a_row, const std::vector<Projection>& bx) {
  for (size_t p = 0; p < bx.size(); ++p) {
    sum.value += a_row[p] * bx[p].value;
    sum.magnitude += std::abs(a_row[p]) * bx[p].magnitude;
  }
  return sum;
}

double compute_residual(Projection expected, double cx, double smallest_weight) {
  if (!std::isfinite(expected.magnitude)) return 0;
  if (std::isfinite(cx)) return std::abs(cx - expected.value) / (expected.magnitude + DBL_MIN);
  // Where overflow is possible, the row must not crowd out those with no such excuse.
  return expected.magnitude / smallest_weight > FLT_MAX ? 1 : INFINITY;
}

/// `rows` lie within one matrix of the batch.
void screen_tile(const Product<float>& product, Range rows, Range columns, Suspects& suspects) {
  const size_t n = product.shape.n;
  const float* b = product.b_for(rows.offset);
  const std::vector<double> weights = compute_column_weights(b, product.shape.k, n, columns);
  const double smallest_weight = std::accumulate(
      weights.begin(), weights.end(), DBL_MAX,
      [](double least, double weight) { return weight == 0 ? least : std::min(least, std::abs(weight)); });
  const Tiling k_tiles(product.shape.k, max_projection_side);
  std::vector<Projection> abx(rows.size);
  std::vector<Projection> bx;
  for (size_t tile = 0; tile < k_tiles.count; ++tile) {
    const Range terms = k_tiles.get_range(tile);
    bx.resize(terms.size);
    parallel_ranges(terms.size, Product<float>::rows_a_task(columns.size), [&](size_t begin, size_t end) {
      for (size_t p = begin; p < end; ++p) bx[p] = project(b + (terms.offset + p) * n + columns.offset, weights);
    });
    parallel_ranges(rows.size, Product<float>::rows_a_task(terms.size), [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i)
        abx[i] = add_projection(abx[i], product.a_row(rows.offset + i) + terms.offset, bx);
    });
  }
  parallel_ranges(rows.size, Product<float>::rows_a_task(columns.size), [&](size_t begin, size_t end) {
    std::vector<Suspects::Entry> entries;
    entries.reserve(end - begin);
    for (size_t i = begin; i < end; ++i) {
      const double cx = project(product.c_row(rows.offset + i) + columns.offset, weights).value;
      entries.emplace_back(compute_residual(abx[i], cx, smallest_weight), rows.offset + i);
    }
    suspects.consider(entries);
  });
}

}  // namespace

std::vector<size_t> select_rows_by_residual(const Product<float>& product, size_t suspect_count) {
  Suspects suspects(suspect_count);
  const ProjectionTiling tiles(product.shape);
  parallel_ranges(tiles.count, tiles.count_per_task, [&](size_t begin, size_t end) {
    for (size_t tile = begin; tile < end; ++tile)
      screen_tile(product, tiles.get_rows(tile), tiles.get_columns(tile), suspects);
  });
  std::set<size_t> rows;
  for (size_t i = 0; i < sampled_rows; ++i) rows.insert(i * (product.rows() - 1) / (sampled_rows - 1));
  for (const auto& suspect : suspects.worst()) rows.insert(suspect.second);
  return {rows.begin(), rows.end()};
}

std::vector<size_t> rows_worth_recomputing(const Product<float>& product) {
  return select_rows_by_residual(product, suspect_rows);
}

}  // namespace gpuworth
