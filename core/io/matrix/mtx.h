#pragma once

#include <optional>

#include "core/base/text.h"
#include "core/io/matrix/text_file.h"

/// The Matrix Market exchange format.
namespace gpuworth {

constexpr std::string_view mtx_banner = "%matrixmarket";

/// All but `general` store only the lower triangle.
enum class Symmetry { general, symmetric, skew };

struct MtxHeader {
  bool is_coordinate = false;  ///< If not, an array: every value, column by column.
  bool is_pattern = false;     ///< Entries have no value, and stand for 1.
  Symmetry symmetry = Symmetry::general;
  Extent extent;
  size_t entries = 0;
  size_t body_offset = 0;
};

MtxHeader read_mtx_header(const TextFile& text);
Source read_mtx_entries(const TextFile& body, const MtxHeader& header, ElementType type, Notices& notices);

/// Refuses a body that holds `count` entries unless the header declares as many.
void require_declared_count(const TextFile& body, const MtxHeader& header, size_t count);

}  // namespace gpuworth
