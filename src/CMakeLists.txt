set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
include_directories(. ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB sources CONFIGURE_DEPENDS api/*.c base/*.c butterfly/*.c device/*.c device/cpu/*.c
     device/cuda/*.c device/gpu/*.c nodes/*.c pairs/*.c passes/*.c problem/*.c tune/*.c)
list(FILTER sources EXCLUDE REGEX "device/(cpu/generate|cuda/subprocess_main).c$")
file(GLOB device_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     device/gpu/kernels/* nodes/kernels/* pairs/kernels/*.cuh pairs/shared/*.h)
list(APPEND device_files base/storage.h passes/arguments.h)
add_custom_command(
  OUTPUT device_files.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} "-DFILES=${device_files}"
          -DOUTPUT=device_files.c -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${device_files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)

# The program that compiles in the background is embedded, since a library has no path to find it by.
add_executable(surefft_compiler device/cuda/subprocess_main.c device/cuda/nvrtc_library.c base/status.c)
target_link_libraries(surefft_compiler PRIVATE ${CMAKE_DL_LIBS})
target_link_options(surefft_compiler PRIVATE -s)
set_target_properties(surefft_compiler PROPERTIES SKIP_BUILD_RPATH ON
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(
  OUTPUT compiler_program.c
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:surefft_compiler> -DOUTPUT=compiler_program.c
          -P ${PROJECT_SOURCE_DIR}/cmake/embed-program.cmake
  DEPENDS surefft_compiler ${PROJECT_SOURCE_DIR}/cmake/embed-program.cmake
  VERBATIM)

add_library(surefft_core OBJECT ${sources} device_files.c compiler_program.c)
target_compile_definitions(surefft_core PRIVATE SF_VERSION="${PROJECT_VERSION}")
set(objects $<TARGET_OBJECTS:surefft_core>)

add_executable(surefft_generate device/cpu/generate.c butterfly/butterfly.c base/integers.c base/roots.c
               base/status.c base/text.c)
target_link_libraries(surefft_generate PRIVATE m)
set_target_properties(surefft_generate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(butterflies cpu_butterflies.inc interleaved_butterflies.inc)
add_custom_command(OUTPUT ${butterflies} COMMAND surefft_generate ${butterflies}
                   DEPENDS surefft_generate)
add_custom_target(surefft_butterflies DEPENDS ${butterflies})

file(GLOB vector_sources CONFIGURE_DEPENDS device/cpu/kernels/*.c pairs/vector/*.c)

if(NOT SUREFFT_SANITIZE)
  set(kernel_optimisation $<$<CONFIG:Release>:-O2>)
endif()

# The only kernel that leaves its vectors to the compiler.
set_source_files_properties(device/cpu/kernels/buffered.c PROPERTIES COMPILE_OPTIONS
                            "$<$<CONFIG:Release>:-O3>;-fno-math-errno;-fno-trapping-math")

# Square roots become vector instructions only if they need not set errno.
set_source_files_properties(pairs/vector/kernels.c PROPERTIES COMPILE_OPTIONS -fno-math-errno)

# The CPU's kernels for one instruction set, in both precisions: see device/cpu/levels.c.
macro(add_cpu_level level vector_bytes)
  set(level_sources ${vector_sources})
  # See SF_CPU_WIDEST_INTERLEAVED.
  if(${vector_bytes} GREATER 32)
    list(FILTER level_sources EXCLUDE REGEX "/interleaved.c$")
  endif()
  foreach(scalar float double)
    if(scalar STREQUAL float)
      set(scalar_bytes 4)
    else()
      set(scalar_bytes 8)
    endif()
    math(EXPR lanes "${vector_bytes} / ${scalar_bytes}")
    set(kernel sf_kernel_${level}_${scalar})
    add_library(${kernel} OBJECT ${level_sources})
    add_dependencies(${kernel} surefft_butterflies)
    target_compile_definitions(${kernel} PRIVATE SF_KERNEL=${kernel} SF_SCALAR=${scalar}
                               SF_SCALAR_BYTES=${scalar_bytes} SF_LANES=${lanes})
    # Strict C11 forbids joining a product and a sum into one instruction, unless asked.
    target_compile_options(${kernel} PRIVATE -ffp-contract=fast ${kernel_optimisation} ${ARGN})
    # The builds share their text, so the linter is shown only those of one level.
    if(NOT ${level} STREQUAL baseline)
      set_target_properties(${kernel} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endif()
    list(APPEND objects $<TARGET_OBJECTS:${kernel}>)
  endforeach()
endmacro()

add_cpu_level(baseline 16)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_cpu_level(avx2 32 -mavx2 -mfma)
  add_cpu_level(avx512 64 -mavx512f -mfma)
endif()

# An archive cannot hide names that its members share, so the one for users has a single member.
add_custom_command(
  OUTPUT surefft.o
  COMMAND ${CMAKE_LINKER} -r -o surefft.o --whole-archive $<TARGET_FILE:surefft_static>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden --localize-symbol=surefft_internal_services
          --localize-symbol=surefft_internal_shortcut surefft.o
  DEPENDS surefft_static
  VERBATIM)
add_library(surefft SHARED ${objects})
add_library(surefft_archive STATIC surefft.o)
# With every private name, for our own tests and tools.
add_library(surefft_static STATIC ${objects})
foreach(library surefft surefft_archive surefft_static)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  # Threads::Threads would make every project that finds the package enable C or C++.
  target_link_libraries(${library} PRIVATE pthread m ${CMAKE_DL_LIBS})
endforeach()
add_library(surefft::surefft ALIAS surefft)
add_library(surefft::static ALIAS surefft_archive)
set_target_properties(surefft_archive PROPERTIES OUTPUT_NAME surefft EXPORT_NAME static
                      LINKER_LANGUAGE C)
set_target_properties(surefft_static PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(surefft PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
# The pool's threads and the graphs' callbacks run our code after any dlclose.
target_link_options(surefft PRIVATE LINKER:-z,nodelete)
