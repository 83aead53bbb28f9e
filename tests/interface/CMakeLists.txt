# The public interface is pinned: see pin.py. The target pin_interface adds what is new to the pins.
set(libraries $<TARGET_FILE:surefft>)
set(compiler ${CMAKE_C_COMPILER})
if(TARGET surefft_mpi)
  list(APPEND libraries $<TARGET_FILE:surefft_mpi>)
  set(compiler ${MPI_C_COMPILER})
endif()

set(pin ${CMAKE_CURRENT_SOURCE_DIR}/pin.py)
surefft_test(pinned_interface cpu python3 ${pin} check ${compiler} ${libraries})
add_custom_target(pin_interface python3 ${pin} add ${compiler} ${libraries} VERBATIM)

surefft_test(fortran_module cpu ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER} ${run_pytest}
  ${CMAKE_CURRENT_SOURCE_DIR}/test_fortran.py)

surefft_test(release "cpu;gpu" ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER} MPICC=${MPI_C_COMPILER}
  MPIEXEC=${MPIEXEC_EXECUTABLE} ${mpi_settings} ${run_pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_release.py)
