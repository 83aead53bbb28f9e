# The drop-in for FFTW 3. Its libraries, headers and pkg-config files go in a folder of their own,
# which no loader or compiler searches, so that they never shadow FFTW's.
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/surefft)

include(headers.cmake)
write_fftw_headers(${folder}/include)

# Adds lib<name>.so.3 as the target dropin_<name>, and to the list that is installed.
function(fftw_library name single)
  add_library(dropin_${name} SHARED ${ARGN})
  target_compile_definitions(dropin_${name} PRIVATE DROPIN_SINGLE=${single})
  target_include_directories(dropin_${name} PUBLIC ${folder}/include)
  # A program may have other functions of these names: Quantum ESPRESSO exports those of FFTW 2.
  target_link_options(dropin_${name} PRIVATE LINKER:-Bsymbolic-functions)
  set_target_properties(dropin_${name} PROPERTIES
    OUTPUT_NAME ${name}
    SOVERSION 3
    LIBRARY_OUTPUT_DIRECTORY ${folder}
    # A path that is rewritten on installing is padded with a colon, which means the working folder.
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN;$ORIGIN/..")
  add_dependencies(dropin_fftw dropin_${name})
  set(fftw_dropins ${fftw_dropins} dropin_${name} PARENT_SCOPE)
endfunction()

add_custom_target(dropin_fftw)
foreach(library fftw3 fftw3f)
  string(COMPARE EQUAL ${library} fftw3f single)
  fftw_library(${library} ${single}
    copy.c legacy.c plan.c planning.c report.c request.c services.c staged.c step.c
    wisdom.c)
  target_link_libraries(dropin_${library} PRIVATE surefft Threads::Threads m)
  target_include_directories(dropin_${library} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  foreach(companion threads omp)
    fftw_library(${library}_${companion} ${single} threads.c)
    target_link_libraries(dropin_${library}_${companion} PRIVATE dropin_${library})
  endforeach()
  fftw_library(${library}_mpi ${single} mpi.c report.c)
  # Without a link for -lfftw3_mpi, since nobody should build a program on this one.
  set_target_properties(dropin_${library}_mpi PROPERTIES SUFFIX .so.3)
  set_property(TARGET dropin_${library}_mpi PROPERTY SOVERSION)
  configure_file(fftw3.pc.in ${folder}/pkgconfig/${library}.pc @ONLY)
endforeach()
set(fftw_dropins ${fftw_dropins} PARENT_SCOPE)
