#include "frame.h"

#include <surefft_mpi.h>

int main(void) {
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const size_t values_bytes = sizeof(double[256][256][256]) / 2; /* of two ranks */
    double *values = calloc(1, values_bytes);
#include "mpi/mpi.c"
    assert(part.start[0] == 128 * rank);
    MPI_Finalize();
}
