# The default suites and the kernels are built in, so that the program runs anywhere.
set(definitions "#include \"embedded.h\"\n")
foreach(file suite.tsv suite-cpu.tsv sweep.ptx pairs/kernels.cu ../include/surefft_index.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
  get_filename_component(name ${file} NAME)
  string(MAKE_C_IDENTIFIER bench_${name} name)
  string(APPEND definitions "const char ${name}[] = {${bytes} 0};\n")
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/embedded.new "${definitions}")
configure_file(${CMAKE_CURRENT_BINARY_DIR}/embedded.new embedded.c COPYONLY)

add_executable(surefft-bench
  cpu.c cufft.c ducc.c fftw.c gpu.c library.c main.c measure.c mkl.c report.c suite.c
  pairs/data.c pairs/device.c pairs/pairs.c pairs/pipeline.c ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
target_include_directories(surefft-bench PRIVATE .)
target_link_libraries(surefft-bench PRIVATE verify ${CMAKE_DL_LIBS})

include(ducc.cmake)

add_executable(surefft-stream stream.c)
target_link_libraries(surefft-stream PRIVATE surefft ${CMAKE_DL_LIBS})

if(TARGET surefft_mpi)
  add_executable(surefft-bench-mpi mpi/check.c mpi/fftw.c mpi/main.c library.c)
  target_include_directories(surefft-bench-mpi PRIVATE .)
  target_link_libraries(surefft-bench-mpi PRIVATE surefft_mpi verify ${CMAKE_DL_LIBS})
endif()

add_executable(surefft-dropin-overhead dropin_overhead.c)
target_link_libraries(surefft-dropin-overhead PRIVATE dropin_12 surefft)
