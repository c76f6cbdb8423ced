#pragma once

#include <string>
#include <vector>

#include "core/base/file.h"
#include "core/problem/source.h"

/// NumPy's array file, versions 1 to 3.
namespace gpuworth {

constexpr std::string_view npy_magic = "\x93NUMPY";

/// How a .npy file stores its numbers.
struct NpyLayout {
  char kind = 'f';  ///< NumPy's letter: b, i, u or f.
  size_t item_size = 4;
  bool big_endian = false;
  bool fortran_order = false;
  Extent extent;
  size_t data_offset = 0;

  [[nodiscard]] bool holds(ElementType type) const {
    return item_size == 4 && kind == (type == ElementType::f32 ? 'f' : 'u');
  }
};

NpyLayout read_npy_header(const InputFile& file);
/// What precedes the data of a C-order array.
std::string npy_header(std::string_view dtype, const std::vector<size_t>& dimensions);

}  // namespace gpuworth
