# For find_package(surefft): surefft::surefft, surefft::static and, as the component mpi, surefft::mpi.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/surefft-targets.cmake)

if("mpi" IN_LIST surefft_FIND_COMPONENTS AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/surefft-mpi-targets.cmake)
  find_dependency(MPI COMPONENTS C)
  include(${CMAKE_CURRENT_LIST_DIR}/surefft-mpi-targets.cmake)
  set(surefft_mpi_FOUND TRUE)
endif()

foreach(surefft_component ${surefft_FIND_COMPONENTS})
  if(surefft_FIND_REQUIRED_${surefft_component} AND NOT surefft_${surefft_component}_FOUND)
    set(surefft_FOUND FALSE)
    set(surefft_NOT_FOUND_MESSAGE "This build of surefft has no component ${surefft_component}.")
  endif()
endforeach()
