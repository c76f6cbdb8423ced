# Makes a static library of each directory in layers.txt: gpuworth_base from core/base, and so on. It takes every .cpp
# file under the directory, so a new file needs no edit here. GPUWORTH_LAYERS lists the targets.

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/layers.txt)
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/layers.txt lines REGEX "^[a-z]")
set(lower_targets "")
foreach(line IN LISTS lines)
  string(REPLACE " " ";" directories ${line})
  set(line_targets "")
  foreach(directory IN LISTS directories)
    cmake_path(GET directory FILENAME name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${directory}/*.cpp)
    if(name STREQUAL "cuda" AND NOT CMAKE_CUDA_COMPILER_LOADED)
      list(FILTER sources INCLUDE REGEX "/methods.cpp$")  # The method table, which needs no toolkit.
    endif()
    add_library(gpuworth_${name} STATIC ${sources})
    target_link_libraries(gpuworth_${name} PUBLIC ${lower_targets})
    list(APPEND GPUWORTH_LAYERS gpuworth_${name})
    if(NOT name STREQUAL "runtime")  # The installed library is built on it, and the application is not.
      list(APPEND line_targets gpuworth_${name})
    endif()
  endforeach()
  set(lower_targets ${line_targets})
endforeach()
