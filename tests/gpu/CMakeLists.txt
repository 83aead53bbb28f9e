# How the library behaves on a GPU, real or emulated. Lengths and layouts are in tests/library.
add_library(gpu_process OBJECT support/process.c)
target_include_directories(gpu_process PUBLIC support)
target_link_libraries(gpu_process PUBLIC test_support Threads::Threads)

add_library(gpu_support OBJECT support/ballast.c support/cuda_calls.c support/job.c
  support/lto_ir.c support/module.c support/resources.c)
target_link_libraries(gpu_support PUBLIC gpu_process emulator_headers m ${CMAKE_DL_LIBS})

function(gpu_program name)
  add_executable(gpu_${name} ${name}.c)
  target_link_libraries(gpu_${name} PRIVATE ${ARGN} gpu_process test_support)
  set_target_properties(gpu_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

function(gpu_test name devices)
  gpu_program(${name} gpu_support)
  add_dependencies(gpu_${name} emulator)
  surefft_test(gpu_${name} "${devices}" gpu_${name})
endfunction()

foreach(name beside_captures cache compiling contexts graphs held machines memory pointers remedies
        repeated_runs streams unloading waits)
  gpu_test(${name} "emulator;gpu")
endforeach()
target_include_directories(gpu_unloading PRIVATE ../cpu)
target_compile_definitions(gpu_unloading PRIVATE PLUGIN="$<TARGET_FILE:test_plugin>")
add_dependencies(gpu_unloading test_plugin)
set_property(TEST gpu_waits.emulator APPEND PROPERTY ENVIRONMENT ${small_gpu})
gpu_test(hostility emulator)
gpu_test(emulated_calls emulator)
gpu_test(emulated_waits emulator)
gpu_test(volume gpu)

# These reach inside the library. The last two are skipped where NVRTC is not installed.
foreach(name disk_cache searches exiting nvrtc)
  gpu_program(${name} surefft_static)
  target_include_directories(gpu_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  surefft_test(gpu_${name} cpu gpu_${name})
endforeach()
target_sources(gpu_nvrtc PRIVATE support/lto_ir.c)
set_tests_properties(gpu_exiting.cpu gpu_nvrtc.cpu PROPERTIES SKIP_RETURN_CODE 77)

# Toolkits for the search to choose among. The last cannot compile, as if it lacked its builtins.
set(toolkits ${CMAKE_CURRENT_BINARY_DIR}/toolkits)
foreach(minor 1 4 6)
  add_library(mock_nvrtc_${minor} SHARED support/mock_nvrtc.c)
  target_compile_definitions(mock_nvrtc_${minor} PRIVATE MINOR=${minor}
    COMPILE_RESULT=$<IF:$<EQUAL:${minor},6>,7,0>)
  target_compile_options(mock_nvrtc_${minor} PRIVATE -Wno-missing-prototypes)
  set_target_properties(mock_nvrtc_${minor} PROPERTIES OUTPUT_NAME nvrtc SOVERSION 12
    C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${toolkits}/12.${minor}/lib64)
  add_dependencies(gpu_nvrtc mock_nvrtc_${minor})
endforeach()
target_compile_definitions(gpu_nvrtc PRIVATE TOOLKITS="${toolkits}")

# Without its cache, the loader knows nothing of a toolkit's folder.
find_program(SUREFFT_LOADER ld.so)
if(SUREFFT_LOADER)
  surefft_test(gpu_nvrtc_off_the_path cpu ${SUREFFT_LOADER} --inhibit-cache --library-path /none
    $<TARGET_FILE:gpu_nvrtc> an_empty_kernel)
  set_tests_properties(gpu_nvrtc_off_the_path.cpu PROPERTIES SKIP_RETURN_CODE 77)
endif()

find_path(SUREFFT_CUDA_HEADERS cuda.h
  HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES include)
if(SUREFFT_CUDA_HEADERS)
  add_library(gpu_declarations OBJECT declarations.c)
  target_link_libraries(gpu_declarations PRIVATE gpu_support)
  target_include_directories(gpu_declarations PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(gpu_declarations SYSTEM PRIVATE ${SUREFFT_CUDA_HEADERS})
endif()
