# libsurefft_mpi. It compiles in the one file of the core that it uses, which keeps no state.
set(core ${PROJECT_SOURCE_DIR}/src)
add_library(surefft_mpi SHARED communicator.c messages.c plan.c request.c run.c ${core}/api/structs.c)
target_include_directories(surefft_mpi PRIVATE ${core})
target_compile_definitions(surefft_mpi PRIVATE SF_VERSION="${PROJECT_VERSION}")
target_link_libraries(surefft_mpi PUBLIC surefft MPI::MPI_C PRIVATE ${CMAKE_DL_LIBS})
target_link_options(surefft_mpi PRIVATE LINKER:--no-undefined)
set_target_properties(surefft_mpi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME mpi
                      C_VISIBILITY_PRESET hidden)
add_library(surefft::mpi ALIAS surefft_mpi)
