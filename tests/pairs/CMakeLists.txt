add_library(pairs_trial OBJECT direct.c trial.c)
target_link_libraries(pairs_trial PUBLIC test_support m)

function(pairs_test name devices)
  add_executable(pairs_${name} ${name}.c)
  target_link_libraries(pairs_${name} PRIVATE ${ARGN} test_support)
  set_target_properties(pairs_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(pairs_${name} emulator)
  surefft_test(pairs_${name} "${devices}" pairs_${name})
endfunction()

pairs_test(values "cpu;emulator;gpu" pairs_trial)
pairs_test(units "cpu;emulator;gpu" pairs_trial)
pairs_test(runs "cpu;emulator;gpu" pairs_trial gpu_process)
pairs_test(refusals "cpu;emulator;gpu" pairs_trial)
pairs_test(queues "emulator;gpu" pairs_trial gpu_support gpu_process)
pairs_test(large gpu pairs_trial)

# The older instruction sets have boxes and vectors of other sizes.
foreach(level baseline avx2)
  surefft_test(pairs_${level} cpu ${CMAKE_COMMAND} -E env SUREFFT_CPU=${level}
               $<TARGET_FILE:pairs_values> every_output_and_set every_option odd_circular_and_limited_lags)
  surefft_test(pairs_units_${level} cpu ${CMAKE_COMMAND} -E env SUREFFT_CPU=${level}
               $<TARGET_FILE:pairs_units>)
endforeach()

# These two reach inside the library. The second is skipped where NVRTC is not installed.
pairs_test(hooks "emulator;gpu" surefft_static m)
pairs_test(nvrtc cpu surefft_static)
set_tests_properties(pairs_nvrtc.cpu PROPERTIES SKIP_RETURN_CODE 77)
foreach(name hooks nvrtc)
  target_include_directories(pairs_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
endforeach()
