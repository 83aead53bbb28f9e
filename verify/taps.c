/* A filter that is zero but for a few taps gives a sum of shifted signals, and its spectrum is a
 * sum of plane waves. So both can be had at every point, whatever the size. The taps lie at the
 * same places in every member, and have the values that a random filter has there. */
#include "methods.h"

#include "matrix.h"
#include "parallel.h"
#include "products.h"
#include "roots.h"
#include "tally.h"
#include "values.h"

enum {
    TAPS = 3, /* the first, the last, and one at random */
    GRAIN = 1 << 14
};

typedef struct {
    const verify_trial *trial;
    uint64_t seed; /* of the signal */
    int count;
    int64_t places[TAPS][SUREFFT_MAX_RANK]; /* 0 on a batch axis */
    verify_roots roots[SUREFFT_MAX_RANK];
    verify_tally tallies[VERIFY_MAX_WORKERS];
} sparse_filter;

static void choose_places(sparse_filter *job) {
    const verify_geometry *geometry = &job->trial->geometry;
    const verify_array *filter = &geometry->side[SUREFFT_FILTER];
    for (int choice = 0; choice < TAPS; choice++) {
        int64_t *place = job->places[job->count];
        verify_choose_index(geometry, SUREFFT_FILTER, true, job->seed, choice, place);
        bool fresh = true;
        for (int tap = 0; tap < job->count; tap++) {
            fresh &=
                verify_array_offset(filter, job->places[tap]) != verify_array_offset(filter, place);
        }
        job->count += fresh;
    }
}

/* Where a tap lies in the filter of the member that `index`, of any side, belongs to. */
static int64_t offset_of(const sparse_filter *job, int tap, const int64_t *index) {
    const verify_geometry *geometry = &job->trial->geometry;
    return verify_member_offset(geometry, SUREFFT_FILTER, index) +
           verify_array_offset(&geometry->side[SUREFFT_FILTER], job->places[tap]);
}

static wide value_of(const sparse_filter *job, int tap, const int64_t *index) {
    return verify_random_element(&job->trial->geometry.side[SUREFFT_FILTER], ~job->seed,
                                 offset_of(job, tap, index));
}

static wide filter_at(const sparse_filter *job, const int64_t *index) {
    const int64_t offset = verify_array_offset(&job->trial->geometry.side[SUREFFT_FILTER], index);
    for (int tap = 0; tap < job->count; tap++) {
        if (offset == offset_of(job, tap, index)) {
            return value_of(job, tap, index);
        }
    }
    return (wide){0};
}

static wide spectrum_at(const sparse_filter *job, const int64_t *index) {
    const verify_geometry *geometry = &job->trial->geometry;
    wide sum = {0};
    for (int tap = 0; tap < job->count; tap++) {
        wide term = value_of(job, tap, index);
        for (int axis = 0; axis < geometry->problem.rank; axis++) {
            const __int128 angle = (__int128)index[axis] * job->places[tap][axis];
            term = wide_multiply(
                term, verify_root(&job->roots[axis], (int64_t)(angle % geometry->lengths[axis])));
        }
        sum = wide_add(sum, term);
    }
    return sum;
}

static void write_range(void *context, int worker, int64_t begin, int64_t end) {
    (void)worker;
    const sparse_filter *job = context;
    const surefft_side side = verify_trial_factor(job->trial);
    const verify_array *array = &job->trial->geometry.side[side];
    int64_t index[SUREFFT_MAX_RANK];
    for (verify_array_index(array, begin, index); begin < end; begin++) {
        const wide value = (side == SUREFFT_FILTER ? filter_at : spectrum_at)(job, index);
        for (int part = 0; part < array->width; part++) {
            verify_store(job->trial->side[side]->zero, verify_array_offset(array, index) + part,
                         array->scalar, (double)(part ? value.im : value.re));
        }
        verify_array_next(array, index);
    }
}

static void compare_range(void *context, int worker, int64_t begin, int64_t end) {
    sparse_filter *job = context;
    const verify_geometry *geometry = &job->trial->geometry;
    const verify_array *result = &geometry->side[SUREFFT_RESULT];
    const verify_products products = verify_products_of(geometry, job->seed);
    verify_tally tally = {0};
    int64_t index[SUREFFT_MAX_RANK];
    for (verify_array_index(result, begin, index); begin < end; begin++) {
        wide sum = {0};
        for (int tap = 0; tap < job->count; tap++) {
            sum = wide_add(sum, verify_product(&products, index, job->places[tap]));
        }
        verify_tally_add(&tally, result, job->trial->side[SUREFFT_RESULT]->zero,
                         verify_array_offset(result, index), sum);
        verify_array_next(result, index);
    }
    job->tallies[worker] = tally;
}

static bool prepare_spectrum(verify_trial *trial, sparse_filter *job) {
    const verify_geometry *geometry = &trial->geometry;
    const surefft_side factor = verify_trial_factor(trial);
    bool made = true;
    for (int axis = 0; made && axis < geometry->problem.rank; axis++) {
        made = verify_roots_create(&job->roots[axis], geometry->lengths[axis]) ||
               verify_trial_out_of_memory(trial);
    }
    if (!made || !verify_trial_load(trial, factor, 0)) {
        return false;
    }
    verify_parallel(geometry->side[factor].count, GRAIN, write_range, job);
    return verify_trial_upload(trial, factor) && verify_trial_transform_filter(trial);
}

/* A part of the result may miss every tap, so it is judged by what a typical part has. */
static long double least_energy(const sparse_filter *job) {
    const verify_geometry *geometry = &job->trial->geometry;
    const long double share = (long double)job->count * verify_members(geometry, SUREFFT_FILTER) /
                              geometry->side[SUREFFT_FILTER].count;
    return verify_keeps_part(&geometry->problem)
               ? share * verify_typical_energy(geometry, VERIFY_CONVOLVE)
               : 0;
}

bool verify_by_taps(verify_trial *trial) {
    sparse_filter job = {.trial = trial, .seed = verify_hash(trial->seed, 0)};
    choose_places(&job);
    const bool ran = prepare_spectrum(trial, &job) &&
                     verify_trial_load(trial, SUREFFT_SIGNAL, job.seed) &&
                     verify_trial_run(trial, VERIFY_CONVOLVE);
    for (int axis = 0; axis < SUREFFT_MAX_RANK; axis++) {
        verify_roots_destroy(&job.roots[axis]);
    }
    if (!ran) {
        return false;
    }
    verify_parallel(trial->geometry.side[SUREFFT_RESULT].count, GRAIN, compare_range, &job);
    const verify_tally total = verify_tally_sum(job.tallies, VERIFY_MAX_WORKERS);
    return verify_trial_judge(trial, verify_tally_error(&total, least_energy(&job)), 1) &&
           verify_trial_check_input(trial, VERIFY_CONVOLVE, job.seed) &&
           verify_trial_check_gaps(trial);
}
