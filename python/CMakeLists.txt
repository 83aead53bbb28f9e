# The extension, for Python's stable ABI. The build folder's python/ holds the whole package.
Python_add_library(surefft_python MODULE
  core/callbacks.c core/constants.c core/graph.c core/index.c core/module.c core/pairs.c core/plan.c
  core/run.c core/view.c core/xla.c core/xla_plans.c)
target_compile_definitions(surefft_python PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(surefft_python PRIVATE surefft Threads::Threads ${CMAKE_DL_LIBS})
set(package ${CMAKE_CURRENT_BINARY_DIR}/surefft)
set_target_properties(surefft_python PROPERTIES OUTPUT_NAME _core SUFFIX .abi3.so
  C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/lib)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} surefft/*.py)
foreach(module ${modules})
  configure_file(${module} ${module} COPYONLY)
endforeach()
