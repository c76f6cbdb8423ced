# What only makes the build quicker.

# Most of a file's time goes on library headers, so the scripts ask for CMAKE_UNITY_BUILD, which joins files in batches.
# Left alone are CUDA's larger kernels, because the driver loads a whole module for any kernel in it, and the files
# that Highway includes again for each instruction set or that hold a library's code.
function(leave_unjoined target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "^/")
  foreach(source IN LISTS sources)
    file(STRINGS ${source} signs REGEX "foreach_target|_IMPLEMENTATION")
    if(signs OR source MATCHES "(tensor/.*|matmul_(direct|fused|mma|wgmma|thin|sliced|short|register_tiled)|peaks)\\.cu$")
      set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
endfunction()

# Checked indexing is too bulky to inline, and the fuzzer has no use for these files' branches.
set(optimised_options -O2 -U_GLIBCXX_ASSERTIONS $<$<BOOL:${GPUWORTH_SANITIZE}>:-fno-sanitize=fuzzer-no-link>)

function(optimise target)
  file(GLOB sources ${ARGN})
  set_property(SOURCE ${sources} TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_OPTIONS ${optimised_options})
  set_property(SOURCE ${sources} TARGET_DIRECTORY ${target} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
endfunction()

foreach(target IN LISTS GPUWORTH_LAYERS)
  leave_unjoined(${target})
endforeach()

# GCC spends a sixth of its time collecting garbage. Starting at 1 GiB avoids most of that, for a quarter more memory.
cmake_host_system_information(RESULT host_mebibytes QUERY TOTAL_PHYSICAL_MEMORY)
cmake_host_system_information(RESULT host_core_count QUERY NUMBER_OF_LOGICAL_CORES)
math(EXPR mebibytes_per_core "${host_mebibytes} / ${host_core_count}")
if(mebibytes_per_core GREATER_EQUAL 3072)
  foreach(target IN LISTS GPUWORTH_LAYERS ITEMS unit-tests conformance gpuworth-tracer)
    if(TARGET ${target})
      target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=1048576>)
    endif()
  endforeach()
endif()

# These layers are never inside a timed region, and take half as long to compile at -O1.
foreach(layer IN ITEMS backend cli presentation results runner session trace ui worker)
  target_compile_options(gpuworth_${layer} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

# Optimising takes longer than it saves in unit tests and sanitized builds, except where the arithmetic is.
if(GPUWORTH_TESTS)
  target_compile_options(unit-tests PRIVATE -O0)
  optimise(unit-tests tests/unit/checker_test.cpp tests/unit/summation_order_test.cpp)
endif()
if(CMAKE_BUILD_TYPE STREQUAL "None")
  optimise(gpuworth_problem core/problem/generate.cpp core/problem/sample_picture.cpp)
  optimise(gpuworth_dsl backends/dsl/group_interpreter.cpp backends/dsl/lane_functions.cpp)
  # Files with options of their own are not joined, so where most would have them, the target does.
  foreach(target IN ITEMS gpuworth_operations gpuworth_cpu)
    target_compile_options(${target} PRIVATE ${optimised_options})
    set_property(TARGET ${target} PROPERTY DISABLE_PRECOMPILE_HEADERS ON)
  endforeach()
  if(GPUWORTH_SANITIZE)
    file(GLOB checked_sources core/operations/*.cpp)
    set_property(SOURCE ${checked_sources} APPEND PROPERTY COMPILE_OPTIONS -O0 -D_GLIBCXX_ASSERTIONS)
    # The sanitized tests run only this machine's best instruction set.
    target_compile_options(gpuworth_cpu PRIVATE -march=native -DHWY_COMPILE_ONLY_STATIC)
    set_property(SOURCE backends/dsl/group_interpreter.cpp backends/dsl/lane_functions.cpp APPEND
                 PROPERTY COMPILE_OPTIONS -march=native -DHWY_COMPILE_ONLY_STATIC)
  endif()
  optimise(gpuworth_portable backends/portable/portable_calls.cpp backends/portable/naive_kernels.cpp)
  if(GPUWORTH_TESTS)
    optimise(conformance tests/conformance/matmul_test.cpp tests/conformance/flip_test.cpp)
  endif()
endif()

if(GPUWORTH_PRECOMPILE_HEADERS)
  set(headers <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <memory> <mutex> <ranges> <set> <sstream> <thread>
              <variant> <fmt/format.h>)
  list(TRANSFORM headers REPLACE ">" "$<ANGLE-R>")
  foreach(target IN LISTS GPUWORTH_LAYERS)
    # SDL defines _REENTRANT, so the layers that use it cannot share the others' header.
    if(target MATCHES "^gpuworth_(base|ui|cli)$")
      target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${headers}>")
    else()
      target_precompile_headers(${target} REUSE_FROM gpuworth_base)
    endif()
  endforeach()
endif()
