# Enables the CUDA language if there is an nvcc and a host compiler that it accepts.

# A validator for find_program. nvcc rejects host compilers newer than itself: 13.0 stops at GCC 15.
function(validate_host_compiler is_valid compiler)
  execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -ccbin ${compiler} -std=c++20 -x cu -E /dev/null
                  RESULT_VARIABLE exit_code OUTPUT_QUIET ERROR_QUIET)
  if(NOT exit_code EQUAL 0)
    set(${is_valid} FALSE PARENT_SCOPE)
  endif()
endfunction()

if(GPUWORTH_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  message(STATUS "Building without CUDA, which needs nvcc 12 or later")
  return()
endif()

if(NOT DEFINED ENV{CUDAHOSTCXX})
  find_program(CMAKE_CUDA_HOST_COMPILER NAMES ${CMAKE_CXX_COMPILER} g++-15 g++-14 g++-13 g++-12 g++
               VALIDATOR validate_host_compiler)
  if(NOT CMAKE_CUDA_HOST_COMPILER)
    message(WARNING "Building without CUDA: ${CUDAToolkit_NVCC_EXECUTABLE} accepts none of the installed host "
                    "compilers. Install an older g++ (g++-12 to g++-15), or name one in CUDAHOSTCXX.")
    return()
  endif()
endif()

set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "")
set(CMAKE_CUDA_ARCHITECTURES 75 CACHE STRING "")
enable_language(CUDA)
# The host compiler's own directories hold its older libstdc++, which must not shadow the C++ compiler's.
list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES INCLUDE REGEX "cuda|nvidia")

# Machine code for Turing, Ampere and Hopper, which also runs on Ada, and sm_80's PTX for whatever has none.
set(CMAKE_CUDA_ARCHITECTURES 75-real 80 90a-real)
# The others double the time to compile, so they are for the packages and for the builder's own cards.
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known_architectures)
foreach(architecture IN ITEMS 86 89 100 120)
  if(known_architectures MATCHES "sm_${architecture}\n"
     AND (GPUWORTH_CUDA_ALL_ARCHITECTURES OR "${architecture}-real" IN_LIST CMAKE_CUDA_ARCHITECTURES_NATIVE))
    list(APPEND CMAKE_CUDA_ARCHITECTURES ${architecture}-real)
  endif()
endforeach()
