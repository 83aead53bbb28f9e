# In a build with SUREFFT_SANITIZE, the target `sanitize` builds and runs the tests listed here.
if(SUREFFT_SANITIZE STREQUAL thread)
  set(tests bits.cpu bits.emulator cufft_calls.emulator gpu_streams.emulator interface.cpu
    pairs_runs.cpu pairs_runs.emulator split_host.emulator split_order.emulator
    tune_measuring.emulator)
  # Of those programs, only the cases with this word in their names.
  set(environment SUREFFT_TEST_MATCH=thread SUREFFT_TEST_COUNT=8)
  # The reference would take most of the time.
  target_compile_options(verify PRIVATE -fno-sanitize=all -O2)
elseif(SUREFFT_SANITIZE)
  set(tests algorithms.emulator callbacks.cpu callbacks.emulator chains.emulator composite.cpu
    cufft_calls.emulator cufft_callbacks.emulator cufft_descriptors.emulator
    far.cpu faults_graphs.emulator fuzz_cache.cpu fuzz_npy.cpu fuzz_token.cpu fuzz_tuning.cpu
    gpu_contexts.emulator gpu_graphs.emulator interface.cpu pairs_refusals.cpu pairs_runs.cpu
    pairs_runs.emulator random.cpu refusals.cpu refusals.emulator split_lists.emulator
    tune_files.emulator tune_stored.emulator)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND tests kernels_baseline.cpu kernels_avx2.cpu kernels_avx512.cpu)
  endif()
  set(environment SUREFFT_TEST_COUNT=200)
else()
  return()
endif()

list(JOIN tests "|" pattern)
add_custom_target(sanitize
  ${CMAKE_COMMAND} -E env ${environment}
  ${CMAKE_CTEST_COMMAND} --output-on-failure --tests-regex "^(${pattern})$"
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR} USES_TERMINAL VERBATIM)
add_dependencies(sanitize emulator)
foreach(test ${tests})
  get_property(programs GLOBAL PROPERTY programs_of_${test})
  if(NOT programs)
    message(FATAL_ERROR "No test of a program that is built here has the name ${test}")
  endif()
  add_dependencies(sanitize ${programs})
endforeach()
