if(SUREFFT_INSTALL)
  surefft_test(packaging cpu ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER} ${run_pytest}
    ${CMAKE_CURRENT_SOURCE_DIR})
endif()
