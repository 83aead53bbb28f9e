add_executable(surefft_command
  array.c canvas.c check.c check_pairs.c chirp.c convolve.c convolve_inputs.c convolve_plan.c
  correlate.c correlate_inputs.c correlate_run.c destination.c devices.c element.c extension.c
  fold.c frames.c input.c launch.c line_transform.c main.c mapping.c mapping_faults.c npy_header.c
  npy_read.c npy_write.c options.c other_format.c output.c pair.c picture.c plan.c progress.c raw.c
  report.c request.c run.c sound_file.c spectrum.c spectrum_inputs.c spectrum_run.c spool.c stft.c
  table.c temporary.c transform.c transform_commands.c tune.c window.c)
set_target_properties(surefft_command PROPERTIES OUTPUT_NAME surefft)
target_link_libraries(surefft_command PRIVATE verify surefft m ${CMAKE_DL_LIBS})

# The fuzz target for inputs needs these settings too.
add_library(surefft_sndfile INTERFACE)
target_link_libraries(surefft_sndfile INTERFACE ${CMAKE_DL_LIBS})
target_link_libraries(surefft_command PRIVATE surefft_sndfile)
find_path(SNDFILE_INCLUDE_DIR sndfile.h)
if(SNDFILE_INCLUDE_DIR)
  target_compile_definitions(surefft_sndfile INTERFACE SUREFFT_HAS_SNDFILE)
  target_include_directories(surefft_sndfile SYSTEM INTERFACE ${SNDFILE_INCLUDE_DIR})
endif()
