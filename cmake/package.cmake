# What `cmake --install` puts in place, and the .deb and the portable .tar.gz that CPack makes of it.
include(GNUInstallDirs)

set(assets ${PROJECT_SOURCE_DIR}/assets/package)
set(man_page ${PROJECT_BINARY_DIR}/gpuworth.1)
add_custom_command(OUTPUT ${man_page}.gz DEPENDS gpuworth cmake/man_page.cmake ${assets}/gpuworth.1.in VERBATIM
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:gpuworth> -DVERSION=${PROJECT_VERSION} -DOUTPUT=${man_page}
          -DTEMPLATE=${assets}/gpuworth.1.in -P ${PROJECT_SOURCE_DIR}/cmake/man_page.cmake)
add_custom_target(man-page ALL DEPENDS ${man_page}.gz)

install(TARGETS gpuworth)
install(FILES ${man_page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${assets}/gpuworth.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES ${assets}/gpuworth.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(DIRECTORY assets/ DESTINATION ${CMAKE_INSTALL_DATADIR}/gpuworth PATTERN package EXCLUDE)
install(DIRECTORY docs examples TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
foreach(font inter jetbrains-mono)  # They are inside the program.
  install(FILES /usr/share/doc/fonts-${font}/copyright TYPE DOC RENAME copyright.${font} OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME gpuworth-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The gpuworth authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "shows whether the GPU is worth it")
set(CPACK_PACKAGE_DESCRIPTION "Flips pictures and adds and multiplies matrices on the CPU, CUDA, OpenCL and
GL compute, checks every answer, and shows where the time goes.")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/carry_libraries.cmake)
set(CPACK_GPUWORTH_LIBDIR ${CMAKE_INSTALL_LIBDIR})
set(CPACK_GPUWORTH_SYSTEM_LIBDIR /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# dpkg-shlibdeps cannot see what is opened at run time.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libegl1, libgl1, libgles2, libopengl0")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, libgl1-mesa-dri, libopenblas0, libclblast1, ffmpeg, oclgrind, g++ | c++-compiler")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "fonts-noto-cjk")
include(CPack)
