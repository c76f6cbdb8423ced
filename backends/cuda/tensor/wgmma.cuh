#pragma once

// Hopper's asynchronous tensor-core instruction (sm_90a), which a warpgroup of four warps issues together.

#include "backends/cuda/tensor/ptx.cuh"

namespace gpuworth::cuda::tensor {
namespace ptx {

/// Describes the lines of `tile` from `first_line` to wgmma: their address, the stride of eight, and the swizzle.
template <class Tile>
__device__ uint64_t make_descriptor(const Tile& tile, unsigned first_line = 0) {
  static_assert(Tile::line_bytes == 128 || Tile::line_bytes == 64);
  constexpr uint64_t swizzle_mode = Tile::line_bytes == 128 ? 1 : 2;
  const unsigned address = shared_address(tile.bytes + first_line * Tile::line_bytes);
  return (address & 0x3FFFF) >> 4 | uint64_t{1} << 16 | uint64_t{8 * Tile::line_bytes >> 4} << 32 | swizzle_mode << 62;
}

__device__ inline void wgmma_begin() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ inline void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
template <int max_pending_count>
__device__ void wgmma_wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(max_pending_count) : "memory");
}

/// Stops the compiler from moving a register's uses across the start or end of the wgmmas that own it.
__device__ inline void fence_register(float& sum) { asm volatile("" : "+f"(sum)::"memory"); }
__device__ inline void fence_register(uint32_t& sum) { asm volatile("" : "+r"(sum)::"memory"); }

// clang-format off
#define GPUWORTH_NAMES_8 "%0, %1, %2, %3, %4, %5, %6, %7"
#define GPUWORTH_NAMES_16 GPUWORTH_NAMES_8 ", %8, %9, %10, %11, %12, %13, %14, %15"
#define GPUWORTH_NAMES_24 GPUWORTH_NAMES_16 ", %16, %17, %18, %19, %20, %21, %22, %23"
#define GPUWORTH_NAMES_32 GPUWORTH_NAMES_24 ", %24, %25, %26, %27, %28, %29, %30, %31"
#define GPUWORTH_NAMES_40 GPUWORTH_NAMES_32 ", %32, %33, %34, %35, %36, %37, %38, %39"
#define GPUWORTH_NAMES_48 GPUWORTH_NAMES_40 ", %40, %41, %42, %43, %44, %45, %46, %47"
#define GPUWORTH_NAMES_56 GPUWORTH_NAMES_48 ", %48, %49, %50, %51, %52, %53, %54, %55"
#define GPUWORTH_NAMES_64 GPUWORTH_NAMES_56 ", %56, %57, %58, %59, %60, %61, %62, %63"
#define GPUWORTH_4(kind, i) kind(sums[i]), kind(sums[(i) + 1]), kind(sums[(i) + 2]), kind(sums[(i) + 3])
#define GPUWORTH_SUMS_8(kind) GPUWORTH_4(kind, 0), GPUWORTH_4(kind, 4)
#define GPUWORTH_SUMS_16(kind) GPUWORTH_SUMS_8(kind), GPUWORTH_4(kind, 8), GPUWORTH_4(kind, 12)
#define GPUWORTH_SUMS_24(kind) GPUWORTH_SUMS_16(kind), GPUWORTH_4(kind, 16), GPUWORTH_4(kind, 20)
#define GPUWORTH_SUMS_32(kind) GPUWORTH_SUMS_24(kind), GPUWORTH_4(kind, 24), GPUWORTH_4(kind, 28)
#define GPUWORTH_SUMS_40(kind) GPUWORTH_SUMS_32(kind), GPUWORTH_4(kind, 32), GPUWORTH_4(kind, 36)
#define GPUWORTH_SUMS_48(kind) GPUWORTH_SUMS_40(kind), GPUWORTH_4(kind, 40), GPUWORTH_4(kind, 44)
#define GPUWORTH_SUMS_56(kind) GPUWORTH_SUMS_48(kind), GPUWORTH_4(kind, 48), GPUWORTH_4(kind, 52)
#define GPUWORTH_SUMS_64(kind) GPUWORTH_SUMS_56(kind), GPUWORTH_4(kind, 56), GPUWORTH_4(kind, 60)

// `accumulate_name` and `operand_names` number the operands that follow the `count` sums.
#define GPUWORTH_WGMMA(form, count, kind, accumulate_name, operand_names, options, ...)                           \
  asm volatile("{ .reg .pred keep; setp.ne.b32 keep, " accumulate_name ", 0;\n"                                   \
               "wgmma.mma_async.sync.aligned." form " {" GPUWORTH_NAMES_##count "}, " operand_names ", keep" options "; }" \
               : GPUWORTH_SUMS_##count(kind) : "r"(accumulate ? 1 : 0), __VA_ARGS__)
#define GPUWORTH_FROM_SHARED(form, options, kind) \
  GPUWORTH_WGMMA(form, 64, kind, "%64", "%65, %66", options, "l"(a), "l"(b))
#define GPUWORTH_FROM_REGISTERS(columns, count, accumulate_name, operand_names)                                   \
  if constexpr (sum_count == (count))                                                                             \
  GPUWORTH_WGMMA("m64n" #columns "k16.f32.bf16.bf16", count, "+f", accumulate_name, operand_names, ", 1, 1, 0",   \
                 "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(b))
// clang-format on

/// A warpgroup starts 64 rows by 128 columns, one k-block deep. Without `accumulate`, the sums start from zero.
template <MmaType type, class T>
__device__ void wgmma(T (&sums)[64], uint64_t a, uint64_t b, bool accumulate) {
  if constexpr (type == MmaType::f16) GPUWORTH_FROM_SHARED("m64n128k16.f32.f16.f16", ", 1, 1, 0, 0", "+f");
  if constexpr (type == MmaType::bf16) GPUWORTH_FROM_SHARED("m64n128k16.f32.bf16.bf16", ", 1, 1, 0, 0", "+f");
  if constexpr (type == MmaType::u8) GPUWORTH_FROM_SHARED("m64n128k32.s32.u8.u8", "", "+r");
}

/// The same for BF16 with A in registers, as `mma` takes it, and twice `sum_count` columns. The registers are read
/// asynchronously.
template <int sum_count>
__device__ void wgmma(float (&sums)[sum_count], uint4 a, uint64_t b, bool accumulate) {
  static_assert(sum_count % 8 == 0 && sum_count <= 56);
  GPUWORTH_FROM_REGISTERS(16, 8, "%8", "{%9, %10, %11, %12}, %13");
  GPUWORTH_FROM_REGISTERS(32, 16, "%16", "{%17, %18, %19, %20}, %21");
  GPUWORTH_FROM_REGISTERS(48, 24, "%24", "{%25, %26, %27, %28}, %29");
  GPUWORTH_FROM_REGISTERS(64, 32, "%32", "{%33, %34, %35, %36}, %37");
  GPUWORTH_FROM_REGISTERS(80, 40, "%40", "{%41, %42, %43, %44}, %45");
  GPUWORTH_FROM_REGISTERS(96, 48, "%48", "{%49, %50, %51, %52}, %53");
  GPUWORTH_FROM_REGISTERS(112, 56, "%56", "{%57, %58, %59, %60}, %61");
}

}  // namespace ptx

/// What a scheme's `Mainloop` needs of any tiled MMA that is built on wgmma.
struct AsynchronousMma {
  template <class Sums>
  __device__ static void combine(Sums& sums, const Sums& other, auto operation) {
    sums.combine_with(other, operation);
    fence_registers(sums);
  }

  __device__ static void fence_registers(auto& sums) {
#pragma unroll
    for (auto& sum : sums.at) ptx::fence_register(sum);
  }
  __device__ static void begin_batch(auto&... sums) {
    (fence_registers(sums), ...);
    ptx::wgmma_begin();
  }
  __device__ static void commit_batch() { ptx::wgmma_commit(); }
  /// Waits for all committed batches except the last `max_pending_count`.
  template <int max_pending_count = 0>
  __device__ static void wait_for_batches(auto&... sums) {
    ptx::wgmma_wait<max_pending_count>();
    (fence_registers(sums), ...);
  }
};

}  // namespace gpuworth::cuda::tensor
