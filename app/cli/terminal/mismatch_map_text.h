#pragma once

#include "core/problem/preview.h"

namespace gpuworth {

/// A map of mistakes in characters, with its key.
std::string format_mismatch_map(const Preview& map);

}  // namespace gpuworth
