if(SUREFFT_INSTALL)
  surefft_test(packaging cpu ${CMAKE_COMMAND} -E env SUREFFT_BUILD=${PROJECT_BINARY_DIR}
    CC=${CMAKE_C_COMPILER} ${PROJECT_SOURCE_DIR}/tests/packaging/run.sh)
endif()
