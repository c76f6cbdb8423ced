#include "core/problem/heat_scale.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace gpuworth {
namespace {

/// `from` and `to` are 0xRRGGBB, and the result is an RGBA pixel.
uint32_t interpolate_colour(uint32_t from, uint32_t to, float fraction) {
  const auto interpolate_channel = [&](int shift) {
    const auto start = static_cast<float>(from >> shift & 255);
    return static_cast<uint8_t>(start + (static_cast<float>(to >> shift & 255) - start) * fraction);
  };
  return std::bit_cast<uint32_t>(
      std::array<uint8_t, 4>{interpolate_channel(16), interpolate_channel(8), interpolate_channel(0), 255});
}

}  // namespace

HeatScale::HeatScale(const Preview& matrix) {
  std::vector<double> values;
  for (size_t cell = 0; cell < matrix.cells.size(); ++cell) {
    if (std::isfinite(matrix.value(cell))) values.push_back(matrix.value(cell));
  }
  if (values.empty()) return;
  const auto select_rank = [&](size_t rank) {
    std::ranges::nth_element(values, values.begin() + static_cast<ptrdiff_t>(rank));
    return values[rank];
  };
  low_ = select_rank(values.size() / 200);
  high_ = select_rank(values.size() - 1 - values.size() / 200);
  // A few outliers would leave everything else dark; but in a sparse matrix they are all there is.
  if (low_ == high_) {
    low_ = std::ranges::min(values);
    high_ = std::ranges::max(values);
  }
  if (low_ == high_) low_ = std::min(low_, 0.0);
}

uint32_t HeatScale::get_colour(double value) const {
  if (!std::isfinite(value)) return 0xFFFFFFFF;
  const double span = low_ < 0 ? std::max(-low_, high_) : high_ - low_;
  const double offset = low_ < 0 ? value : std::max(value - low_, 0.0);
  const auto fraction = static_cast<float>(span > 0 ? std::min(std::abs(offset) / span, 1.0) : 0);
  const uint32_t middle = offset < 0 ? 0x2F6DB5 : 0xB8543F;
  const uint32_t end = offset < 0 ? 0x9BDCFF : 0xFFD27A;
  return fraction < 0.55F ? interpolate_colour(0x12152B, middle, fraction / 0.55F)
                          : interpolate_colour(middle, end, (fraction - 0.55F) / 0.45F);
}

}  // namespace gpuworth
