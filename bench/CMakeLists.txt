# The default suites and the kernels are built in, so that the program runs anywhere.
set(definitions "#include \"embedded.h\"\n")
foreach(file suite.tsv suite-cpu.tsv sweep.ptx pairs/kernels.cu ../include/surefft_index.h
        options/elementwise.cu options/box.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
  get_filename_component(name ${file} NAME)
  string(MAKE_C_IDENTIFIER bench_${name} name)
  string(APPEND definitions "const char ${name}[] = {${bytes} 0};\n")
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/embedded.new "${definitions}")
configure_file(${CMAKE_CURRENT_BINARY_DIR}/embedded.new embedded.c COPYONLY)

add_library(bench_support OBJECT driver.c library.c timing.c)
target_include_directories(bench_support PUBLIC .)
target_link_libraries(bench_support PUBLIC surefft ${CMAKE_DL_LIBS})

add_executable(surefft-bench
  cpu.c cufft.c device.c ducc.c fftw.c gpu.c main.c measure.c mkl.c report.c suite.c
  turns.c options/comparison.c options/convolution.c options/cases.c options/job.c options/pipeline.c
  options/search.c options/spectrogram.c
  pairs/data.c pairs/pairs.c pairs/pipeline.c ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
target_link_libraries(surefft-bench PRIVATE bench_support verify)

include(ducc.cmake)

add_executable(surefft-stream stream.c)
target_link_libraries(surefft-stream PRIVATE bench_support)

add_executable(surefft-planning planning.c)
target_link_libraries(surefft-planning PRIVATE bench_support)

add_executable(surefft-fftw-dropin fftw_dropin.c)
target_link_libraries(surefft-fftw-dropin PRIVATE bench_support m)
add_dependencies(surefft-fftw-dropin dropin_fftw)

if(TARGET surefft_mpi)
  add_executable(surefft-bench-mpi mpi/check.c mpi/fftw.c mpi/main.c)
  target_link_libraries(surefft-bench-mpi PRIVATE bench_support surefft_mpi verify)
endif()

add_executable(surefft-dropin-overhead dropin_overhead.c)
target_link_libraries(surefft-dropin-overhead PRIVATE bench_support dropin_12)

# This one reaches inside the library, for the designs that it times.
add_executable(surefft-survey survey/survey.c)
target_include_directories(surefft-survey PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(surefft-survey PRIVATE surefft_static m ${CMAKE_DL_LIBS})
