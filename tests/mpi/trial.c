/* One direction at a time: the parts tile the array, the input lies where its strides say and is
 * preserved, and the output is the reference's. A real inverse is given input that is not
 * Hermitian. */
#include "trial.h"

#include <matrix.h>
#include <reference.h>
#include <stdlib.h>
#include <string.h>
#include <values.h>

typedef struct {
    const surefft_problem *problem;
    MPI_Comm communicator;
    surefft_mpi_plan *plan;
    verify_geometry whole;
    verify_direction direction;
    surefft_part part[2];
    surefft_buffer buffer[2];
    int scalar_bytes;
    uint64_t seed;
} trial;

/* An element of a part: where it is in the buffer, and in a packed array of the signal's shape. */
typedef struct {
    int64_t in_buffer, in_whole;
} position;

static position locate(const trial *t, const surefft_part *part, int64_t packed) {
    position found = {0};
    int64_t stride = 1;
    for (int axis = part->rank - 1; axis >= 0; axis--) {
        const int64_t index = packed % part->shape[axis];
        found.in_buffer += index * part->strides[axis];
        found.in_whole += (part->start[axis] + index) * stride;
        stride *= t->problem->shape[axis];
        packed /= part->shape[axis];
    }
    return found;
}

static wide input_at(const trial *t, int64_t in_whole) {
    const bool complex = t->whole.side[t->direction].width == 2;
    return (wide){verify_random(t->seed, 2 * in_whole, t->scalar_bytes),
                  complex ? verify_random(t->seed, 2 * in_whole + 1, t->scalar_bytes) : 0};
}

static bool is_stored(const trial *t, int side, int64_t in_whole) {
    const int last = t->problem->rank - 1;
    return in_whole % t->problem->shape[last] < t->whole.side[side].shape[last];
}

/* The inverse is the conjugate of the forward transform of the conjugate. */
static wide *compute_reference(const trial *t) {
    const int last = t->problem->rank - 1;
    const bool inverse = t->direction == VERIFY_INVERSE;
    const verify_matrix rows = verify_matrix_of(&t->whole, t->direction, last);
    wide *data = ranks_allocate((size_t)t->whole.points * sizeof *data);
    for (int64_t i = 0; i < t->whole.points; i++) {
        const long double weight = verify_input_weight(&rows, i % t->problem->shape[last]);
        const wide value = inverse ? wide_conjugate(input_at(t, i)) : input_at(t, i);
        if (is_stored(t, t->direction, i)) {
            data[i] = wide_scale(value, weight * t->whole.scale[t->direction]);
        }
    }
    int64_t stride = 1;
    for (int axis = last; axis >= 0; axis--) {
        verify_reference reference;
        EXPECT(verify_reference_create(&reference, t->problem->shape[axis]) &&
               verify_reference_run(&reference, data, t->whole.points, stride));
        verify_reference_destroy(&reference);
        stride *= t->problem->shape[axis];
    }
    for (int64_t i = 0; inverse && i < t->whole.points; i++) {
        data[i].im = t->whole.real_axis >= 0 ? 0 : -data[i].im;
    }
    return data;
}

static bool parts_tile(const trial *t, surefft_side side) {
    int ranks;
    MPI_Comm_size(t->communicator, &ranks);
    int *holders = ranks_allocate((size_t)t->whole.points * sizeof *holders);
    for (int rank = 0; rank < ranks; rank++) {
        const surefft_part part = ranks_part(t->plan, side, rank);
        for (int64_t i = 0; i < ranks_count(&part); i++) {
            holders[locate(t, &part, i).in_whole]++;
        }
    }
    bool once = true;
    for (int64_t i = 0; i < t->whole.points; i++) {
        once &= holders[i] == is_stored(t, side, i);
    }
    free(holders);
    return once;
}

static void fill(const trial *t, surefft_side side, bool with_poison) {
    const surefft_part *part = &t->part[side];
    const int width = t->whole.side[side].width;
    const size_t bytes = (size_t)(ranks_count(part) * part->element_bytes);
    void *packed = ranks_allocate(bytes);
    for (int64_t i = 0; i < ranks_count(part) * width; i++) {
        const wide input = input_at(t, locate(t, part, i / width).in_whole);
        const long double value = with_poison ? NAN : i % width ? input.im : input.re;
        if (t->scalar_bytes == 4) {
            ((float *)packed)[i] = (float)value;
        } else {
            ((double *)packed)[i] = (double)value;
        }
    }
    EXPECT_OK(surefft_mpi_copy_in(t->plan, side, &t->buffer[side], packed, bytes));
    free(packed);
}

static bool holds_input(const trial *t) {
    const surefft_part *part = &t->part[t->direction];
    const int width = t->whole.side[t->direction].width;
    void *image = ranks_snapshot(part->device, &t->buffer[t->direction]);
    bool same = true;
    for (int64_t i = 0; i < ranks_count(part); i++) {
        const position at = locate(t, part, i);
        const wide got = verify_load_element(image, at.in_buffer * width, width, t->scalar_bytes);
        same &= wide_energy(wide_subtract(got, input_at(t, at.in_whole))) == 0;
    }
    free(image);
    return same;
}

static double measure_error(const trial *t) {
    const surefft_side side = (surefft_side)!t->direction;
    const surefft_part *part = &t->part[side];
    const int width = t->whole.side[side].width;
    const size_t bytes = (size_t)(ranks_count(part) * part->element_bytes);
    void *packed = ranks_allocate(bytes);
    EXPECT_OK(surefft_mpi_copy_out(t->plan, side, &t->buffer[side], packed, bytes));
    wide *reference = compute_reference(t);
    double sums[2] = {0};
    for (int64_t i = 0; i < ranks_count(part); i++) {
        const wide wanted = reference[locate(t, part, i).in_whole];
        const wide got = verify_load_element(packed, i * width, width, t->scalar_bytes);
        sums[0] += (double)wide_energy(wide_subtract(got, wanted));
        sums[1] += (double)wide_energy(wanted);
    }
    free(reference);
    free(packed);
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, t->communicator);
    return sqrt(sums[0] / sums[1]);
}

static void check_direction(const trial *t) {
    const char *name = t->direction == VERIFY_FORWARD ? "forward" : "inverse";
    const char *text = surefft_mpi_plan_text(t->plan);
    const surefft_side from = (surefft_side)t->direction;
    EXPECT_THAT(parts_tile(t, from), "%s: the parts do not tile the input\n%s", name, text);
    fill(t, (surefft_side)!from, true);
    fill(t, from, false);
    EXPECT_THAT(holds_input(t), "%s: the input is not where its strides say\n%s", name, text);
    EXPECT_OK((from == SUREFFT_SIGNAL ? surefft_mpi_forward : surefft_mpi_inverse)(
        t->plan, &t->buffer[from], &t->buffer[!from]));
    if (!(t->problem->flags & (SUREFFT_IN_PLACE | SUREFFT_OVERWRITE_INPUT))) {
        EXPECT_THAT(holds_input(t), "%s: the input has changed\n%s", name, text);
    }
    const double error = measure_error(t);
    EXPECT_THAT(error <= t->whole.bound, "%s: error %g, bound %g\n%s", name, error, t->whole.bound,
                text);
}

static verify_geometry find_geometry(surefft_problem problem) {
    problem.device = "cpu";
    problem.workspace_limit = 0;
    problem.flags = SUREFFT_DRY_RUN;
    verify_geometry geometry = {0};
    surefft_plan *plan;
    EXPECT_OK(surefft_plan_create(&problem, &plan));
    EXPECT_OK(verify_geometry_create(&problem, plan, &geometry));
    surefft_plan_destroy(plan);
    return geometry;
}

void trial_run(const surefft_problem *problem, MPI_Comm communicator, surefft_mpi_plan *plan) {
    trial t = {problem, communicator, plan, .whole = find_geometry(*problem),
               .scalar_bytes = problem->precision == SUREFFT_F32 ? 4 : 8};
    const bool in_place = problem->flags & SUREFFT_IN_PLACE;
    int rank;
    MPI_Comm_rank(communicator, &rank);
    for (surefft_side side = SUREFFT_SIGNAL; side <= SUREFFT_SPECTRUM; side++) {
        t.part[side] = ranks_part(plan, side, rank);
        t.buffer[side] = (surefft_buffer)SUREFFT_INIT(surefft_buffer);
        if (in_place && side == SUREFFT_SPECTRUM) {
            t.buffer[side] = t.buffer[SUREFFT_SIGNAL];
        } else {
            EXPECT_OK(surefft_mpi_allocate(plan, side, &t.buffer[side]));
        }
        EXPECT(t.buffer[side].bytes == t.part[side].bytes);
    }
    for (t.direction = VERIFY_FORWARD; t.direction <= VERIFY_INVERSE; t.direction++) {
        t.seed = 1 + t.direction;
        if (!(problem->flags & (t.direction ? SUREFFT_FORWARD_ONLY : SUREFFT_INVERSE_ONLY))) {
            check_direction(&t);
        }
    }
    surefft_free(&t.buffer[SUREFFT_SIGNAL]);
    surefft_free(in_place ? NULL : &t.buffer[SUREFFT_SPECTRUM]);
}

void trial_plan_and_run(surefft_problem problem, surefft_mpi_options options) {
    surefft_mpi_plan *plan;
    if (EXPECT_OK(surefft_mpi_plan_create(&problem, MPI_COMM_WORLD, &options, &plan))) {
        trial_run(&problem, MPI_COMM_WORLD, plan);
        surefft_mpi_plan_destroy(plan);
    }
}
