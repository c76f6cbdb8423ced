#pragma once

#include "backends/cuda/tensor/tiles.cuh"

/// The instructions that CUDA C++ has no name for. Each needs the architecture of its section.
namespace gpuworth::cuda::tensor::ptx {

__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// Ampere (sm_80)

/// `__syncthreads` for only the first `thread_count` threads of a block.
template <unsigned thread_count>
__device__ void sync_threads() {
  asm volatile("bar.sync 1, %0;" ::"n"(thread_count) : "memory");
}

/// Likewise `__syncthreads_or`.
template <unsigned thread_count>
__device__ bool sync_threads_or(bool condition) {
  unsigned result = 0;
  asm volatile(
      "{ .reg .pred own, any; setp.ne.u32 own, %1, 0;\n"
      "bar.red.or.pred any, 1, %2, own; selp.u32 %0, 1, 0, any; }"
      : "=r"(result)
      : "r"(unsigned{condition}), "n"(thread_count)
      : "memory");
  return result != 0;
}

/// Starts copying 16 bytes to shared memory, or zeros if they do not exist.
__device__ inline void start_copy(void* to, const void* from, bool exists = true) {
  asm volatile(
      "{ .reg .pred absent; setp.eq.u32 absent, %2, 0;\n"
      "cp.async.cg.shared.global [%0], [%1], 16, absent; }" ::"r"(shared_address(to)),
      "l"(from), "r"(unsigned{exists})
      : "memory");
}

__device__ inline void close_copy_group() { asm volatile("cp.async.commit_group;" ::: "memory"); }

/// Waits for this thread's groups of copies, but for the latest `pending`.
template <unsigned pending>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory");
}

/// The row that this lane addresses among 16 lines of a k-block: four matrices of 8 lines by 16 bytes, in the order
/// that `mma` takes that operand in. `first_line` is a multiple of 8.
template <class Tile>
__device__ unsigned get_matrix_row_address(Operand operand, const Tile& tile, unsigned first_line, unsigned k_block) {
  const unsigned matrix = threadIdx.x % warp_size / 8;
  const unsigned line = (operand == Operand::a ? matrix % 2 : matrix / 2) * 8 + threadIdx.x % 8;
  const unsigned byte = k_block * k_block_bytes + (operand == Operand::a ? matrix / 2 : matrix % 2) * 16;
  return shared_address(tile.bytes + first_line * Tile::line_bytes + Tile::get_offset(line, byte));
}

template <class Tile>
__device__ uint4 load_matrices(Operand operand, const Tile& tile, unsigned first_line, unsigned k_block) {
  uint4 words;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
               : "r"(get_matrix_row_address(operand, tile, first_line, k_block))
               : "memory");
  return words;
}

#define GPUWORTH_MMA(form, kind)                                                                  \
  asm("mma.sync.aligned." form " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : kind(sums[0]), kind(sums[1]), kind(sums[2]), kind(sums[3])                                \
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y))

/// 16 rows by 8 columns, one k-block deep.
template <MmaType type, class T>
__device__ void mma(T* sums, uint4 a, uint2 b) {
  if constexpr (type == MmaType::f16) GPUWORTH_MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f");
  if constexpr (type == MmaType::bf16) GPUWORTH_MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
  if constexpr (type == MmaType::u8) GPUWORTH_MMA("m16n8k32.row.col.s32.u8.u8.s32", "+r");
}

#undef GPUWORTH_MMA

/// 16 rows by 16 columns.
template <MmaType type, class T>
__device__ void mma(T* sums, uint4 a, uint4 b) {
  mma<type>(sums, a, uint2{b.x, b.y});
  mma<type>(sums + 4, a, uint2{b.z, b.w});
}

// Hopper (sm_90a)

/// The inverse of `load_matrices` for A.
template <class Tile>
__device__ void store_matrices(Tile& tile, unsigned first_line, unsigned k_block, uint4 words) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                   get_matrix_row_address(Operand::a, tile, first_line, k_block)),
               "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w)
               : "memory");
}

/// A phase ends when the set number of threads have arrived and all expected bytes have landed.
class Barrier {
 public:
  __device__ void init(unsigned arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address()), "r"(arrivals) : "memory");
  }
  __device__ void arrive() { asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address()) : "memory"); }
  /// All lanes call this; it counts as one arrival, after their earlier accesses.
  __device__ void arrive_as_warp() {
    __syncwarp();
    if (threadIdx.x % warp_size == 0) arrive();
  }
  __device__ void arrive_expecting(unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address()), "r"(bytes) : "memory");
  }
  __device__ void wait(unsigned parity) {
    asm volatile(
        "{ .reg .pred done;\n"
        "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
        "@!done bra again; }" ::"r"(address()),
        "r"(parity)
        : "memory");
  }
  __device__ unsigned address() const { return shared_address(&state_); }

 private:
  uint64_t state_;
};

/// The tensor memory accelerator (TMA) copies to shared memory, and reports the bytes to the barrier.
__device__ inline void bulk_copy(void* to, const void* from, unsigned bytes, Barrier& landed) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
                   shared_address(to)),
               "l"(from), "r"(bytes), "r"(landed.address())
               : "memory");
}

/// Likewise for the box at (`x`, `y`) of a two-dimensional tensor. What lies outside the tensor arrives as zeros.
__device__ inline void copy_box(void* to, const void* tensor_map, int x, int y, Barrier& full_barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(
          shared_address(to)),
      "l"(tensor_map), "r"(x), "r"(y), "r"(full_barrier.address())
      : "memory");
}

__device__ inline void prefetch_tensor_map(const void* tensor_map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(tensor_map) : "memory");
}

/// Makes the stores to shared memory that this thread can see visible to the TMA and the tensor cores.
__device__ inline void fence_for_async_readers() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

template <unsigned count>
__device__ void shrink_registers_to() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(count));
}

template <unsigned count>
__device__ void grow_registers_to() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(count));
}

}  // namespace gpuworth::cuda::tensor::ptx
