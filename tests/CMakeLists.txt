find_package(GTest REQUIRED)

# The real program, with one more backend whose methods misbehave.
add_executable(gpuworth-faulty support/faulty_main.cpp support/faulty_backend.cpp)
target_link_libraries(gpuworth-faulty PRIVATE gpuworth_cli)

# The real program, with operations and a backend that only these files know.
file(GLOB extension_sources CONFIGURE_DEPENDS extension/*.cpp)
add_executable(gpuworth-extended ${extension_sources})
target_link_libraries(gpuworth-extended PRIVATE gpuworth_cli)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
# They test one file of the command line, whose library is slow to compile with the sanitizers.
add_executable(unit-tests ${unit_sources} support/paused_clock.cpp ../app/cli/terminal/table.cpp)
target_link_options(unit-tests PRIVATE LINKER:--wrap=_ZNSt6chrono3_V212steady_clock3nowEv)
target_link_libraries(unit-tests PRIVATE gpuworth_ui GTest::gmock_main)
target_compile_definitions(unit-tests PRIVATE GPUWORTH_SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")
add_test(NAME unit COMMAND unit-tests --gtest_brief=1)

# One process a backend: PoCL and Mesa can abort when loaded together.
file(GLOB conformance_sources CONFIGURE_DEPENDS conformance/*.cpp)
add_executable(conformance ${conformance_sources})
target_link_libraries(conformance PRIVATE gpuworth_runtime GTest::gmock PkgConfig::libhwy PkgConfig::epoxy)
if(CMAKE_CUDA_COMPILER_LOADED)
  target_compile_definitions(conformance PRIVATE GPUWORTH_CUDA)
  target_link_libraries(conformance PRIVATE CUDA::cudart_static)
endif()
foreach(target cpu cpu-avx2 cpu-baseline cuda opencl gl gl-es)
  add_test(NAME conformance-${target} COMMAND conformance ${target} --gtest_brief=1)
  set_tests_properties(conformance-${target} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

if(CMAKE_CUDA_COMPILER_LOADED AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # Without the linker's cache, the toolkit's libraries are found only by their full paths.
  add_test(NAME nvrtc-outside-linker-path COMMAND /lib64/ld-linux-x86-64.so.2 --inhibit-cache $<TARGET_FILE:conformance>
           cpu --gtest_filter=*.RandomKernelsCompileAsCuda)
endif()

# Preloaded, it makes PoCL and llvmpipe behave as the drivers of other machines do.
add_library(fake-driver MODULE support/fake_driver.cpp)
target_link_libraries(fake-driver PRIVATE PkgConfig::OpenCL PkgConfig::epoxy ${CMAKE_DL_LIBS})

# The image readers alone, so that the sanitized build can compare them with Pillow.
add_executable(decode-image support/decode_image.cpp)
target_link_libraries(decode-image PRIVATE gpuworth_io)

# These use the program as a user does, with NumPy, SciPy and Pillow as independent witnesses.
set(GPUWORTH_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with pytest, NumPy, SciPy and Pillow")
file(GLOB python_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
foreach(file IN LISTS python_tests)
  string(REGEX REPLACE "/test_(.*)\\.py" "-\\1" name ${file})  # cli/test_files.py is cli-files.
  add_test(NAME ${name} COMMAND ${GPUWORTH_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT GPUWORTH_BUILD=${PROJECT_BINARY_DIR})
endforeach()
set_tests_properties(conformance-gl conformance-opencl conformance-gl-es PROPERTIES COST 100)  # The longest start first.

add_executable(load-benchmark EXCLUDE_FROM_ALL benchmarks/load.cpp)
target_link_libraries(load-benchmark PRIVATE gpuworth_io)
add_executable(shapes-benchmark EXCLUDE_FROM_ALL benchmarks/shapes.cpp)
target_link_libraries(shapes-benchmark PRIVATE gpuworth_runtime CLI11::CLI11)
add_executable(execute-benchmark EXCLUDE_FROM_ALL benchmarks/execute.cpp)
target_link_libraries(execute-benchmark PRIVATE gpuworth::gpuworth)

if(GPUWORTH_SANITIZE)
  target_sources(unit-tests PRIVATE support/keep_drivers_loaded.cpp)

  add_executable(fuzz-readers fuzz/readers.cpp)
  target_link_libraries(fuzz-readers PRIVATE gpuworth_io ZLIB::ZLIB)
  target_link_options(fuzz-readers PRIVATE -fsanitize=fuzzer)
  target_compile_options(gpuworth_io PRIVATE -fsanitize=fuzzer-no-link)
  set_property(TARGET gpuworth_io PROPERTY DISABLE_PRECOMPILE_HEADERS ON)

  add_test(NAME fuzz-seeds COMMAND ${GPUWORTH_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds.py fuzz)
  set_tests_properties(fuzz-seeds PROPERTIES FIXTURES_SETUP seeds)
  foreach(format npy mtx text bmp png jpeg)
    add_test(NAME fuzz-${format} COMMAND fuzz-readers fuzz/${format} -seed=1 -runs=15000 -max_len=1500 -timeout=30 -verbosity=0)
    set_tests_properties(fuzz-${format} PROPERTIES FIXTURES_REQUIRED seeds)
  endforeach()
endif()
