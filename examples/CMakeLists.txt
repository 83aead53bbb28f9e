add_executable(surefft-demo volume.c)
target_link_libraries(surefft-demo PRIVATE surefft m)

add_executable(surefft-minimal minimal.c)
target_link_libraries(surefft-minimal PRIVATE surefft)

if(TARGET surefft_mpi)
  add_executable(surefft-poisson poisson.c)
  target_link_libraries(surefft-poisson PRIVATE surefft_mpi m)
endif()
