# For find_package(surefft): surefft::surefft, surefft::static and, as the component mpi, surefft::mpi.
# A project that has enabled Fortran also gets surefft::fortran and surefft::fortran_static.
include(CMakeFindDependencyMacro)
include(${CMAKE_CURRENT_LIST_DIR}/surefft-targets.cmake)

include(${CMAKE_CURRENT_LIST_DIR}/surefft-fortran.cmake)
get_target_property(surefft_headers surefft::surefft INTERFACE_INCLUDE_DIRECTORIES)
surefft_add_fortran_targets(${surefft_headers}/surefft.f90)
if(TARGET surefft::fortran)
  set(surefft_fortran_FOUND TRUE)
endif()

if("mpi" IN_LIST surefft_FIND_COMPONENTS AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/surefft-mpi-targets.cmake)
  find_dependency(MPI COMPONENTS C)
  include(${CMAKE_CURRENT_LIST_DIR}/surefft-mpi-targets.cmake)
  set(surefft_mpi_FOUND TRUE)
endif()

foreach(surefft_component ${surefft_FIND_COMPONENTS})
  if(surefft_FIND_REQUIRED_${surefft_component} AND NOT surefft_${surefft_component}_FOUND)
    set(surefft_FOUND FALSE)
    set(surefft_NOT_FOUND_MESSAGE "This build of surefft has no component ${surefft_component}.")
    if(surefft_component STREQUAL "fortran")
      set(surefft_NOT_FOUND_MESSAGE "Enable the language Fortran before looking for surefft.")
    endif()
  endif()
endforeach()
