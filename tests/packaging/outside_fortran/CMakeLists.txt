# A user's project that enables only Fortran. It fetches surefft from the folder SOURCE if that is
# set, and else finds it.
cmake_minimum_required(VERSION 3.16)
project(outside Fortran)

if(SOURCE)
  include(FetchContent)
  FetchContent_Declare(surefft SOURCE_DIR ${SOURCE})
  FetchContent_MakeAvailable(surefft)
else()
  find_package(surefft 0.1 REQUIRED)
  # Projects often look for a package again.
  find_package(surefft 0.1 REQUIRED COMPONENTS fortran)
endif()

add_executable(with_shared ../../../examples/columns.f90)
target_link_libraries(with_shared PRIVATE surefft::fortran)
add_executable(with_static ../../../examples/columns.f90)
target_link_libraries(with_static PRIVATE surefft::fortran_static)
