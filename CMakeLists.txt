cmake_minimum_required(VERSION 4.4)
project(gpuworth VERSION 0.1.0 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  message(FATAL_ERROR "${CMAKE_CXX_COMPILER} is GCC ${CMAKE_CXX_COMPILER_VERSION}. gpuworth needs GCC 16 (13 at the "
                      "least) or Clang 22: set CXX to one of them, and delete ${PROJECT_BINARY_DIR}.")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # Scanning costs a compiler run per file, and there are no modules.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)  # The installed library is a shared one.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 48 CACHE STRING "Source files in each translation unit of a unity build")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

option(GPUWORTH_CUDA "Build the CUDA backend if nvcc is found" ON)
option(GPUWORTH_CUDA_ALL_ARCHITECTURES "Build CUDA machine code for every supported card, as the packages do" OFF)
option(GPUWORTH_TESTS "Build the tests" OFF)
option(GPUWORTH_PRECOMPILE_HEADERS "Precompile library headers, which speeds up a build that is not a unity build" OFF)
option(GPUWORTH_SANITIZE "Build with ASan and UBSan, and build the fuzzer; needs Clang" OFF)

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-fno-math-errno;-fno-semantic-interposition>")

find_program(GPUWORTH_CCACHE ccache)
if(GPUWORTH_CCACHE AND NOT GPUWORTH_PRECOMPILE_HEADERS AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${GPUWORTH_CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${GPUWORTH_CCACHE})
endif()

if(GPUWORTH_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -gline-tables-only -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(cereal REQUIRED)
find_package(FastFloat REQUIRED)
find_package(ZLIB REQUIRED)
find_package(CLI11 REQUIRED)
find_package(tomlplusplus REQUIRED)
foreach(library sdl2 imgui stb epoxy fontconfig libhwy OpenCL libdeflate libexif libjpeg libpng)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()

include(cmake/cuda.cmake)
include(cmake/cxx_runtime.cmake)

include(cmake/layers.cmake)
add_subdirectory(core)
add_subdirectory(backends)

add_subdirectory(app)
if(NOT GPUWORTH_SANITIZE)  # A sanitized plugin cannot be loaded by an unsanitized program.
  add_subdirectory(tracer)
endif()
if(GPUWORTH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/build_time.cmake)
include(cmake/package.cmake)
