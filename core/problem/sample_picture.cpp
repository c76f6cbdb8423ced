#include "core/problem/sample_picture.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/units.h"
#include "core/problem/operands.h"

namespace gpuworth {
namespace {

// Lengths are in picture heights, from the top left corner.

struct SceneColour {
  float r, g, b;
};

SceneColour mix(SceneColour from, SceneColour to, float share) {
  share = std::clamp(share, 0.0F, 1.0F);
  return {from.r + (to.r - from.r) * share, from.g + (to.g - from.g) * share, from.b + (to.b - from.b) * share};
}

SceneColour sky_at(float y) {
  constexpr std::array<SceneColour, 5> stops{
      {{16, 24, 78}, {52, 50, 128}, {136, 78, 140}, {236, 124, 110}, {255, 188, 118}}};
  const float position = std::min(y / 0.66F, 0.999F) * (stops.size() - 1);
  const auto stop = static_cast<size_t>(position);
  return mix(stops.at(stop), stops.at(stop + 1), position - static_cast<float>(stop));
}

struct Ridge {
  float level;
  float relief;
  SceneColour crest;
  SceneColour haze;
};
constexpr std::array<Ridge, 4> far_to_near{{{0.585F, 0.105F, {150, 86, 132}, {226, 132, 124}},
                                            {0.690F, 0.095F, {96, 60, 118}, {160, 92, 130}},
                                            {0.795F, 0.085F, {52, 40, 92}, {98, 62, 116}},
                                            {0.905F, 0.070F, {18, 20, 50}, {30, 28, 68}}}};

/// Straight slopes between random heights, summed over finer and finer scales.
float roughness(uint64_t seed, float x) {
  float sum = 0;
  float amplitude = 0.8F;
  x *= 3.1F;
  for (uint64_t octave = 0; octave < 6; ++octave) {
    const auto knot = static_cast<uint64_t>(x);
    const uint64_t stream = random_bits(seed, octave);
    sum += amplitude * std::lerp(random_float(stream, knot), random_float(stream, knot + 1), x - std::floor(x));
    x *= 2.13F;
    amplitude *= 0.44F;
  }
  return sum;
}

float length(float x, float y) { return std::sqrt(x * x + y * y); }

/// Distance to the pen's path through the letters T, O and P, which are 1 high.
float distance_to_lettering(float x, float y) {
  const auto to_stroke = [&](float left, float top, float right, float bottom) {
    return length(x - std::clamp(x, left, right), y - std::clamp(y, top, bottom));
  };
  const float t = std::min(to_stroke(0, 0, 0.76F, 0), to_stroke(0.38F, 0, 0.38F, 1));
  const float o = std::abs(length(x - 1.5F, y - 0.5F) - 0.51F);
  const float bowl = x > 2.75F ? std::abs(length(x - 2.75F, y - 0.29F) - 0.29F) : 1;
  return std::min(
      {t, o, bowl, to_stroke(2.4F, 0, 2.4F, 1), to_stroke(2.4F, 0, 2.75F, 0), to_stroke(2.4F, 0.58F, 2.75F, 0.58F)});
}

class Painter {
 public:
  Painter(Extent extent, uint64_t seed, bool is_tileable)
      : pixel_(1.0F / static_cast<float>(extent.rows)),
        width_(static_cast<float>(extent.columns) * pixel_),
        seed_(seed),
        is_tileable_(is_tileable) {}

  using Skyline = std::array<float, far_to_near.size()>;

  [[nodiscard]] float position(size_t index) const { return (static_cast<float>(index) + 0.5F) * pixel_; }

  [[nodiscard]] Skyline skyline_at(float x) const {
    Skyline heights{};
    for (size_t i = 0; i < heights.size(); ++i) {
      const uint64_t seed = random_bits(seed_, i);
      float height = roughness(seed, x);
      if (is_tileable_) height = std::lerp(roughness(seed, x + width_), height, std::min(1.0F, 6 * x / width_));
      heights[i] = far_to_near[i].level + far_to_near[i].relief * height;
    }
    return heights;
  }

  [[nodiscard]] SceneColour colour_at(float x, float y, SceneColour sky, const Skyline& skyline) const {
    size_t first = skyline.size();  // Only the nearest ridge that covers the pixel, and those before it, show.
    while (first > 0 && y < skyline[first - 1] + pixel_) --first;
    SceneColour colour = first == 0 ? decorated(sky, x, y) : sky;
    for (size_t i = first == 0 ? 0 : first - 1; i < skyline.size(); ++i) {
      if (y < skyline[i] - pixel_) continue;
      const Ridge& ridge = far_to_near[i];
      colour = mix(colour, mix(ridge.crest, ridge.haze, (y - ridge.level + 0.05F) * 5), coverage(skyline[i] - y));
    }
    return colour;
  }

 private:
  /// How much of a pixel a shape covers when its edge is `distance` away.
  [[nodiscard]] float coverage(float distance) const { return 0.5F - distance / pixel_; }

  [[nodiscard]] SceneColour decorated(SceneColour sky, float x, float y) const {
    if (y < 0.36F) sky = mix(sky, {255, 246, 235}, starlight(x, y) * (1 - y / 0.36F));
    const float from_sun = std::abs(x - 0.71F * width_);
    const float to_sun = length(is_tileable_ ? std::min(from_sun, width_ - from_sun) : from_sun, y - 0.43F) - 0.115F;
    sky = mix(sky, {255, 196, 138}, 0.62F / (1 + std::abs(to_sun) * (9 + 90 * std::abs(to_sun))));
    if (to_sun < pixel_) sky = mix(sky, mix({255, 244, 200}, {255, 214, 142}, (y - 0.32F) * 4.4F), coverage(to_sun));
    if (x < 0.56F && y < 0.26F) {
      constexpr float letter = 0.125F;
      const float to_pen = distance_to_lettering((x - 0.1F) / letter, (y - 0.1F) / letter);
      sky = mix(sky, {255, 255, 255}, coverage((to_pen - 0.095F) * letter));
    }
    return sky;
  }

  /// One cell in four of a grid holds a star.
  [[nodiscard]] float starlight(float x, float y) const {
    constexpr float cell = 0.04F;
    const auto column = static_cast<uint64_t>(x / cell);
    const auto row = static_cast<uint64_t>(y / cell);
    const uint64_t star = random_bits(seed_, column * 32 + row);
    if (star % 4 != 0) return 0;
    const float distance = length(x - (static_cast<float>(column) + 0.5F + 0.4F * random_float(star, 0)) * cell,
                                  y - (static_cast<float>(row) + 0.5F + 0.4F * random_float(star, 1)) * cell);
    return std::clamp(coverage(distance - 0.0022F - 0.001F * random_float(star, 2)), 0.0F, 1.0F);
  }

  float pixel_;
  float width_;
  uint64_t seed_;
  bool is_tileable_;
};

void paint_sample_picture(const Painter& painter, ElementType type, Extent extent, std::span<std::byte> bytes) {
  const auto paint_strip = [&](size_t left, size_t right) {
    std::vector<Painter::Skyline> skylines;
    for (size_t column = left; column < right; ++column)
      skylines.push_back(painter.skyline_at(painter.position(column)));
    for (size_t row = 0; row < extent.rows; ++row) {
      const float y = painter.position(row);
      const SceneColour sky = sky_at(y);
      auto* pixel = data_as<uint8_t>(bytes) + (row * extent.columns + left) * size_of(type);
      for (size_t column = left; column < right; ++column, pixel += size_of(type)) {
        const SceneColour colour = painter.colour_at(painter.position(column), y, sky, skylines[column - left]);
        pixel[0] = static_cast<uint8_t>(colour.r);
        pixel[1] = static_cast<uint8_t>(colour.g);
        pixel[2] = static_cast<uint8_t>(colour.b);
        if (type == ElementType::rgba8) pixel[3] = 255;
      }
    }
  };
  parallel_ranges(extent.columns, 256, paint_strip);
}

}  // namespace

Source sample_picture(ElementType type, Extent extent, uint64_t seed) {
  HostMemory memory(extent.elements() * size_of(type));
  paint_sample_picture(Painter(extent, seed, false), type, extent, memory.bytes());
  return source_owning(std::string(sample_picture_name), type, extent, std::move(memory));
}

void paint_tileable_sample_picture(ElementType type, Extent extent, uint64_t seed, std::span<std::byte> bytes) {
  paint_sample_picture(Painter(extent, seed, true), type, extent, bytes);
}

}  // namespace gpuworth
