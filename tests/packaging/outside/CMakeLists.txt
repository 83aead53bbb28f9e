# A user's project. It fetches surefft from the folder SOURCE if that is set, and else finds it.
cmake_minimum_required(VERSION 3.16)
project(outside C)

if(SOURCE)
  include(FetchContent)
  FetchContent_Declare(surefft SOURCE_DIR ${SOURCE})
  FetchContent_MakeAvailable(surefft)
else()
  find_package(surefft 0.1 REQUIRED ${COMPONENTS})
endif()

configure_file(../../../examples/minimal.c minimal.c COPYONLY)
add_executable(with_shared minimal.c)
target_link_libraries(with_shared PRIVATE surefft::surefft)
add_executable(with_static minimal.c)
target_link_libraries(with_static PRIVATE surefft::static)

if(TARGET surefft::mpi)
  add_executable(with_mpi ../../../examples/poisson.c)
  target_link_libraries(with_mpi PRIVATE surefft::mpi m)
endif()
