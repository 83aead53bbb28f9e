/* Compares every output with the reference. Real transforms are done as complex ones of the
 * signal's whole shape, and the inverse is the forward transform between two conjugations. */
#include "methods.h"

#include "reference.h"
#include "values.h"

#include <stdlib.h>
#include <string.h>

enum {
    POOLED_OUTPUTS = 1024 /* the contract's bound is for at least so many */
};

typedef struct {
    const verify_geometry *geometry;
    verify_reference references[SUREFFT_MAX_RANK];
    verify_array packed; /* the signal's shape in row-major order, with strides in elements */
    wide *data;
    long double error, energy;
} comparison;

static bool prepare(comparison *job) {
    job->packed = job->geometry->side[SUREFFT_SIGNAL];
    int64_t stride = 1;
    for (int axis = job->packed.rank - 1; axis >= 0; axis--) {
        job->packed.strides[axis] = stride;
        stride *= job->packed.shape[axis];
        if (job->geometry->transformed[axis] &&
            !verify_reference_create(&job->references[axis], job->packed.shape[axis])) {
            return false;
        }
    }
    job->data = calloc((size_t)job->packed.count, sizeof *job->data);
    return job->data != NULL;
}

static bool compute_expected(comparison *job, verify_direction direction, const void *zero) {
    const verify_geometry *geometry = job->geometry;
    const verify_array *input = &geometry->side[direction];
    const int axis_weighted = geometry->real_axis < 0 ? 0 : geometry->real_axis;
    memset(job->data, 0, (size_t)job->packed.count * sizeof *job->data);
    int64_t index[SUREFFT_MAX_RANK] = {0};
    do {
        wide value = verify_load_element(zero, verify_array_offset(input, index), input->width,
                                         input->scalar_bytes);
        value = wide_scale(value,
                           verify_weight(geometry, direction, axis_weighted, index[axis_weighted]));
        job->data[verify_array_offset(&job->packed, index)] =
            direction == VERIFY_FORWARD ? value : wide_conjugate(value);
    } while (verify_array_next(input, index));

    for (int axis = 0; axis < input->rank; axis++) {
        if (geometry->transformed[axis] &&
            !verify_reference_run(&job->references[axis], job->data, job->packed.count,
                                  job->packed.strides[axis])) {
            return false;
        }
    }
    return true;
}

static void compare(comparison *job, verify_direction direction, const void *zero) {
    const verify_array *output = &job->geometry->side[!direction];
    int64_t index[SUREFFT_MAX_RANK] = {0};
    do {
        wide expected = job->data[verify_array_offset(&job->packed, index)];
        expected = direction == VERIFY_FORWARD ? expected : wide_conjugate(expected);
        expected = wide_scale(expected, job->geometry->scale[direction]);
        expected.im = output->width == 2 ? expected.im : 0;
        const wide found = verify_load_element(zero, verify_array_offset(output, index),
                                               output->width, output->scalar_bytes);
        job->error += wide_energy(wide_subtract(found, expected));
        job->energy += wide_energy(expected);
    } while (verify_array_next(output, index));
}

static bool check_direction(verify_trial *trial, comparison *job, verify_direction direction) {
    job->error = 0;
    job->energy = 0;
    for (int64_t outputs = 0; outputs < POOLED_OUTPUTS;
         outputs += trial->geometry.side[!direction].count) {
        const uint64_t seed = verify_hash(trial->seed, 2 * outputs + direction + 1);
        if (!verify_trial_load(trial, direction, seed)) {
            return false;
        }
        if (!compute_expected(job, direction, trial->side[direction]->zero)) {
            return verify_trial_out_of_memory(trial);
        }
        if (!verify_trial_run(trial, direction)) {
            return false;
        }
        compare(job, direction, trial->side[!direction]->zero);
        if (!verify_trial_check_input(trial, direction, seed) || !verify_trial_check_gaps(trial)) {
            return false;
        }
    }
    return verify_trial_judge(trial, job->error == 0 ? 0 : (double)sqrtl(job->error / job->energy),
                              1);
}

bool verify_exhaustively(verify_trial *trial) {
    comparison job = {.geometry = &trial->geometry};
    bool passed = prepare(&job) || verify_trial_out_of_memory(trial);
    for (verify_direction direction = VERIFY_FORWARD; passed && direction <= VERIFY_INVERSE;
         direction++) {
        passed = !trial->runs[direction] || check_direction(trial, &job, direction);
    }
    for (int axis = 0; axis < SUREFFT_MAX_RANK; axis++) {
        verify_reference_destroy(&job.references[axis]);
    }
    free(job.data);
    return passed;
}
