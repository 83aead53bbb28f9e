# ducc0 as a peer, compiled for this processor with the flags of its own build. -ffast-math stays
# off the link line, where it would change the whole process's handling of subnormal numbers.
set(SUREFFT_DUCC_SOURCE "" CACHE PATH "ducc0's unpacked source distribution, for the benchmark")
if(SUREFFT_DUCC_SOURCE)
  enable_language(CXX)
  file(STRINGS ${SUREFFT_DUCC_SOURCE}/PKG-INFO ducc_version REGEX "^Version: ")
  string(REPLACE "Version: " "" ducc_version "${ducc_version}")
  set(infra ${SUREFFT_DUCC_SOURCE}/src/ducc0/infra)
  add_library(surefft-bench-ducc MODULE ducc_module.cpp ${infra}/mav.cc ${infra}/string_utils.cc
              ${infra}/threading.cc)
  target_include_directories(surefft-bench-ducc SYSTEM PRIVATE ${SUREFFT_DUCC_SOURCE}/src
                             ${PROJECT_SOURCE_DIR}/include)
  target_compile_features(surefft-bench-ducc PRIVATE cxx_std_17)
  target_compile_options(surefft-bench-ducc PRIVATE -w -O3 -ffast-math -march=native)
  target_compile_definitions(surefft-bench-ducc PRIVATE BENCH_DUCC_VERSION="${ducc_version}")
  target_link_libraries(surefft-bench-ducc PRIVATE Threads::Threads)
endif()
