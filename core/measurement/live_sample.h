#pragma once

#include "core/measurement/samples.h"
#include "core/problem/array_image.h"

/// One result of the Live view, as a worker is asked for it and reports it.
namespace gpuworth {

constexpr ImageSize max_live_display_size{3840, 2160};
constexpr size_t max_thumbnail_count = 3;
constexpr size_t max_thumbnail_pixel_count = size_t{640} * 640;
/// Of the buffer that takes a result's images.
constexpr size_t live_frame_pixel_capacity =
    max_live_display_size.get_pixel_count() + max_thumbnail_count * max_thumbnail_pixel_count;

struct LiveSamplePlan {
  Seconds animation_time{};
  ImageSize display_size{};
};

struct LiveSample {
  SampleBatch batch;  ///< One round trip.
  /// The first output, and then thumbnails of the inputs; none if the output is wrong. Their pixels follow each other
  /// in the buffer.
  std::vector<ArrayImage> images;
};

/// Returns the `images` of a `LiveSample`. `pixels` has `live_frame_pixel_capacity` elements.
std::vector<ArrayImage> draw_live_images(const Shape& shape, const Operands& operands, ImageSize display_size,
                                         std::span<uint32_t> pixels);

}  // namespace gpuworth
