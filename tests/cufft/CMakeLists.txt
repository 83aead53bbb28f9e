# The cuFFT drop-in. The emulator gets short lengths that recur, as each kernel costs a compile.
add_library(cufft_support OBJECT support/draw.c support/printed.c support/scaling.c support/trial.c)
target_include_directories(cufft_support PUBLIC support ${PROJECT_SOURCE_DIR}/compat/cufft)
target_link_libraries(cufft_support PUBLIC gpu_support verify)

foreach(name callbacks calls descriptors differential failures graphs ignored memory)
  add_executable(cufft_${name} ${name}.c)
  target_link_libraries(cufft_${name} PRIVATE cufft_support gpu_support gpu_process test_support)
  set_target_properties(cufft_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(cufft_${name} emulator dropin_12)
endforeach()

foreach(name callbacks calls descriptors failures graphs ignored memory)
  target_link_libraries(cufft_${name} PRIVATE dropin_12)
  surefft_test(cufft_${name} "emulator;gpu" cufft_${name})
endforeach()
set_property(TEST cufft_graphs.emulator APPEND PROPERTY ENVIRONMENT ${small_gpu})

set(nvidia "")
if(SUREFFT_NVIDIA_CUFFT)
  set(nvidia ${SUREFFT_NVIDIA_CUFFT})
endif()
# Seeds come in families of one precision (support/draw.h), so both precisions take two families.
surefft_test(cufft_differential emulator cufft_differential 0 80)
surefft_test(cufft_differential gpu cufft_differential 0 640 ${nvidia})
surefft_test(cufft_random_callbacks emulator cufft_differential 2000000 4)
surefft_test(cufft_random_callbacks gpu cufft_differential 2000000 300 ${nvidia})
surefft_test(cufft_halves emulator cufft_differential 1000160 6)
surefft_test(cufft_halves gpu cufft_differential 1000000 640 ${nvidia})

set(pytest ${CMAKE_COMMAND} -E env SUREFFT_NVIDIA_CUFFT=${nvidia} ${run_pytest})
surefft_test(cufft_loading cpu ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_loading.py)
surefft_test(cufft_clients gpu ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_clients.py)
if(TARGET cufft-volume)
  surefft_test(cufft_example_volume gpu surefft_command run -- $<TARGET_FILE:cufft-volume> 64)
  surefft_test(cufft_example_batches gpu surefft_command run -- $<TARGET_FILE:cufft-batches>)

  add_library(cufft_declarations OBJECT declarations.c)
  target_include_directories(cufft_declarations PRIVATE ${PROJECT_SOURCE_DIR}/compat/cufft)
  target_include_directories(cufft_declarations SYSTEM PRIVATE ${SUREFFT_CUFFT_HEADERS})
endif()
