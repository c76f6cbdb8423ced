include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__GLIBCXX__ version GPUWORTH_USES_LIBSTDCXX)

# Links a private copy of libstdc++ into `target`, so that it runs on a host whose libstdc++ is older than the builder's.
# A shared copy beside it would not do: a user's program loads the host's first, and GPU drivers need the host's if that
# is the newer one. `version_script` must hide the copy's symbols, except those that cmake/program.map exports.
function(link_private_cxx_runtime target version_script)
  if(GPUWORTH_SANITIZE OR NOT GPUWORTH_USES_LIBSTDCXX)
    return()
  endif()
  target_link_options(${target} PRIVATE -static-libstdc++
    LINKER:--version-script=${version_script},--export-dynamic-symbol=__cxa_get_globals*)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${version_script})
endfunction()
