# Several GPUs and host arrays. With fewer GPUs than a test wants, it lists them several times.
add_library(split_support OBJECT support.c)
target_link_libraries(split_support PUBLIC gpu_support verify)

function(split_test name devices)
  add_executable(split_${name} ${name}.c)
  target_link_libraries(split_${name} PRIVATE split_support gpu_support gpu_process test_support)
  add_dependencies(split_${name} emulator)
  surefft_test(split_${name} "${devices}" split_${name})
  if(emulator IN_LIST devices)
    set_property(TEST split_${name}.emulator APPEND PROPERTY ENVIRONMENT SUREFFT_EMULATOR_DEVICES=8)
  endif()
endfunction()

foreach(name host lists options order parts)
  split_test(${name} "emulator;gpu")
endforeach()
split_test(large gpu)
