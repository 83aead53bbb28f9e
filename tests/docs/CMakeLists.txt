# Every example and every link of the manual: see test_examples.py.
set(run ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER} MPICC=${MPI_C_COMPILER}
  MPIEXEC=${MPIEXEC_EXECUTABLE} ${run_pytest} ${CMAKE_CURRENT_SOURCE_DIR})
surefft_test(docs "cpu;emulator;gpu" ${run})
set_property(TEST docs.cpu APPEND PROPERTY ENVIRONMENT ${mpi_settings})
