# Failure at every point: see sweep.h.
add_library(faults_support OBJECT faults.c sweep.c)
target_link_libraries(faults_support PUBLIC gpu_support)

function(faults_test name devices)
  add_executable(faults_${name} ${name}.c)
  target_link_libraries(faults_${name} PRIVATE ${ARGN}
    faults_support test_allocator gpu_support gpu_process test_support)
  set_target_properties(faults_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(faults_${name} emulator)
  surefft_test(faults_${name} "${devices}" faults_${name})
  # The thread sanitizer's allocator cannot be watched.
  list(TRANSFORM devices PREPEND faults_${name}.)
  set_tests_properties(${devices} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

faults_test(transforms "cpu;emulator" split_support)
faults_test(callbacks "cpu;emulator")
faults_test(convolution "cpu;emulator" m)
faults_test(graphs emulator split_support)
faults_test(pairs "cpu;emulator" pairs_trial)
faults_test(tuning emulator tune_support)
faults_test(dropin emulator cufft_support dropin_12)
faults_test(fftw cpu dropin_fftw3 m)
faults_test(composite "cpu;emulator" m)
