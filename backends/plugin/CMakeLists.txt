# A plugin shares the types of the installed headers with the program, so their digest is part of its version.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/backends/dsl/include/gpuworth/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(digest "")
foreach(header IN LISTS headers)
  file(MD5 ${header} header_digest)
  string(MD5 digest "${digest}${header_digest}")
endforeach()
string(SUBSTRING ${digest} 0 8 digest)
set(version_header ${CMAKE_CURRENT_BINARY_DIR}/include/gpuworth/plugin_version.h)
file(CONFIGURE OUTPUT ${version_header} CONTENT "#define GPUWORTH_PLUGIN_VERSION \"${PROJECT_VERSION}+${digest}\"\n")
include(GNUInstallDirs)
install(FILES ${version_header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gpuworth)

target_include_directories(gpuworth_plugin PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/include)
target_link_libraries(gpuworth_plugin PRIVATE cereal::cereal ${CMAKE_DL_LIBS})
# A plugin's kernels call gpuworth::portable::detail in the program. cmake/program.map has the same pattern.
target_link_options(gpuworth_plugin INTERFACE LINKER:--export-dynamic-symbol=_ZN8gpuworth8portable6detail*)

if(GPUWORTH_TESTS)
  # The tests compile these as a user does. The targets only give the linters their options.
  foreach(source assets/plugins/template examples/plugin/loops tests/support/faulty_plugin)
    string(REPLACE "/" "-" target ${source})
    add_library(${target} OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/${source}.cpp)
    target_link_libraries(${target} PRIVATE gpuworth_plugin)
  endforeach()
endif()
