#pragma once

#include "backends/cpu/matrices.h"

namespace gpuworth::cpu {

/// Pairs [begin, end) of the batch by the packed kernel, each on the caller's thread.
void multiply_pairs(const Call& call, size_t begin, size_t end);
/// Rows [begin, end) of one pair, on the caller's thread.
void multiply_rows(const Call& call, size_t pair, size_t begin, size_t end);
/// One pair on every core, which pack each slab of A once between them.
void multiply_together(const Call& call, size_t pair);

}  // namespace gpuworth::cpu
