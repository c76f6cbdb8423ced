#pragma once

#include "core/problem/problem.h"
#include "core/problem/source.h"

namespace gpuworth {

/// Operand number `position` of a generated problem. The same arguments give the same data anywhere.
Source generate(ElementType type, Extent extent, Fill fill, uint64_t seed, unsigned position);
/// The name of a generated input that does not depend on the seed.
constexpr std::string_view default_values_name = "default values";
/// "random, seed 1".
std::string format_random_source_name(uint64_t seed);
/// Whether generated inputs have such a name.
bool is_generated_source_name(std::string_view name);

}  // namespace gpuworth
