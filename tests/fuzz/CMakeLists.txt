# The parsers' fuzz targets. An ordinary build replays the inputs that are kept; run.sh makes a
# build for libFuzzer, which sets SUREFFT_FUZZ.
set(cli ${PROJECT_SOURCE_DIR}/cli)
set(npy_sources
  ${cli}/array.c ${cli}/element.c ${cli}/npy_header.c ${cli}/npy_read.c
  ${cli}/options.c ${cli}/other_format.c ${cli}/progress.c)
set(input_sources ${npy_sources} ${cli}/input.c ${cli}/raw.c ${cli}/sound_file.c ${cli}/spool.c
  ${cli}/temporary.c)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)

foreach(name cache input npy token tuning)
  add_executable(fuzz_${name} ${name}.c fuzz.c ${${name}_sources})
  target_include_directories(fuzz_${name} PRIVATE ${cli} ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(fuzz_${name} PRIVATE surefft_static m)
  set_target_properties(fuzz_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  if(SUREFFT_FUZZ)
    target_compile_options(fuzz_${name} PRIVATE -O1 -fsanitize=fuzzer ${sanitizers})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer ${sanitizers})
  else()
    target_sources(fuzz_${name} PRIVATE replay.c)
    file(GLOB inputs CONFIGURE_DEPENDS inputs/${name}/*)
    surefft_test(fuzz_${name} cpu fuzz_${name} ${inputs})
  endif()
endforeach()
target_link_libraries(fuzz_input PRIVATE surefft_sndfile)

# No target runs a transform, so the CPU's kernels are left as they are.
if(SUREFFT_FUZZ)
  target_compile_options(surefft_core PRIVATE -O1 -fsanitize=fuzzer-no-link ${sanitizers})
endif()
