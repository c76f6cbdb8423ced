target_include_directories(gpuworth_dsl PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/dsl/include)

# GCC vectorizes float operations under a kernel's conditions only if they cannot trap, which Clang assumes.
target_compile_options(gpuworth_portable PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-trapping-math>)
set_property(SOURCE dsl/lane_functions.cpp TARGET_DIRECTORY gpuworth_dsl APPEND
             PROPERTY COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-trapping-math>)

foreach(target IN ITEMS gpuworth_cpu gpuworth_dsl)
  target_link_libraries(${target} PRIVATE PkgConfig::libhwy)
  # Kernels keep vectors in arrays, which needs their size at compile time; and they need at least 128 bits.
  target_compile_definitions(${target} PRIVATE
    "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_SSSE3)" HWY_BROKEN_EMU128=0)
endforeach()
set_property(SOURCE cpu/flip_loop.cpp TARGET_DIRECTORY gpuworth_cpu APPEND PROPERTY COMPILE_OPTIONS -fno-builtin)
set_property(SOURCE cpu/mandelbrot_loop.cpp cpu/mandelbrot_tuned.cpp TARGET_DIRECTORY gpuworth_cpu APPEND
             PROPERTY COMPILE_OPTIONS -ffp-contract=off)
# This pass keeps two copies of each integer vector in a loop, which then no longer fit the registers.
set_property(SOURCE cpu/matmul_direct.cpp cpu/matmul_simd.cpp TARGET_DIRECTORY gpuworth_cpu APPEND
             PROPERTY COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-pre>)

target_link_libraries(gpuworth_opencl PRIVATE PkgConfig::OpenCL)
target_link_libraries(gpuworth_gl PRIVATE PkgConfig::epoxy)

if(CMAKE_CUDA_COMPILER_LOADED)
  file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS cuda/*.cu)
  target_sources(gpuworth_cuda PRIVATE ${cuda_sources})
  set_target_properties(gpuworth_cuda PROPERTIES CUDA_STANDARD 20 CUDA_RUNTIME_LIBRARY Static)
  target_compile_options(gpuworth_cuda PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xcompiler=-Wall,-Wno-unknown-pragmas;--diag-suppress=177>")
  target_compile_definitions(gpuworth_cuda PRIVATE GPUWORTH_CUDA)
  target_link_libraries(gpuworth_cuda PRIVATE CUDA::cudart_static)
endif()

add_subdirectory(plugin)
add_subdirectory(runtime)
