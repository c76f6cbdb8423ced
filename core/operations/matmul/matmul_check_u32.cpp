// Wrapping arithmetic is a ring, so C x = A (B x) holds exactly for any x (Freivalds' check). A large
// product is tested with several random x; a row that fails is recomputed to name the element.

#include <fmt/core.h>

#include <numeric>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/operations/common.h"
#include "core/operations/matmul/matmul_check.h"
#include "core/operations/matmul/matmul_tiling.h"

namespace gpuworth {
namespace {

/// The first is all odd, which catches any single wrong element of a row. Each other at least halves
/// the chance that several wrong elements cancel.
constexpr size_t projection_count = 8;

uint32_t dot(const uint32_t* left, const uint32_t* right, size_t count) {
  return std::inner_product(left, left + count, right, uint32_t{0});
}

void recompute_tile(const Product<uint32_t>& product, size_t row, Range columns, std::vector<uint32_t>& sums) {
  sums.assign(columns.size, 0);
  const uint32_t* a = product.a_row(row);
  const uint32_t* first_b = product.b_for(row) + columns.offset;
  for (size_t p = 0; p < product.shape.k; ++p) {
    const uint32_t factor = a[p];
    const uint32_t* b = first_b + p * product.shape.n;
    for (size_t j = 0; j < columns.size; ++j) sums[j] += factor * b[j];
  }
}

/// Returns the output index of the first wrong element in `rows`.
std::optional<size_t> find_wrong_element(const Product<uint32_t>& product, Range rows) {
  const Tiling tiles(product.shape.n, max_reference_columns);
  const size_t step = Product<uint32_t>::rows_a_task(product.shape.n * product.shape.k);
  return find_first(rows.size, step, [&](size_t begin, size_t end) -> std::optional<size_t> {
    std::vector<uint32_t> sums;
    for (size_t row = rows.offset + begin; row < rows.offset + end; ++row) {
      for (size_t tile = 0; tile < tiles.count; ++tile) {
        const Range columns = tiles.get_range(tile);
        recompute_tile(product, row, columns, sums);
        const uint32_t* actual = product.c_row(row) + columns.offset;
        if (!std::equal(sums.begin(), sums.end(), actual))
          return std::mismatch(sums.begin(), sums.end(), actual).second - product.c_row(0);
      }
    }
    return std::nullopt;
  });
}

/// Returns the first of `rows` where C x differs from A (B x). `x` holds the vectors, `x_stride` apart.
std::optional<size_t> find_wrong_row_in_tile(const Product<uint32_t>& product, Range rows, Range columns,
                                             const std::vector<uint32_t>& x, size_t x_stride) {
  const auto get_step = [](size_t length) { return Product<uint32_t>::rows_a_task(projection_count * length); };
  const Tiling k_tiles(product.shape.k, max_projection_side);
  const uint32_t* b = product.b_for(rows.offset) + columns.offset;
  std::vector<uint32_t> bx(projection_count * k_tiles.size);
  std::vector<uint32_t> abx(projection_count * rows.size);
  for (size_t tile = 0; tile < k_tiles.count; ++tile) {
    const Range terms = k_tiles.get_range(tile);
    parallel_ranges(terms.size, get_step(columns.size), [&](size_t begin, size_t end) {
      for (size_t p = begin; p < end; ++p) {
        for (size_t v = 0; v < projection_count; ++v)
          bx[v * terms.size + p] = dot(b + (terms.offset + p) * product.shape.n, &x[v * x_stride], columns.size);
      }
    });
    parallel_ranges(rows.size, get_step(terms.size), [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        const uint32_t* a = product.a_row(rows.offset + i) + terms.offset;
        for (size_t v = 0; v < projection_count; ++v)
          abx[i * projection_count + v] += dot(a, &bx[v * terms.size], terms.size);
      }
    });
  }
  return find_first(rows.size, get_step(columns.size), [&](size_t begin, size_t end) -> std::optional<size_t> {
    for (size_t i = begin; i < end; ++i) {
      const uint32_t* c = product.c_row(rows.offset + i) + columns.offset;
      for (size_t v = 0; v < projection_count; ++v) {
        if (dot(c, &x[v * x_stride], columns.size) != abx[i * projection_count + v]) return rows.offset + i;
      }
    }
    return std::nullopt;
  });
}

std::optional<size_t> find_wrong_row_by_projection(const Product<uint32_t>& product) {
  const ProjectionTiling tiles(product.shape);
  const size_t x_stride = tiles.columns.size;
  std::vector<uint32_t> x(projection_count * x_stride);
  for (size_t i = 0; i < x.size(); ++i) x[i] = static_cast<uint32_t>(random_bits(x_stride, i)) | (i < x_stride ? 1 : 0);
  return find_first(tiles.count, tiles.count_per_task, [&](size_t begin, size_t end) {
    std::optional<size_t> row;
    for (size_t tile = begin; tile < end && !row; ++tile)
      row = find_wrong_row_in_tile(product, tiles.get_rows(tile), tiles.get_columns(tile), x, x_stride);
    return row;
  });
}

}  // namespace

VerificationResult check_u32_product(const Product<uint32_t>& product) {
  Range rows{0, product.rows()};
  if (!product.is_cheap_to_recompute()) {
    const auto wrong_row = find_wrong_row_by_projection(product);
    if (!wrong_row) return {true, 0, fmt::format("exact under {} random projections", projection_count)};
    rows = {*wrong_row, 1};
  }
  const auto index = find_wrong_element(product, rows);
  if (!index) return report_all_correct(product.shape.get_element_count(), "element");
  std::vector<uint32_t> expected;
  recompute_tile(product, *index / product.shape.n, {*index % product.shape.n, 1}, expected);
  return report_mismatch(product.shape, *index, expected.front(), product.c_row(0)[*index]);
}

void find_u32_mistakes(const Product<uint32_t>& product, size_t row, const ColumnListener& found) {
  const Tiling tiles(product.shape.n, max_reference_columns);
  std::vector<uint32_t> sums;
  for (size_t tile = 0; tile < tiles.count; ++tile) {
    const Range columns = tiles.get_range(tile);
    recompute_tile(product, row, columns, sums);
    for (size_t j = 0; j < columns.size; ++j) {
      if (sums[j] != product.c_row(row)[columns.offset + j]) found(columns.offset + j);
    }
  }
}

}  // namespace gpuworth
