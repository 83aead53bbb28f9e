# Defines surefft::fortran and surefft::fortran_static if the user's project has enabled Fortran.
# A compiled module suits only the compiler that made it, so that project compiles `source` itself.
function(surefft_add_fortran_targets source)
  if(NOT CMAKE_Fortran_COMPILER_LOADED OR TARGET surefft::fortran)
    return()
  endif()
  foreach(name fortran fortran_static)
    set(modules ${CMAKE_CURRENT_BINARY_DIR}/surefft_${name}_modules)
    add_library(surefft_${name} STATIC EXCLUDE_FROM_ALL ${source})
    set_target_properties(surefft_${name} PROPERTIES
      Fortran_MODULE_DIRECTORY ${modules} Fortran_FORMAT FREE POSITION_INDEPENDENT_CODE ON)
    target_include_directories(surefft_${name} INTERFACE ${modules})
    add_library(surefft::${name} ALIAS surefft_${name})
  endforeach()
  target_link_libraries(surefft_fortran PUBLIC surefft::surefft)
  target_link_libraries(surefft_fortran_static PUBLIC surefft::static)
endfunction()
