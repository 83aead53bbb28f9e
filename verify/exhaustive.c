/* Compares every output with the reference. */
#include "methods.h"

#include "expected.h"
#include "values.h"

enum {
    POOLED_OUTPUTS = 1024,  /* the contract's bound is for at least so many */
    POOLED_DRAWS = 64,      /* and for random input, which one number repeated all over is not */
    POOLED_INPUTS = 1 << 22 /* a transform that keeps few of its outputs stops at so many */
};

/* Leaves a spectrum on the device: the library's of a random filter, or else a random one. */
static bool prepare_spectrum(verify_trial *trial, verify_expected *expected, uint64_t seed) {
    return verify_trial_load(trial, expected->factor, seed) &&
           (verify_expected_take_factor(expected, trial->side[expected->factor]->zero) ||
            verify_trial_out_of_memory(trial)) &&
           verify_trial_transform_filter(trial);
}

static bool run_once(verify_trial *trial, verify_expected *expected, uint64_t seed,
                     verify_tally *tally) {
    const verify_direction direction = expected->direction;
    if ((direction == VERIFY_CONVOLVE && !prepare_spectrum(trial, expected, ~seed)) ||
        !verify_trial_load(trial, verify_input(direction), seed)) {
        return false;
    }
    if (!verify_expected_take_input(expected, trial->side[verify_input(direction)]->zero, seed)) {
        return verify_trial_out_of_memory(trial);
    }
    if (!verify_trial_run(trial, direction)) {
        return false;
    }
    verify_expected_compare(expected, trial->side[verify_output(direction)]->zero, tally);
    return verify_trial_check_input(trial, direction, seed) && verify_trial_check_gaps(trial);
}

/* The floor under the outputs' energy. Enough outputs of independent inputs need none. An input
 * that repeats itself gathers its energy in a few bins, which a crop or a filter may then lose. */
static long double least_energy(const verify_trial *trial, const verify_expected *expected,
                                int64_t outputs) {
    const verify_geometry *geometry = &trial->geometry;
    const verify_direction direction = expected->direction;
    const bool convolves = direction == VERIFY_CONVOLVE;
    const bool repeats = trial->overlaps[verify_input(direction)] ||
                         (convolves && trial->overlaps[expected->factor]);
    if (outputs >= POOLED_OUTPUTS && (!repeats || verify_is_reversible(geometry)) &&
        !verify_keeps_part(&geometry->problem)) {
        return 0;
    }
    const long double typical = verify_typical_energy(geometry, direction);
    if (!convolves || expected->factor == SUREFFT_FILTER) {
        return typical;
    }
    /* A random filter's spectrum has the energy of all its taps in each bin. */
    const verify_array *filter = &geometry->side[SUREFFT_FILTER];
    return typical * verify_members(geometry, SUREFFT_FILTER) / filter->count;
}

/* The input's elements, less those that a stride of 0 repeats. */
static int64_t draws_of(const verify_array *input) {
    int64_t draws = 1;
    for (int axis = 0; axis < input->rank; axis++) {
        draws *= input->strides[axis] ? input->shape[axis] : 1;
    }
    return draws;
}

bool verify_exhaustively(verify_trial *trial, verify_direction direction) {
    const verify_geometry *geometry = &trial->geometry;
    verify_expected expected;
    bool passed =
        verify_expected_create(&expected, geometry, direction, verify_trial_factor(trial)) ||
        verify_trial_out_of_memory(trial);
    const int64_t inputs = verify_members(geometry, verify_input(direction)) * geometry->points;
    const int64_t draws = draws_of(&geometry->side[verify_input(direction)]);
    verify_tally tally = {0};
    for (int64_t run = 0; passed && run * inputs < POOLED_INPUTS; run++) {
        if (tally.count >= POOLED_OUTPUTS && run * draws >= POOLED_DRAWS) {
            break;
        }
        const uint64_t seed = verify_hash(trial->seed, VERIFY_DIRECTIONS * run + direction + 1);
        passed = run_once(trial, &expected, seed, &tally);
    }
    passed = passed &&
             verify_trial_judge(
                 trial, verify_tally_error(&tally, least_energy(trial, &expected, tally.count)), 1);
    verify_expected_destroy(&expected);
    return passed;
}
