add_library(verify STATIC
  array.c bins.c callbacks.c composite.c composite_sums.c dense.c exhaustive.c expected.c geometry.c
  image.c matrix.c parallel.c parts.c products.c reference.c roots.c sampled.c samples.c scalar.c
  taps.c trial.c values.c verify.c)
target_include_directories(verify PUBLIC .)
target_link_libraries(verify PUBLIC surefft Threads::Threads m)
# Not for users, so it stays out of lib/.
set_target_properties(verify PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
