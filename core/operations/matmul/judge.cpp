#include "core/operations/matmul/judge.h"

#include "core/operations/matmul/matmul.h"

namespace gpuworth {

Problem make_judge_problem(size_t side, uint32_t seed_a, uint32_t seed_b) {
  return {.operation = &matmul_operation,
          .size = ProblemSize{side},
          .type = ElementType::u32,
          .seed = uint64_t{seed_b} << 32 | seed_a,
          .fill = Fill::judge};
}

uint32_t compute_judge_signature(std::span<const uint32_t> product) {
  uint32_t hash = 0;
  for (const uint32_t element : product) hash = (hash + element) * 2654435761U;
  return hash;
}

}  // namespace gpuworth
