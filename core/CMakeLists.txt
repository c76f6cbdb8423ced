target_include_directories(gpuworth_base PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(gpuworth_base PUBLIC fmt::fmt TBB::tbb nlohmann_json::nlohmann_json PRIVATE ${CMAKE_DL_LIBS})
target_link_libraries(gpuworth_io PRIVATE
  ZLIB::ZLIB PkgConfig::stb PkgConfig::libdeflate PkgConfig::libexif PkgConfig::libjpeg PkgConfig::libpng)
target_link_libraries(gpuworth_results PRIVATE PkgConfig::libdeflate ZLIB::ZLIB)
target_link_libraries(gpuworth_worker PRIVATE cereal::cereal)

# The iteration counts are defined with each product rounded by itself.
set_property(SOURCE operations/mandelbrot/mandelbrot.cpp TARGET_DIRECTORY gpuworth_operations APPEND
             PROPERTY COMPILE_OPTIONS -ffp-contract=off)

set(fonts "")
foreach(name Inter-Regular.otf Inter-SemiBold.otf JetBrainsMono-Regular.ttf)
  find_file(font_${name} ${name} PATHS /usr/share/fonts/opentype/inter /usr/share/fonts/truetype/jetbrains-mono REQUIRED)
  list(APPEND fonts ${font_${name}})
endforeach()
# The kernels, to compile, to show or to start from, and what `present` and `--replay h100` play.
set(patterns shaders/*/* backends/portable/*_portable.h backends/cpu/*.cpp backends/cuda/*.c* backends/cuda/tensor/fused_block.cuh backends/opencl/*.cpp
  assets/kernels/* assets/talks/stock.toml assets/results/h100-talk.json)
list(APPEND patterns backends/portable/*_naive.h backends/portable/*_tuned.h)
list(APPEND patterns assets/plugins/* backends/dsl/include/gpuworth/*.h)  # For `new plugin` and --plugin.
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB own_files CONFIGURE_DEPENDS ${patterns})
include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
embed_files(gpuworth_base ${own_files} ${fonts})
