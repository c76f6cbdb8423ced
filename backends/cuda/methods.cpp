#include "backends/cuda/backend.h"
#include "backends/cuda/diagnosis.h"
#include "backends/gpu/method_descriptions.h"
#include "backends/portable/operation_kernels.h"
#include "core/base/error.h"
#include "core/operations/add/add.h"
#include "core/operations/flip/flip.h"
#include "core/operations/matmul/matmul.h"

#ifdef GPUWORTH_CUDA
#define IF_BUILT(function) function
#define LAUNCHER(function) make_launcher_binder(function)
#else
#define IF_BUILT(function) nullptr
#define LAUNCHER(function) gpu::Binder()
#endif

namespace gpuworth::cuda {

Launcher flip_row_loop, flip_row_memcpy, flip_naive, flip_tuned, flip_npp, add_naive, add_tuned;
Launcher matmul_naive, matmul_coalesced, matmul_tiled, matmul_register_tiled, matmul_mma, matmul_cublas;
std::string npp_missing(), cublas_missing(), nvrtc_missing();

namespace {

constexpr const char* vendor_source_path = "backends/cuda/yardsticks.cpp";
constexpr const char* register_tile_source_path = "backends/cuda/register_tile.cuh";

/// What the launchers put in `Call::kernel_variant` begins with one of these names, as it does in stored results.
std::vector<KernelVariant> describe_matmul_variants() {
  return {{"tensor cores, wgmma", "backends/cuda/matmul_wgmma.cu", true},
          {"tensor cores, fused", "backends/cuda/tensor/fused_block.cuh", true},
          {"tensor cores, mma.sync", "backends/cuda/matmul_mma.cu", true},
          {"tensor cores, one operand streamed", "backends/cuda/matmul_thin.cu", true},
          {"FP32 kernel", register_tile_source_path},
          {"register tiles", register_tile_source_path},
          {"direct loads", "backends/cuda/matmul_direct.cu"},
          {"4x4 kernel", "backends/cuda/matmul_4x4.cu"},
          {"one thread a short column", "backends/cuda/matmul_short.cu"},
          {"one thread an element", "backends/cuda/matmul_coalesced.cu"},
          {"dot products", "backends/cuda/matmul_sliced.cu"}};
}

std::vector<MethodDescriptor> describe_methods() {
  using enum MethodRole;
  namespace description = gpu::description;
  MethodTable table("cuda", "backends/cuda", ".cu");
  const auto add_portable = [&](const portable::PortableKernel& kernel) {
    portable::add_gpu_method(table, kernel, Dialect::cuda).get_unavailable_reason = IF_BUILT(nvrtc_missing);
  };

  const OperationDescriptor& flip = flip_operation;
  table.add(flip, "row-loop", step, "One thread copies a whole row, word by word.", LAUNCHER(flip_row_loop));
  table.add(flip, "row-memcpy", step, "One thread calls memcpy on a whole row.", LAUNCHER(flip_row_memcpy));
  table.add(flip, "naive", naive, description::flip_naive, LAUNCHER(flip_naive));
  table.add(flip, "tuned", tuned, description::flip_tuned, LAUNCHER(flip_tuned));
  MethodDescriptor& npp = table.add(flip, "npp", vendor, "Vendor library: NPP's mirror.", LAUNCHER(flip_npp));
  npp.source_path = vendor_source_path;
  npp.get_unavailable_reason = IF_BUILT(npp_missing);

  table.add(add_operation, "naive", naive, description::add_naive, LAUNCHER(add_naive));
  add_portable(portable::portable_add);
  table.add(add_operation, "tuned", tuned, description::add_tuned, LAUNCHER(add_tuned));

  const OperationDescriptor& matmul = matmul_operation;
  table.add(matmul, "naive", naive, description::matmul_naive, LAUNCHER(matmul_naive));
  add_portable(portable::portable_matmul);
  table.add(matmul, "coalesced", step, description::matmul_coalesced, LAUNCHER(matmul_coalesced));
  table.add(matmul, "tiled", step, description::matmul_tiled, LAUNCHER(matmul_tiled));
  add_portable(portable::portable_tiled_matmul);
  table.add(matmul, "register-tiled", step, description::matmul_register_tiled, LAUNCHER(matmul_register_tiled))
      .source_path = register_tile_source_path;
  table
      .add(matmul, "mma", step,
           "Tensor cores multiply the numbers' parts: two FP16 or three BF16 of an f32; four bytes of a u32.",
           LAUNCHER(matmul_mma))
      .variants = describe_matmul_variants();
  MethodDescriptor& fastest =
      table.add(matmul, "tuned", tuned,
                "The shape picks the kernel: if large, tensor cores fed by a copy engine. The data picks the split.",
                gpu::Binder(IF_BUILT(bind_tuned_matmul)));
  fastest.source_path = "backends/cuda/matmul_tuned.cpp";
  fastest.variants = describe_matmul_variants();
  MethodDescriptor& cublas =
      table.add(matmul, "cublas", vendor, "Vendor library: cuBLAS's SGEMM, in true FP32.", LAUNCHER(matmul_cublas));
  cublas.source_path = vendor_source_path;
  cublas.element_types = {ElementType::f32};
  cublas.get_unavailable_reason = IF_BUILT(cublas_missing);

  std::ranges::for_each(portable::get_naive_kernels(), add_portable);
  std::ranges::for_each(portable::get_tuned_kernels(), add_portable);
  return table.take_methods();
}

}  // namespace

BackendDescriptor describe_backend() {
  BackendDescriptor backend{.name = "cuda",
                            .colour = {0x4FE0B0, 0x00835F},
                            .dialect = Dialect::cuda,
                            .kernel_extension = ".cu",
                            .methods = describe_methods()};
#ifdef GPUWORTH_CUDA
  backend.install_hint = "CUDA needs an NVIDIA card from 2018 or later, and NVIDIA's driver";
  backend.find_devices = find_devices;
  backend.open_device = open_device;
  backend.diagnose = diagnose_devices;
#else
  backend.install_hint =
      "with an NVIDIA card, install the CUDA toolkit (12 or later), put nvcc on the PATH and build again";
  backend.find_devices = [](const DeviceOptions&) -> std::vector<DeviceInfo> {
    throw MethodError(Status::unavailable, "this build has no CUDA");
  };
#endif
  return backend;
}

}  // namespace gpuworth::cuda
