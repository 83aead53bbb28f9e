# What `cmake --install` installs. Every path in it is relative, so the prefix can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/surefft)

install(TARGETS surefft surefft_archive EXPORT surefft-targets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT surefft-targets NAMESPACE surefft:: DESTINATION ${package})
install(DIRECTORY include/ TYPE INCLUDE)
install(TARGETS dropin_11 dropin_12 dropin_loader ${fftw_dropins} DESTINATION ${CMAKE_INSTALL_LIBDIR}/surefft)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/surefft/include
        ${PROJECT_BINARY_DIR}/lib/surefft/pkgconfig DESTINATION ${CMAKE_INSTALL_LIBDIR}/surefft)
install(FILES LICENSE TYPE DOC)

# CMake pads a run path that it must rewrite on installing with colons, and the loader takes an empty
# entry for the working folder. So each target is linked with one path that serves in both places.
if(TARGET surefft_mpi)
  set_target_properties(surefft_mpi PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS surefft_mpi EXPORT surefft-mpi-targets)
  install(EXPORT surefft-mpi-targets NAMESPACE surefft:: DESTINATION ${package})
endif()

if(TARGET surefft_command)
  file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(surefft_command PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/${libraries};$ORIGIN/../lib")
  install(TARGETS surefft_command)
endif()

write_basic_package_version_file(surefft-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/surefft-config.cmake cmake/surefft-fortran.cmake
              ${PROJECT_BINARY_DIR}/surefft-config-version.cmake
        DESTINATION ${package})

file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/surefft.pc.in surefft.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/surefft.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
