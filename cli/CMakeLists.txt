add_executable(surefft_command
  array.c check.c correlate.c correlate_inputs.c correlate_run.c devices.c element.c fold.c launch.c
  main.c mapping.c npy_header.c npy_read.c npy_write.c options.c output.c pair.c plan.c progress.c
  report.c request.c run.c table.c transform.c tune.c)
set_target_properties(surefft_command PROPERTIES OUTPUT_NAME surefft)
target_link_libraries(surefft_command PRIVATE verify surefft m ${CMAKE_DL_LIBS})
