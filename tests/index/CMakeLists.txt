add_executable(index_host host.c)
target_compile_options(index_host PRIVATE -ffast-math)
target_link_libraries(index_host PRIVATE test_support)
surefft_test(index cpu index_host)

# The header alone, in the oldest languages that it promises.
set(header -fsyntax-only -pedantic-errors -nostdinc ${PROJECT_SOURCE_DIR}/include/surefft_index.h)
surefft_test(index_c99 cpu ${CMAKE_C_COMPILER} -x c -std=c99 ${header})
surefft_test(index_cxx11 cpu ${CMAKE_C_COMPILER} -x c++ -std=c++11 ${header})

add_executable(index_nvrtc nvrtc.c)
target_compile_definitions(index_nvrtc PRIVATE INCLUDE_OPTION="-I${PROJECT_SOURCE_DIR}/include")
target_link_libraries(index_nvrtc PRIVATE test_support ${CMAKE_DL_LIBS})
surefft_test(index_nvrtc cpu index_nvrtc)
set_tests_properties(index_nvrtc.cpu PROPERTIES SKIP_RETURN_CODE 77)

# Built by its test, so that a toolkit which dislikes the host's compiler cannot break a build.
find_program(SUREFFT_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(SUREFFT_NVCC)
  surefft_test(index_nvcc cpu ${SUREFFT_NVCC} --use_fast_math -I${PROJECT_SOURCE_DIR}/include
               ${CMAKE_CURRENT_SOURCE_DIR}/device.cu -o index_device)
  surefft_test(index gpu ./index_device)
  set_tests_properties(index_nvcc.cpu PROPERTIES FIXTURES_SETUP index_device)
  set_tests_properties(index.gpu PROPERTIES FIXTURES_REQUIRED index_device)
endif()
