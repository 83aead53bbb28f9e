add_library(test_support OBJECT test.c)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC surefft)

add_library(test_allocator OBJECT allocator.c)
target_link_libraries(test_allocator PUBLIC test_support)

set(SUREFFT_EMULATOR_BUILD "" CACHE PATH
  "Another build, whose emulator and compiled kernels the tests use in place of their own")

# `make test` leaves these to `make test-slow`.
set(slow_tests
  algorithms_sm_52.emulator
  algorithms_sm_75.emulator
  chains_sm_75.emulator
  faults_tuning.emulator
  gpu_compiling.emulator
  gpu_machines.emulator
  gpu_nvrtc.cpu
  kernels_neon.cpu
  lengths_c2c_f64.cpu
  lengths_r2c_f64.cpu
  options.cpu
  options.emulator
  release.cpu
  split_options.emulator
  PARENT_SCOPE)

# Keeps the targets that a test's command names, so that they alone can be built.
function(note_programs test)
  foreach(word ${ARGN})
    string(REGEX REPLACE "^\\$<TARGET_FILE:(.*)>$" "\\1" word "${word}")
    if(TARGET "${word}")
      set_property(GLOBAL APPEND PROPERTY programs_of_${test} ${word})
    endif()
  endforeach()
endfunction()

# surefft_test(NAME DEVICES COMMAND...) adds NAME.cpu, NAME.emulator and NAME.gpu, for those of the
# three that DEVICES lists. A gpu test is skipped where there is none; the others never are.
function(surefft_test name devices)
  set(build ${PROJECT_BINARY_DIR})
  if(SUREFFT_EMULATOR_BUILD)
    set(build ${SUREFFT_EMULATOR_BUILD})
  endif()
  foreach(device ${devices})
    add_test(NAME ${name}.${device} COMMAND ${ARGN})
    note_programs(${name}.${device} ${ARGN})
    set(environment XDG_CACHE_HOME=${build}/test-cache SUREFFT_TUNING=off
      SUREFFT_TEST_LABEL=${device})
    if(SUREFFT_SANITIZE)
      # Some tests ask for more memory than there is, and expect an error.
      list(APPEND environment ASAN_OPTIONS=allocator_may_return_null=1
        UBSAN_OPTIONS=print_stacktrace=1)
    endif()
    if(device STREQUAL cpu)
      list(APPEND environment SUREFFT_TEST_DEVICE=cpu)
    else()
      list(APPEND environment SUREFFT_TEST_DEVICE=cuda:0)
    endif()
    if(device STREQUAL emulator)
      set(emulator ${build}/emulator)
      list(APPEND environment LD_LIBRARY_PATH=${emulator} SUREFFT_NVRTC=${emulator}/libnvrtc.so.13)
    elseif(device STREQUAL gpu)
      set_tests_properties(${name}.gpu PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu)
    endif()
    set_tests_properties(${name}.${device} PROPERTIES ENVIRONMENT "${environment}" LABELS ${device})
    if(${name}.${device} IN_LIST slow_tests)
      set_property(TEST ${name}.${device} APPEND PROPERTY LABELS slow)
    endif()
  endforeach()
endfunction()

# An emulated GPU on which a megabyte is a large array.
set(small_gpu SUREFFT_EMULATOR_L2_KIB=512 SUREFFT_EMULATOR_PROCESSORS=2 CACHE INTERNAL "")

set(run_pytest ${CMAKE_CURRENT_SOURCE_DIR}/pytest.sh ${PROJECT_BINARY_DIR} PARENT_SCOPE)

# For Open MPI: allow root, and more ranks than cores; use only shared memory and the loopback
# interface, and nothing that a container forbids.
set(mpi_settings
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
  OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_oob_tcp_if_include=lo
  OMPI_MCA_plm=isolated PARENT_SCOPE)
