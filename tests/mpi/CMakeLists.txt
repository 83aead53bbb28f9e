# Transforms over MPI, with all the ranks on this machine.
if(NOT TARGET surefft_mpi)
  return()
endif()

add_library(mpi_support OBJECT ranks.c trial.c)
target_link_libraries(mpi_support PUBLIC surefft_mpi test_support verify emulator_headers)

foreach(name cuda_aware errors gpus huge lifetime random transforms)
  add_executable(mpi_${name} ${name}.c)
  target_link_libraries(mpi_${name} PRIVATE mpi_support test_support ${CMAKE_DL_LIBS})
  set_target_properties(mpi_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
target_link_libraries(mpi_random PRIVATE library_support)
target_link_libraries(mpi_cuda_aware PRIVATE gpu_support gpu_process)
set_target_properties(mpi_cuda_aware PROPERTIES ENABLE_EXPORTS ON)
foreach(name cuda_aware gpus random)
  add_dependencies(mpi_${name} emulator)
endforeach()

# The time limit turns a hang into a failure.
function(mpi_test name ranks devices program)
  surefft_test(mpi_${name}_${ranks} "${devices}"
    ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${program}> ${ARGN})
  foreach(device ${devices})
    set_property(TEST mpi_${name}_${ranks}.${device} APPEND PROPERTY ENVIRONMENT ${mpi_settings})
    set_tests_properties(mpi_${name}_${ranks}.${device} PROPERTIES TIMEOUT 300 PROCESSORS ${ranks})
  endforeach()
endfunction()

foreach(ranks 1 2 3 4 6)
  mpi_test(transforms ${ranks} cpu mpi_transforms)
endforeach()
mpi_test(random 3 cpu mpi_random)
mpi_test(random 4 "cpu;gpu" mpi_random)
mpi_test(random 2 emulator mpi_random named_problems with_callbacks)
mpi_test(errors 3 cpu mpi_errors)
mpi_test(lifetime 1 cpu mpi_lifetime)
mpi_test(gpus 4 "emulator;gpu" mpi_gpus)
mpi_test(cuda_aware 4 "emulator;gpu" mpi_cuda_aware)
mpi_test(poisson 3 cpu surefft-poisson cpu)
# Without FFTW, whose MPI planner can deadlock when its time limit runs out.
mpi_test(bench 2 cpu surefft-bench-mpi --planning 0 --one-rank r2c:f32:13x10x9:inplace
  c2c:f64:31x38:transposed)
