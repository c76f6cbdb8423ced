#pragma once

#include <cstdint>
#include <span>

#include "core/problem/problem.h"

/// The matrix product as programming judges set it: inputs from two seeds, and a hash for an answer.
namespace gpuworth {

Problem make_judge_problem(size_t side, uint32_t seed_a, uint32_t seed_b);
uint32_t compute_judge_signature(std::span<const uint32_t> product);

}  // namespace gpuworth
