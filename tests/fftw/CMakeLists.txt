# The FFTW drop-in. SUREFFT_TEST_COUNT sets the number of random plans that are compared with FFTW.
surefft_test(fftw_differential cpu ${run_pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_differential.py)
surefft_test(fftw_programs cpu ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER}
  ${run_pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_programs.py
  ${CMAKE_CURRENT_SOURCE_DIR}/test_services.py)
