/* Two ranks exchange more than 2 GiB at once. That takes 11 GB, so it runs only when asked for:
 * mpirun -n 2 build/tests/mpi/mpi_huge */
#include "ranks.h"

#include <string.h>
#include <wide.h>

enum {
    ROWS = 1 << 19,
    COLUMNS = 1026,
    /* Where the impulse is: in rank 1's half, so that every bin depends on both exchanges. */
    ROW = ROWS - 12345,
    COLUMN = 77
};

/* The relative error of this rank's rows, against the transform of the impulse. */
static double measure_error(const surefft_part *part, float (*data)[COLUMNS][2]) {
    wide across[COLUMNS];
    for (int64_t k = 0; k < COLUMNS; k++) {
        across[k] = wide_root(k * COLUMN % COLUMNS, COLUMNS);
    }
    long double squares = 0;
    for (int64_t row = 0; row < part->shape[0]; row++) {
        const wide down = wide_root((part->start[0] + row) * ROW % ROWS, ROWS);
        for (int k = 0; k < COLUMNS; k++) {
            const wide got = {data[row][k][0], data[row][k][1]};
            squares += wide_energy(wide_subtract(got, wide_multiply(down, across[k])));
        }
    }
    return (double)sqrtl(squares / ranks_count(part));
}

/* With axis 1 of length 1, rank 0 transforms all of axis 0, and rank 1 sends it a whole part. */
static void one_exchange_above_2_gib(void) {
    const surefft_problem problem = test_problem("c2c:f32:%dx1x%d:inplace:forward", ROWS, COLUMNS);
    const surefft_mpi_options options = ranks_options(1, SIZE_MAX);
    surefft_mpi_plan *plan;
    surefft_buffer buffer = SUREFFT_INIT(surefft_buffer);
    if (EXPECT(world_size == 2) &&
        EXPECT_OK(surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, &options, &plan))) {
        const surefft_part part = ranks_part(plan, SUREFFT_SIGNAL, world_rank);
        if (EXPECT_OK(surefft_mpi_allocate(plan, SUREFFT_SIGNAL, &buffer))) {
            float(*data)[COLUMNS][2] = memset(buffer.data, 0, buffer.bytes);
            data[ROW - ROWS / 2][COLUMN][0] = (float)world_rank;
            EXPECT(strstr(surefft_mpi_plan_text(plan), ": 1 × (gather"));
            EXPECT_OK(surefft_mpi_forward(plan, &buffer, &buffer));
            EXPECT(ranks_sent.bytes > (int64_t)1 << 31);
            const double error = measure_error(&part, data);
            EXPECT_THAT(error <= 0x2p-24 * sqrt(1 + log2(1.0 * ROWS * COLUMNS)), "%g", error);
        }
        surefft_free(&buffer);
        surefft_mpi_plan_destroy(plan);
    }
}

static const test_case tests[] = {{"one_exchange_above_2_gib", one_exchange_above_2_gib}};
RANKS_MAIN(tests)
