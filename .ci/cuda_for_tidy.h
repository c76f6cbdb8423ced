// Clang 22 does not support CUDA 13, and cannot read its device headers. These
// declarations stand in for the part of them that the kernels use.
#pragma once
#pragma clang system_header

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __grid_constant__
#define __forceinline__ inline
#define __CUDA_ARCH_FEAT_SM90_ALL
#define __CUDA_ARCH_LIST__ 900

#include <cuda_runtime_api.h>

#include <cstdint>
#include <cstdlib>

// What a user's kernel is given.
using T = float;
#define GROUP_SIZE 256u

extern const __device__ uint3 threadIdx, blockIdx, blockDim, gridDim;
extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = nullptr);
extern "C" int __cudaPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = nullptr);
template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel*, cudaFuncAttribute, int);
template <class Symbol>
cudaError_t cudaMemcpyFromSymbol(void*, const Symbol&, size_t);
template <class Kernel, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t*, Kernel*, const Arguments&...);

#define INFINITY __builtin_inff()

#define __CUDA_FP16_H__
struct __half {
  uint16_t bits;
};
struct __half2 {
  __half x, y;
};
__device__ __half2 __float22half2_rn(float2), __floats2half2_rn(float, float);
__device__ __half2 __float2half2_rn(float), __habs2(__half2), __hadd2(__half2, __half2), __hlt2(__half2, __half2);
__device__ __half __hadd(__half, __half);
__device__ uint16_t __half_as_ushort(__half);
__device__ float2 __half22float2(__half2);

#define __CUDA_BF16_H__
struct __nv_bfloat162 {
  uint32_t bits;
};
__device__ __nv_bfloat162 __floats2bfloat162_rn(float, float);

template <class T>
__device__ T min(T, T);
template <class T>
__device__ T max(T, T);
template <class T>
__device__ T __ldg(const T*);
template <class T>
__device__ T __ldcg(const T*);
template <class T>
__device__ T __shfl_sync(unsigned, T, unsigned, unsigned = 32);
template <class T>
__device__ T __shfl_xor_sync(unsigned, T, unsigned);
__device__ bool __any_sync(unsigned, bool), __isGlobal(const void*), isnan(float);
__device__ unsigned atomicOr(unsigned*, unsigned);
__device__ unsigned atomicAdd(unsigned*, unsigned), atomicMax(unsigned*, unsigned), __float_as_uint(float);
__device__ unsigned __funnelshift_r(unsigned, unsigned, unsigned), __byte_perm(unsigned, unsigned, unsigned);
__device__ float fabsf(float), fminf(float, float), fmaxf(float, float), __int_as_float(int), __uint2float_ru(unsigned);
__device__ float __uint_as_float(unsigned), __uint2float_rn(unsigned), __frcp_rn(float), __fdividef(float, float);
__device__ float rsqrtf(float), __fmul_rn(float, float);
__device__ int __ffsll(long long);
__device__ long long clock64();
__device__ size_t __cvta_generic_to_shared(const void*);
__device__ void __syncwarp(), __syncthreads();
__device__ void* memcpy(void*, const void*, size_t);
