# libsurefft_mpi. It compiles in the few files of the core that it uses and that keep no state.
set(core ${PROJECT_SOURCE_DIR}/src)
add_library(surefft_mpi SHARED
  boxes.c buffers.c exchange.c message.c plan.c print.c ranks.c request.c route.c run.c transforms.c
  ${core}/api/structs.c ${core}/base/integers.c ${core}/base/pages.c ${core}/base/text.c
  ${core}/problem/copy.c ${core}/problem/layout.c ${core}/split/parts.c)
target_compile_definitions(surefft_mpi PRIVATE SF_VERSION="${PROJECT_VERSION}")
target_link_libraries(surefft_mpi PUBLIC surefft MPI::MPI_C)
target_link_options(surefft_mpi PRIVATE LINKER:--no-undefined)
set_target_properties(surefft_mpi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
set_target_properties(surefft_mpi PROPERTIES EXPORT_NAME mpi)
add_library(surefft::mpi ALIAS surefft_mpi)
