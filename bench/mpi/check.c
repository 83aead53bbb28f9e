/* A guard against timing a wrong transform. The tests measure accuracy in full. */
#include "check.h"

#include <stdlib.h>
#include <values.h>

enum {
    SEED = 1
};

/* A line of the signal along its last axis. */
typedef struct {
    int64_t index[SUREFFT_MAX_RANK]; /* in the whole array */
    int64_t counter, offset;         /* of its first scalar: in the whole array, and in the part */
    int64_t scalars;
} row;

static verify_scalar scalar(const bench_array *array) {
    return array->problem.precision == SUREFFT_F32 ? VERIFY_F32 : VERIFY_F64;
}

static int width(const bench_array *array) {
    return array->problem.kind == SUREFFT_REAL ? 1 : 2;
}

static double input(const bench_array *array, int64_t counter) {
    return verify_random(SEED, counter, scalar(array));
}

/* False past the part's last row. */
static bool find_row(const bench_array *array, int64_t number, row *found) {
    const surefft_part *part = &array->part[SUREFFT_SIGNAL];
    *found = (row){.scalars = part->shape[part->rank - 1] * width(array)};
    int64_t step = found->scalars;
    for (int axis = part->rank - 2; axis >= 0; axis--) {
        if (part->shape[axis] == 0) {
            return false;
        }
        found->index[axis] = part->start[axis] + number % part->shape[axis];
        found->offset += number % part->shape[axis] * part->strides[axis] * width(array);
        found->counter += found->index[axis] * step;
        step *= array->problem.shape[axis];
        number /= part->shape[axis];
    }
    return number == 0;
}

void bench_fill_signal(const bench_array *array) {
    row r;
    for (int64_t number = 0; find_row(array, number, &r); number++) {
        for (int64_t i = 0; i < r.scalars; i++) {
            verify_store(array->data[SUREFFT_SIGNAL], r.offset + i, scalar(array),
                         input(array, r.counter + i));
        }
    }
}

static double points(const bench_array *array) {
    double count = 1;
    for (int axis = 0; axis < array->problem.rank; axis++) {
        count *= (double)array->problem.shape[axis];
    }
    return count;
}

/* The contract's bound, on the relative error of one direction. */
static double bound(const bench_array *array) {
    return (scalar(array) == VERIFY_F32 ? 0x2p-24 : 0x3p-53) * sqrt(1 + log2(points(array)));
}

static int64_t chosen_bin(const bench_array *array, int axis) {
    return array->problem.shape[axis] * (axis + 2) / 11;
}

static wide root(const bench_array *array, int axis, int64_t index) {
    const int64_t length = array->problem.shape[axis];
    return wide_root(index * chosen_bin(array, axis) % length, length);
}

/* This rank's terms of the chosen bin. */
static wide sum_directly(const bench_array *array) {
    const int last = array->problem.rank - 1;
    const int64_t length = array->problem.shape[last];
    wide *roots = calloc((size_t)length, sizeof *roots);
    if (!roots) {
        return (wide){NAN, NAN};
    }
    for (int64_t j = 0; j < length; j++) {
        roots[j] = root(array, last, j);
    }
    wide total = {0};
    row r;
    for (int64_t number = 0; find_row(array, number, &r); number++) {
        wide sum = {0};
        for (int64_t j = 0; j < length; j++) {
            const int64_t counter = r.counter + j * width(array);
            const wide x = {input(array, counter),
                            width(array) == 2 ? input(array, counter + 1) : 0};
            sum = wide_add(sum, wide_multiply(x, roots[j]));
        }
        for (int axis = 0; axis < last; axis++) {
            sum = wide_multiply(sum, root(array, axis, r.index[axis]));
        }
        total = wide_add(total, sum);
    }
    free(roots);
    return total;
}

/* Zero on every rank but the one that holds it. */
static wide read_bin(const bench_array *array) {
    const surefft_part *part = &array->part[SUREFFT_SPECTRUM];
    int64_t offset = 0;
    for (int axis = 0; axis < part->rank; axis++) {
        const int64_t index = chosen_bin(array, axis) - part->start[axis];
        if (index < 0 || index >= part->shape[axis]) {
            return (wide){0};
        }
        offset += index * part->strides[axis];
    }
    return verify_load_element(array->data[SUREFFT_SPECTRUM], 2 * offset, 2, scalar(array));
}

/* The bound is on a mean over many bins. One alone is given four times that. */
bool bench_spectrum_is_right(const bench_array *array) {
    wide error = wide_subtract(read_bin(array), sum_directly(array));
    MPI_Allreduce(MPI_IN_PLACE, &error, 2, MPI_LONG_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    const double typical = sqrt(points(array) * width(array) * VERIFY_RANDOM_VARIANCE);
    return sqrtl(wide_energy(error)) <= 4 * bound(array) * typical;
}

bool bench_signal_is_right(const bench_array *array) {
    const double count = points(array);
    double squares = 0;
    row r;
    for (int64_t number = 0; find_row(array, number, &r); number++) {
        for (int64_t i = 0; i < r.scalars; i++) {
            const double got =
                verify_load(array->data[SUREFFT_SIGNAL], r.offset + i, scalar(array));
            const double error = got / count - input(array, r.counter + i);
            squares += error * error;
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, &squares, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sqrt(squares / (count * width(array) * VERIFY_RANDOM_VARIANCE)) <= 2 * bound(array);
}
