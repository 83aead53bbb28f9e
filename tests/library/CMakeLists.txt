# The library's values and its contract, through the public interface.
add_library(library_support OBJECT
  support/check.c support/example.c support/random_fault.c support/random_misuse.c
  support/fixture.c support/random_composite.c support/random_options.c support/random_problem.c)
target_include_directories(library_support PUBLIC support)
target_link_libraries(library_support PUBLIC test_support verify)

foreach(name algorithms bits callbacks cases chains composite copies far halves huge interface
        interleaving lengths maps option_refusals options random refusals volume workspace)
  add_executable(library_${name} ${name}.c)
  target_link_libraries(library_${name} PRIVATE library_support test_support)
endforeach()

# These reach inside the library, for the designs of the kernels.
foreach(name bytecode ladder plans)
  add_executable(library_${name} ${name}.c)
  target_link_libraries(library_${name} PRIVATE surefft_static library_support test_support)
  target_include_directories(library_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  surefft_test(${name} cpu library_${name})
endforeach()

foreach(name algorithms bits callbacks cases chains composite copies far halves interleaving maps
        option_refusals options random refusals)
  surefft_test(${name} "cpu;emulator;gpu" library_${name})
endforeach()
surefft_test(chains_sm_75 emulator library_chains within_a_convolved_line)
set_property(TEST chains.emulator chains_sm_75.emulator APPEND PROPERTY ENVIRONMENT ${small_gpu})
set_property(TEST chains_sm_75.emulator APPEND PROPERTY ENVIRONMENT SUREFFT_EMULATOR_ARCHITECTURE=75)
surefft_test(interface cpu library_interface)
surefft_test(workspace cpu library_workspace)
surefft_test(volume cpu library_volume ramp random_data)
surefft_test(volume gpu library_volume)
surefft_test(huge gpu library_huge)

foreach(type c2c_f32 r2c_f32 c2c_f64 r2c_f64)
  surefft_test(lengths_${type} "cpu;gpu" library_lengths ${type})
endforeach()

# The instruction sets under the best one, which a machine may lack.
foreach(level baseline avx2)
  surefft_test(lengths_${level} cpu library_lengths sample)
  surefft_test(algorithms_${level} cpu library_algorithms)
  surefft_test(random_${level} cpu library_random)
  set_property(TEST lengths_${level}.cpu algorithms_${level}.cpu random_${level}.cpu
               APPEND PROPERTY ENVIRONMENT SUREFFT_CPU=${level})
  set_property(TEST random_${level}.cpu APPEND PROPERTY ENVIRONMENT SUREFFT_TEST_COUNT=400)
  set_property(TEST lengths_${level}.cpu PROPERTY SKIP_RETURN_CODE 77)
endforeach()

# GPUs with little shared memory.
foreach(architecture 52 75)
  surefft_test(algorithms_sm_${architecture} emulator library_algorithms
               direct convolutions real_rows long_axes long_convolutions staging)
  set_property(TEST algorithms_sm_${architecture}.emulator
               APPEND PROPERTY ENVIRONMENT SUREFFT_EMULATOR_ARCHITECTURE=${architecture})
endforeach()

enable_language(CXX)
add_executable(library_header header.cpp)
set_target_properties(library_header PROPERTIES CXX_STANDARD 11 CXX_EXTENSIONS OFF)
target_compile_options(library_header PRIVATE -pedantic-errors)
target_link_libraries(library_header PRIVATE surefft)
surefft_test(header cpu library_header)

surefft_test(ignored_status cpu ${CMAKE_C_COMPILER} -I${PROJECT_SOURCE_DIR}/include -S -o /dev/null
             ${CMAKE_CURRENT_SOURCE_DIR}/ignored_status.c)
set_property(TEST ignored_status.cpu PROPERTY PASS_REGULAR_EXPRESSION "-Wunused-result")
