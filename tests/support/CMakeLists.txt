add_library(test_support OBJECT test.c)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC surefft)

# surefft_test(NAME DEVICES COMMAND...) adds NAME.cpu, NAME.emulator and NAME.gpu, for those of the
# three that DEVICES lists. A gpu test is skipped where there is none; the others never are.
function(surefft_test name devices)
  foreach(device ${devices})
    add_test(NAME ${name}.${device} COMMAND ${ARGN})
    set(environment XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache SUREFFT_TUNING=off)
    if(device STREQUAL cpu)
      list(APPEND environment SUREFFT_TEST_DEVICE=cpu)
    else()
      list(APPEND environment SUREFFT_TEST_DEVICE=cuda:0)
    endif()
    if(device STREQUAL emulator)
      set(emulator ${PROJECT_BINARY_DIR}/emulator)
      list(APPEND environment LD_LIBRARY_PATH=${emulator} SUREFFT_NVRTC=${emulator}/libnvrtc.so.13)
    elseif(device STREQUAL gpu)
      set_tests_properties(${name}.gpu PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu)
    endif()
    set_tests_properties(${name}.${device} PROPERTIES ENVIRONMENT "${environment}" LABELS ${device})
  endforeach()
endfunction()

# An emulated GPU on which a megabyte is a large array.
set(small_gpu SUREFFT_EMULATOR_L2_KIB=512 SUREFFT_EMULATOR_PROCESSORS=2 CACHE INTERNAL "")
