# The plugin that Oclgrind's own program loads. It links neither Oclgrind nor LLVM, whose symbols that program provides,
# so the packages only recommend them.
find_path(OCLGRIND_INCLUDE_DIR oclgrind/Plugin.h)
find_path(OCLGRIND_LLVM_INCLUDE_DIR llvm-c/Core.h PATHS /usr/lib/llvm-14/include)
if(NOT OCLGRIND_INCLUDE_DIR OR NOT OCLGRIND_LLVM_INCLUDE_DIR)
  message(WARNING "Kernel traces and the data race check are left out: install oclgrind, liboclgrind-dev and llvm-14-dev")
  return()
endif()

add_library(gpuworth-tracer MODULE hazard_detector.cpp plugin.cpp request_recorder.cpp simulation_observer.cpp)
set_target_properties(gpuworth-tracer PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(gpuworth-tracer PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(gpuworth-tracer SYSTEM PRIVATE ${OCLGRIND_INCLUDE_DIR} ${OCLGRIND_LLVM_INCLUDE_DIR})
# Oclgrind has no RTTI, and the callbacks run for every access.
target_compile_options(gpuworth-tracer PRIVATE -fno-rtti -O2)
target_link_libraries(gpuworth-tracer PRIVATE nlohmann_json::nlohmann_json)
link_private_cxx_runtime(gpuworth-tracer ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_dependencies(gpuworth gpuworth-tracer)
install(TARGETS gpuworth-tracer DESTINATION lib/gpuworth)
