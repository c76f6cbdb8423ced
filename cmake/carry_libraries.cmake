# CPack runs this on the staged files. It makes the .tar.gz portable by putting every shared library that it needs,
# but the C and C++ runtimes, in lib/gpuworth.
if(NOT CPACK_GENERATOR STREQUAL "TGZ")
  return()
endif()

find_program(patchelf patchelf REQUIRED)
function(set_search_path file path)
  execute_process(COMMAND ${patchelf} --set-rpath ${path} ${file} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# One query for all, since each takes a third of a second.
function(carry_licences libraries)
  set(patterns "")
  foreach(library IN LISTS libraries)
    file(REAL_PATH ${library} real)
    string(REGEX REPLACE "^/usr" "*" pattern ${real})
    list(APPEND patterns ${pattern})
  endforeach()
  execute_process(COMMAND dpkg-query --search ${patterns} OUTPUT_VARIABLE matches ERROR_QUIET)
  string(REGEX REPLACE ":[^\n]*\n" ";" owners "${matches}")
  foreach(owner IN LISTS owners)
    if(owner AND EXISTS /usr/share/doc/${owner}/copyright)
      configure_file(/usr/share/doc/${owner}/copyright ${stage}/share/doc/gpuworth/copyright.${owner} COPYONLY)
    endif()
  endforeach()
endfunction()

set(stage ${CPACK_TEMPORARY_DIRECTORY})
set(carried ${stage}/${CPACK_GPUWORTH_LIBDIR}/gpuworth)
set(system ${CPACK_GPUWORTH_SYSTEM_LIBDIR})
file(GLOB ours ${stage}/bin/gpuworth ${stage}/${CPACK_GPUWORTH_LIBDIR}/libgpuworth.so.*.*.*)
file(GLOB opened_at_run_time ${system}/lib*GL.so.? ${system}/libGLX.so.0 ${system}/libGLESv2.so.2 ${system}/libclblast.so.1)
file(GET_RUNTIME_DEPENDENCIES MODULES ${ours} ${opened_at_run_time} RESOLVED_DEPENDENCIES_VAR linked
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|stdc\\+\\+|gcc_s)\\.so")

carry_licences("${linked};${opened_at_run_time}")
foreach(library IN LISTS linked opened_at_run_time)
  cmake_path(GET library FILENAME name)
  configure_file(${library} ${carried}/${name} COPYONLY)
  # What these need in turn, such as libdrm, the host's drivers need too, in the host's version. Ours come last.
  set_search_path(${carried}/${name} "${system}:/usr/lib64:$ORIGIN")
endforeach()
foreach(file IN LISTS ours)
  cmake_path(GET file PARENT_PATH folder)
  file(RELATIVE_PATH way ${folder} ${carried})
  set_search_path(${file} "$ORIGIN/${way}")
endforeach()
