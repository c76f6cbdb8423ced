#include "backends/cuda/tensor_maps.h"

#include "backends/cuda/driver.h"
#include "core/base/units.h"

namespace gpuworth::cuda {

TensorMaps make_tensor_maps(const float* matrix, size_t row_count, size_t width, unsigned box_row_count,
                            unsigned box_width) {
  static auto* const encode_map = DRIVER(cuTensorMapEncodeTiled);
  const cuuint64_t stride_bytes = residue_count * width * sizeof(float);
  const std::array<cuuint32_t, 2> box_sizes{box_width, box_row_count};
  const std::array<cuuint32_t, 2> element_strides{1, 1};
  TensorMaps maps{};
  for (size_t residue = 0; residue < residue_count; ++residue) {
    const std::array<cuuint64_t, 2> sizes{(residue + 1) * width, divide_up(row_count - residue, residue_count)};
    check_driver(
        encode_map(&maps[residue], CU_TENSOR_MAP_DATA_TYPE_FLOAT32, sizes.size(), const_cast<float*>(matrix),
                   sizes.data(), &stride_bytes, box_sizes.data(), element_strides.data(), CU_TENSOR_MAP_INTERLEAVE_NONE,
                   CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
        "describing an operand to the TMA");
  }
  return maps;
}

}  // namespace gpuworth::cuda
