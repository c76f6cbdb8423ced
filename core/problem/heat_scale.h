#pragma once

#include "core/problem/preview.h"

namespace gpuworth {

/// Maps a matrix's values to RGBA pixels: blue through dark to amber if some are negative, and dark to amber if not.
/// NaN and infinity are white.
class HeatScale {
 public:
  /// Covers the values of `matrix`, except for outliers.
  explicit HeatScale(const Preview& matrix);
  HeatScale(double low, double high) : low_(low), high_(high) {}

  [[nodiscard]] uint32_t get_colour(double value) const;
  [[nodiscard]] double get_low() const { return low_; }
  [[nodiscard]] double get_high() const { return high_; }

 private:
  double low_ = 0;
  double high_ = 0;
};

}  // namespace gpuworth
