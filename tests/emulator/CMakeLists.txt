# The emulator: the driver, NVRTC and nvJitLink in a folder of their own. See emulator.h.
add_library(emulator_headers INTERFACE)
target_include_directories(emulator_headers INTERFACE .)
if(SUREFFT_EMULATOR_BUILD)
  add_custom_target(emulator)
  return()
endif()
enable_language(CXX)

# The files that come before every kernel, as the entries of a map from name to text.
set(wrapping "")
foreach(name device_math.hpp kernel_abi.hpp prelude.hpp)
  file(READ ${name} text)
  string(APPEND wrapping "{\"${name}\", R\"file(${text})file\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name})
endforeach()
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/wrapping.inc CONTENT "${wrapping}")

add_library(emulator_driver SHARED
  block.cpp calls.cpp contexts.cpp copies.cpp devices.cpp events.cpp fibre.cpp graphs.cpp grid.cpp
  guarded.cpp launches.cpp memory.cpp modules.cpp streams.cpp)
target_link_libraries(emulator_driver PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(emulator_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
# A shadow stack would not follow the fibres.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_source_files_properties(fibre.cpp PROPERTIES COMPILE_OPTIONS -fcf-protection=none)
endif()

add_library(emulator_nvrtc SHARED host_compiler.cpp linker.cpp nvrtc.cpp)
target_include_directories(emulator_nvrtc PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(emulator_nvrtc PRIVATE HOST_COMPILER="${CMAKE_CXX_COMPILER}")
target_link_libraries(emulator_nvrtc PRIVATE emulator_driver)
set_target_properties(emulator_nvrtc PROPERTIES OUTPUT_NAME nvrtc SOVERSION 13)
add_custom_command(TARGET emulator_nvrtc POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink
  libnvrtc.so.13 ${PROJECT_BINARY_DIR}/emulator/libnvJitLink.so.13)

foreach(library emulator_driver emulator_nvrtc)
  set_target_properties(${library} PROPERTIES
    CXX_STANDARD 17
    CXX_EXTENSIONS OFF
    CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/emulator)
  # Sanitizers cannot follow the fibres either, and a real driver is not instrumented. Optimising
  # further would only slow the build: the time goes to the kernels.
  target_compile_options(${library} PRIVATE -fno-sanitize=all -O1)
  target_link_options(${library} PRIVATE LINKER:-z,nodelete)
endforeach()

add_custom_target(emulator DEPENDS emulator_driver emulator_nvrtc)
