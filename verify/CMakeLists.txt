add_library(verify STATIC
  array.c exhaustive.c geometry.c image.c parallel.c reference.c sampled.c samples.c trial.c
  values.c verify.c)
target_include_directories(verify PUBLIC .)
target_link_libraries(verify PUBLIC surefft Threads::Threads m)
# Not for users, so it stays out of lib/.
set_target_properties(verify PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
