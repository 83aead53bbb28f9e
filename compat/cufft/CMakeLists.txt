# The drop-in, under the names of CUDA 13's cuFFT and CUDA 12's. They go in a folder of their own,
# which no loader searches, so that they never shadow NVIDIA's.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)

add_library(dropin_objects OBJECT
  block.c callbacks.c descriptor.c descriptor_execution.c descriptor_memory.c driver.c execution.c
  handles.c oversized.c plan.c planning.c report.c run.c settings.c transform.c)
target_link_libraries(dropin_objects PUBLIC surefft Threads::Threads ${CMAKE_DL_LIBS})

foreach(major 11 12)
  # Programs import each function under a version node that is named after the library.
  set(script ${CMAKE_CURRENT_BINARY_DIR}/exports-${major}.map)
  file(GENERATE OUTPUT ${script} CONTENT "libcufft.so.${major} { global: *cufft*; local: *; };\n")
  add_library(dropin_${major} SHARED version.c)
  target_compile_definitions(dropin_${major} PRIVATE DROPIN_MAJOR=${major})
  target_include_directories(dropin_${major} INTERFACE .)
  target_link_libraries(dropin_${major} PRIVATE dropin_objects)
  target_link_options(dropin_${major} PRIVATE LINKER:--version-script=${script} LINKER:-z,nodelete)
  set_target_properties(dropin_${major} PROPERTIES
    OUTPUT_NAME cufft
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/surefft
    # A path that is rewritten on installing is padded with a colon, which means the working folder.
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN/..")
endforeach()
# Only the newer gets the link libcufft.so, for -lcufft.
set_target_properties(dropin_12 PROPERTIES SOVERSION 12)
set_target_properties(dropin_11 PROPERTIES SUFFIX .so.11)

# Its dlopen must end in a tail call, whatever the type of build: see loader.c.
add_library(dropin_loader SHARED loader.c)
target_compile_options(dropin_loader PRIVATE -O2 -foptimize-sibling-calls -fno-sanitize=all)
target_link_options(dropin_loader PRIVATE -fno-sanitize=all)
target_link_libraries(dropin_loader PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(dropin_loader PROPERTIES
  OUTPUT_NAME surefft_loader
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/surefft)
add_dependencies(dropin_12 dropin_loader)
