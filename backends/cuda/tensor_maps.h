#pragma once

// Describes an f32 matrix of any width to Hopper's TMA. The TMA needs rows that are a multiple of 16 bytes apart,
// which every fourth row is. So the rows with each residue modulo 4 make a tensor of their own:
//
//     | row 0 | row 1 | row 2 | row 3 |       Tensor r is this matrix of four times the width, cut off after
//     | row 4 | row 5 | row 6 | row 7 |       column block r, so that what follows a row arrives as zeros.

#include <cuda.h>

#include <array>
#include <cstddef>

namespace gpuworth::cuda {

constexpr unsigned residue_count = 4;
using TensorMaps = std::array<CUtensorMap, residue_count>;

/// `matrix` is 16-byte aligned, and `row_count` is at least `residue_count`. A box is what one copy moves.
TensorMaps make_tensor_maps(const float* matrix, size_t row_count, size_t width, unsigned box_row_count,
                            unsigned box_width);

}  // namespace gpuworth::cuda
