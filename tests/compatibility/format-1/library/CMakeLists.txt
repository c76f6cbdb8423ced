# cmake -B build -DCMAKE_PREFIX_PATH=WHERE_GPUWORTH_IS_INSTALLED && cmake --build build && build/rgb565
cmake_minimum_required(VERSION 3.20)
project(rgb565 LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(gpuworth 0.1 REQUIRED)
add_executable(rgb565 rgb565.cpp)
target_link_libraries(rgb565 PRIVATE gpuworth::gpuworth)
