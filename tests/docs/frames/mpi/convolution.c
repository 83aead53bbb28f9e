#include "frame.h"

#include <surefft_mpi.h>

static surefft_part own_part(const surefft_mpi_plan *plan, surefft_side side) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    surefft_part part = SUREFFT_INIT(surefft_part);
    check(surefft_mpi_plan_get_part(plan, side, rank, &part));
    return part;
}

static size_t points_of(const surefft_part *part) {
    return (size_t)(part->shape[0] * part->shape[1] * part->shape[2] * part->shape[3]);
}

static void fill(const surefft_mpi_plan *plan, surefft_side side, const surefft_buffer *buffer) {
    const surefft_part part = own_part(plan, side);
    const size_t count = points_of(&part);
    float *ones = calloc(count + 1, sizeof *ones); /* a part may be empty */
    assert(ones);
    for (size_t i = 0; i < count; i++) {
        ones[i] = 1;
    }
    check(surefft_mpi_copy_in(plan, side, buffer, ones, count * sizeof *ones));
    free(ones);
}

/* Each value counts the taps that meet the volume: 3 along an axis, or 2 at either of its ends. */
static void expect_tap_counts(const surefft_mpi_plan *plan, const int64_t *shape,
                              const surefft_buffer *result) {
    const surefft_part part = own_part(plan, SUREFFT_RESULT);
    const size_t count = points_of(&part);
    float *values = calloc(count, sizeof *values);
    assert(count > 0 && values);
    check(surefft_mpi_copy_out(plan, SUREFFT_RESULT, result, values, count * sizeof *values));
    for (size_t i = 0; i < count; i++) {
        int64_t rest = (int64_t)i;
        float taps = 1;
        for (int axis = 3; axis > 0; axis--) {
            const int64_t index = part.start[axis] + rest % part.shape[axis];
            taps *= index == 0 || index == shape[axis] - 1 ? 2 : 3;
            rest /= part.shape[axis];
        }
        assert(fabsf(values[i] - taps) < 1e-4F);
    }
    free(values);
}

int main(void) {
    MPI_Init(NULL, NULL);
#include "mpi/convolutions.c"
    expect_tap_counts(plan, shape, &result);
    surefft_mpi_plan_destroy(plan);
    MPI_Finalize();
}
