add_executable(surefft-demo volume.c)
target_link_libraries(surefft-demo PRIVATE surefft m)

add_executable(surefft-minimal minimal.c)
target_link_libraries(surefft-minimal PRIVATE surefft)
