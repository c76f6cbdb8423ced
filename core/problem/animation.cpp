#include "core/problem/animation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include "core/base/parallel.h"
#include "core/problem/operands.h"

namespace gpuworth {
namespace {

constexpr size_t animated_elements_per_task = 1 << 18;
constexpr size_t wave_tile_width = 512;

/// Within 0.2% of sin(2 pi `turns`) for `turns` >= 0, with no call, so that it vectorizes.
float approximate_sine(float turns) {
  const float x = 0.5F - (turns - static_cast<float>(static_cast<int>(turns)));
  const float parabola = 8 * x - 16 * x * std::abs(x);
  return parabola * (0.775F + 0.225F * std::abs(parabola));
}

/// A wave whose phase grows with the squared distance from its centre. That phase is a sum of a row's and a column's,
/// so an element costs two multiplications. Coordinates run from 0 to 1, and phases are in turns.
struct CircularWave {
  float x;
  float y;
  float phase;
  float curvature;

  [[nodiscard]] float get_column_phase(float position) const { return curvature * (position - x) * (position - x); }
  [[nodiscard]] float get_row_phase(float position) const {
    return curvature * (position - y) * (position - y) + phase;
  }
};

CircularWave make_circular_wave(size_t index, Seconds time) {
  const auto rank = static_cast<double>(index);
  const double angle = 2.4 * rank + (index % 2 == 0 ? 0.37 : -0.29) * time.count();
  const double phase = -(0.45 + 0.08 * rank) * time.count();
  return {static_cast<float>(0.5 + 0.3 * std::cos(angle)), static_cast<float>(0.5 + 0.3 * std::sin(1.3 * angle + rank)),
          static_cast<float>(phase - std::floor(phase)), index % 2 == 0 ? 9.0F : 6.0F};
}

/// Rows are numbered through the whole batch.
template <class T>
void fill_wave_rows(T* values, Extent extent, std::array<CircularWave, 2> waves, size_t begin, size_t end) {
  for (size_t left = 0; left < extent.columns; left += wave_tile_width) {
    const size_t width = std::min(wave_tile_width, extent.columns - left);
    std::array<std::array<float, wave_tile_width>, 4> column_terms;
    for (size_t term = 0; term < column_terms.size(); ++term) {
      for (size_t i = 0; i < width; ++i) {
        const float x = static_cast<float>(static_cast<int>(left + i)) / static_cast<float>(extent.columns);
        column_terms[term][i] = approximate_sine(waves[term / 2].get_column_phase(x) + (term % 2 == 0 ? 0 : 0.25F));
      }
    }
    for (size_t row = begin; row < end; ++row) {
      const float y = static_cast<float>(row % extent.rows) / static_cast<float>(extent.rows);
      const float batch_phase = 0.0618F * static_cast<float>(row / extent.rows % 1024);
      std::array<float, 4> row_terms{};
      for (size_t term = 0; term < row_terms.size(); ++term) {
        row_terms[term] =
            0.5F * approximate_sine(waves[term / 2].get_row_phase(y) + batch_phase + (term % 2 == 0 ? 0.25F : 0));
      }
      T* elements = values + row * extent.columns + left;
      for (size_t i = 0; i < width; ++i) {
        const float value = row_terms[0] * column_terms[0][i] + row_terms[1] * column_terms[1][i] +
                            row_terms[2] * column_terms[2][i] + row_terms[3] * column_terms[3][i];
        elements[i] =
            std::is_same_v<T, float> ? static_cast<T>(value) : static_cast<T>(static_cast<int>(128 + 120 * value));
      }
    }
  }
}

}  // namespace

size_t get_pan_period(Extent extent) { return extent.columns > 1 ? extent.columns : extent.elements(); }

void pan_array(const ArrayDescriptor& array, std::span<std::byte> bytes, size_t distance) {
  const size_t period = get_pan_period(array.extent);
  const size_t row_bytes = period * size_of(array.type);
  const size_t head_bytes = distance % period * size_of(array.type);
  if (head_bytes == 0) return;
  parallel_ranges(bytes.size() / row_bytes, divide_up(animated_elements_per_task, period),
                  [&](size_t begin, size_t end) {
                    std::vector<std::byte> head(head_bytes);
                    for (std::byte* row = bytes.data() + begin * row_bytes; row != bytes.data() + end * row_bytes;
                         row += row_bytes) {
                      std::memcpy(head.data(), row, head_bytes);
                      std::memmove(row, row + head_bytes, row_bytes - head_bytes);
                      std::memcpy(row + row_bytes - head_bytes, head.data(), head_bytes);
                    }
                  });
}

void fill_with_waves(const ArrayDescriptor& array, std::span<std::byte> bytes, size_t input_index, Seconds time) {
  const Extent extent = array.extent;
  const std::array waves{make_circular_wave(2 * input_index, time), make_circular_wave(2 * input_index + 1, time)};
  parallel_ranges(
      extent.batch * extent.rows, divide_up(animated_elements_per_task, extent.columns), [&](size_t begin, size_t end) {
        with_number_type(array.type, [&]<class T>(T) { fill_wave_rows(data_as<T>(bytes), extent, waves, begin, end); });
      });
}

}  // namespace gpuworth
