/* Starts and ends MPI around a list of tests, and watches what the library sends. */
#include "ranks.h"

#include <stdlib.h>

int world_rank, world_size;
ranks_traffic ranks_sent;

int ranks_main(int argc, char **argv, const test_case *tests, size_t count) {
    int threading;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    const int status = test_main(argc, argv, tests, count);
    MPI_Finalize();
    return status;
}

/* MPI's profiling interface lets a program stand in front of any of its functions. A test may
 * have its own in place of these. */
__attribute__((weak)) int MPI_Waitall(int count, MPI_Request array_of_requests[],
                                      MPI_Status *array_of_statuses) {
    ranks_sent.overlaps += count > 0 && ranks_sent.pending > count;
    ranks_sent.pending -= count;
    return PMPI_Waitall(count, array_of_requests, array_of_statuses);
}

__attribute__((weak)) int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source,
                                    int tag, MPI_Comm comm, MPI_Request *request) {
    ranks_sent.pending++;
    return PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
}

__attribute__((weak)) int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest,
                                    int tag, MPI_Comm comm, MPI_Request *request) {
    ranks_sent.pending++;
    ranks_sent.bytes += count;
    ranks_sent.largest = count > ranks_sent.largest ? count : ranks_sent.largest;
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

surefft_mpi_options ranks_options(int columns, size_t piece_bytes) {
    surefft_mpi_options options = SUREFFT_INIT(surefft_mpi_options);
    options.grid[1] = columns;
    options.piece_bytes = piece_bytes;
    return options;
}

surefft_part ranks_part(const surefft_mpi_plan *plan, surefft_side side, int rank) {
    surefft_part part = SUREFFT_INIT(surefft_part);
    EXPECT_OK(surefft_mpi_plan_get_part(plan, side, rank, &part));
    return part;
}

int64_t ranks_count(const surefft_part *part) {
    int64_t count = 1;
    for (int axis = 0; axis < part->rank; axis++) {
        count *= part->shape[axis];
    }
    return count;
}

void *ranks_allocate(size_t bytes) {
    void *memory = calloc(bytes ? bytes : 1, 1);
    if (!EXPECT_THAT(memory, "no memory for %zu bytes", bytes) || !memory) {
        abort();
    }
    return memory;
}

surefft_plan *ranks_copier(const char *device) {
    surefft_problem empty = test_problem("0x1:axes=1");
    empty.device = device;
    surefft_plan *copier;
    EXPECT_OK(surefft_plan_create(&empty, &copier));
    return copier;
}

void *ranks_snapshot(const char *device, const surefft_buffer *buffer) {
    surefft_plan *copier = ranks_copier(device);
    const surefft_buffer host = surefft_wrap(ranks_allocate(buffer->bytes), buffer->bytes);
    EXPECT_OK(surefft_copy_bytes(copier, &host, buffer));
    surefft_plan_destroy(copier);
    return host.data;
}
