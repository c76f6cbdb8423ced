// NVIDIA's own libraries, opened on first use. Their few declarations are repeated here, so that a
// toolkit without them still builds the rows.

#include "backends/cuda/call.h"
#include "backends/cuda/toolkit.h"
#include "core/base/error.h"
#include "core/operations/matmul/matmul.h"

namespace gpuworth::cuda {
namespace {

const SharedLibrary& cublas() {
  static const SharedLibrary library = toolkit_library("libcublas");
  return library;
}

const SharedLibrary& npp() {
  static const SharedLibrary library = toolkit_library("libnppig");
  return library;
}

void check_library(int status, std::string_view library) {
  if (status != 0) throw MethodError(Status::failed, "{} returned status {}", library, status);
}

void* cublas_handle() {
  static void* const handle = [] {
    void* made = nullptr;
    check_library(cublas().function<int(void**)>("cublasCreate_v2")(&made), "cuBLAS");
    return made;
  }();
  return handle;
}

struct NppSize {
  int width;
  int height;
};

struct NppStreamContext {
  cudaStream_t stream;
  int device;
  int multiprocessors;
  int threads_a_multiprocessor;
  int threads_a_block;
  size_t shared_bytes_a_block;
  int major;
  int minor;
  unsigned stream_flags;
  int reserved;
};

/// Without its machine code, NPP launches nothing and reports success.
constexpr const char* forced_jit_reason = "CUDA_FORCE_PTX_JIT=1 disables the machine code of NVIDIA's libraries";

}  // namespace

std::string cublas_missing() { return is_ptx_jit_forced() ? forced_jit_reason : cublas().fault(); }
std::string npp_missing() { return is_ptx_jit_forced() ? forced_jit_reason : npp().fault(); }

void matmul_cublas(Call& call) {
  static const auto set_stream = cublas().function<int(void*, cudaStream_t)>("cublasSetStream_v2");
  static const auto sgemm = cublas()
                                .function<int(void*, int, int, int, int, int, const float*, const void*, int,
                                              const void*, int, const float*, void*, int)>("cublasSgemm_v2");
  static const auto sgemm_batch =
      cublas()
          .function<int(void*, int, int, int, int, int, const float*, const void*, int, size_t, const void*, int,
                        size_t, const float*, void*, int, size_t, int)>("cublasSgemmStridedBatched");
  const Shape& shape = call.shape;
  const auto m = static_cast<int>(shape.m);
  const auto n = static_cast<int>(shape.n);
  const auto k = static_cast<int>(shape.k);
  const float one = 1;
  const float zero = 0;
  check_library(set_stream(cublas_handle(), call.stream), "cuBLAS");
  // cuBLAS is column-major, and sees row-major A B as B A.
  check_library(shape.batch == 1 ? sgemm(cublas_handle(), 0, 0, n, m, k, &one, call.inputs[1], n, call.inputs[0], k,
                                         &zero, call.outputs[0], n)
                                 : sgemm_batch(cublas_handle(), 0, 0, n, m, k, &one, call.inputs[1], n,
                                               get_b_stride(shape), call.inputs[0], k, get_a_stride(shape), &zero,
                                               call.outputs[0], n, shape.m * shape.n, static_cast<int>(shape.batch)),
                "cuBLAS");
}

void flip_npp(Call& call) {
  using Mirror = int(const void*, int, void*, int, NppSize, int, NppStreamContext);
  static const auto mirror_rgb = npp().function<Mirror>("nppiMirror_8u_C3R_Ctx");
  static const auto mirror_rgba = npp().function<Mirror>("nppiMirror_8u_C4R_Ctx");
  const cudaDeviceProp& gpu = call.gpu;
  NppStreamContext context{call.stream,
                           0,
                           gpu.multiProcessorCount,
                           gpu.maxThreadsPerMultiProcessor,
                           gpu.maxThreadsPerBlock,
                           gpu.sharedMemPerBlock,
                           gpu.major,
                           gpu.minor,
                           cudaStreamNonBlocking,
                           0};
  check(cudaGetDevice(&context.device), "asking for the device");
  const auto pitch = static_cast<int>(call.shape.get_row_bytes());
  const NppSize size{static_cast<int>(call.shape.n), static_cast<int>(call.shape.m)};
  constexpr int about_the_horizontal_axis = 0;
  const auto mirror = call.shape.type == ElementType::rgb8 ? mirror_rgb : mirror_rgba;
  check_library(mirror(call.inputs[0], pitch, call.outputs[0], pitch, size, about_the_horizontal_axis, context), "NPP");
}

}  // namespace gpuworth::cuda
