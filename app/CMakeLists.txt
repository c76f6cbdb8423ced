target_link_libraries(gpuworth_presentation PRIVATE tomlplusplus::tomlplusplus)
target_link_libraries(gpuworth_video PRIVATE PkgConfig::libdeflate)
target_link_libraries(gpuworth_ui PUBLIC PkgConfig::imgui PkgConfig::sdl2
  PRIVATE PkgConfig::epoxy PkgConfig::fontconfig PkgConfig::stb)
target_link_libraries(gpuworth_cli PRIVATE CLI11::CLI11 PkgConfig::libdeflate)
target_compile_definitions(gpuworth_cli PRIVATE GPUWORTH_VERSION="${PROJECT_VERSION}")

add_executable(gpuworth main.cpp)
target_link_libraries(gpuworth PRIVATE gpuworth_cli)
link_private_cxx_runtime(gpuworth ${PROJECT_SOURCE_DIR}/cmake/program.map)
