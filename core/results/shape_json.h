#pragma once

#include "core/base/json_limits.h"
#include "core/operations/operation_descriptor.h"

/// Shapes in result files. Errors are `InputError`s.
namespace gpuworth {

size_t parse_side(const ParsedJson& json, size_t max_side = max_operand_size);
Shape parse_shape_json(const ParsedJson& json, Operations operations);

}  // namespace gpuworth
