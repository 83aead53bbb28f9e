# Measured plans and stored tuning.
add_library(tune_support OBJECT support.c)
target_link_libraries(tune_support PUBLIC gpu_process verify)

function(tune_test name devices)
  add_executable(tune_${name} ${name}.c)
  target_link_libraries(tune_${name} PRIVATE tune_support verify ${ARGN} gpu_process test_support)
  add_dependencies(tune_${name} emulator)
  surefft_test(tune_${name} "${devices}" tune_${name})
endfunction()

tune_test(measuring "emulator;gpu" gpu_support)
tune_test(files emulator)
target_compile_definitions(tune_files PRIVATE SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}")

# This one reaches inside the library, to store choices that no timing has to favour.
tune_test(stored "emulator;gpu" surefft_static)
target_include_directories(tune_stored PRIVATE ${PROJECT_SOURCE_DIR}/src)
