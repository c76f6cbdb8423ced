# The installed library: the backends, behind headers that need only the standard library.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(headers ${PROJECT_SOURCE_DIR}/backends/dsl/include)
add_library(gpuworth_library SHARED $<TARGET_OBJECTS:gpuworth_runtime>)
add_library(gpuworth::gpuworth ALIAS gpuworth_library)
target_link_libraries(gpuworth_library PRIVATE gpuworth_registry)
target_include_directories(gpuworth_library PUBLIC
  $<BUILD_INTERFACE:${headers}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(gpuworth_library PUBLIC cxx_std_20)
# nodelete: the devices' threads run its code until the process ends.
target_link_options(gpuworth_library PRIVATE LINKER:--as-needed,--no-undefined,-z,nodelete)
link_private_cxx_runtime(gpuworth_library ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(gpuworth_library PROPERTIES OUTPUT_NAME gpuworth EXPORT_NAME gpuworth
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/gpuworth)
write_basic_package_version_file(gpuworthConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS gpuworth_library EXPORT gpuworth)
install(DIRECTORY ${headers}/ TYPE INCLUDE)
install(EXPORT gpuworth NAMESPACE gpuworth:: FILE gpuworthConfig.cmake DESTINATION ${package})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gpuworthConfigVersion.cmake DESTINATION ${package})

if(GPUWORTH_TESTS)
  # Built here too, so that it meets the warnings and linters.
  add_executable(rgb565 ${PROJECT_SOURCE_DIR}/examples/rgb565/rgb565.cpp)
  target_link_libraries(rgb565 PRIVATE gpuworth::gpuworth)
endif()
