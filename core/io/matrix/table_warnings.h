#pragma once

#include "core/io/matrix/table_header.h"

/// Tables whose separators or values have a second reading.
namespace gpuworth {

/// A single column needs no separator, so its commas may be inside its numbers. Warns of that, or rejects it.
void check_ambiguous_commas(const TableSample& sample, const RowLayout& layout, Notices& warnings);
void warn_of_ambiguities(const TableSample& sample, const RowLayout& layout, Extent extent, Notices& warnings);

}  // namespace gpuworth
