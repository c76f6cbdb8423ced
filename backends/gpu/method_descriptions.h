#pragma once

#include <string_view>

/// Methods that CUDA, OpenCL and GL have in common have the same description.
namespace gpuworth::gpu::description {

constexpr std::string_view flip_naive = "One thread moves a few bytes.";
constexpr std::string_view flip_tuned = "One thread moves 16 aligned bytes, the widest access there is.";
constexpr std::string_view add_naive = "One thread adds one pair of numbers.";
constexpr std::string_view add_tuned = "One thread adds four pairs, with 16-byte loads and stores.";
constexpr std::string_view matmul_naive =
    "One thread an element; neighbours take different rows, so their reads scatter.";
constexpr std::string_view matmul_coalesced = "Neighbouring threads take neighbouring columns, so their reads merge.";
constexpr std::string_view matmul_tiled = "A group stages square tiles of A and B in shared memory, between barriers.";
constexpr std::string_view matmul_register_tiled = "One thread keeps an 8x8 tile of C in registers.";
constexpr std::string_view matmul_tuned = "A short trial on this device picks the kernel and its tile size.";

}  // namespace gpuworth::gpu::description
