#pragma once

#include "core/base/error.h"
#include "core/operations/operation_descriptor.h"

/// Between sizes, files and shapes, for operations on one image or one matrix.
namespace gpuworth {

/// From WIDTHxHEIGHT.
inline Shape make_image_shape(const ProblemSize& size) { return {.m = size[1], .n = size[0]}; }
inline ProblemSize get_image_size(const Shape& shape) { return {shape.n, shape.m}; }

inline std::vector<ProblemSize> get_image_size_steps() {
  return {{80, 60}, {160, 120}, {320, 240}, {640, 480}, {1280, 720}, {1920, 1080}, {3840, 2160}, {7680, 4320}};
}
inline std::vector<ProblemSize> get_matrix_size_steps() {
  return {{8, 8}, {64, 64}, {256, 256}, {512, 512}, {1024, 1024}, {2048, 2048}, {4096, 4096}, {8192, 8192}};
}

inline Shape make_shape_from_one_array(std::span<const Extent> extents) {
  if (extents[0].batch != 1)
    throw InputError("the input is {}: this operation takes one matrix, not a batch", to_string(extents[0]));
  return {.m = extents[0].rows, .n = extents[0].columns};
}

inline std::optional<Shape> estimate_shape_from_one_array(Extent extent, bool /*is_only_file*/) {
  return Shape{.m = extent.rows, .n = extent.columns};
}

}  // namespace gpuworth
