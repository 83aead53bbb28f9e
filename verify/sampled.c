/* Checks problems too large for the reference. A round trip sees every point, but not a wrong sign
 * or order; a few direct sums see those. */
#include "methods.h"

#include "samples.h"
#include "values.h"

static bool check_samples(verify_trial *trial, verify_direction direction, uint64_t seed) {
    verify_samples samples;
    if (!verify_samples_draw(&trial->geometry, direction, seed, &samples)) {
        return verify_trial_out_of_memory(trial);
    }
    return verify_trial_load(trial, direction, seed) && verify_trial_run(trial, direction) &&
           verify_trial_judge(trial, verify_samples_error(&samples, trial->side[!direction]->zero),
                              1) &&
           verify_trial_check_input(trial, direction, seed);
}

/* Follows the forward transform of the input made from `seed`. */
static bool check_round_trip(verify_trial *trial, uint64_t seed) {
    const verify_geometry *geometry = &trial->geometry;
    const verify_array *signal = &geometry->side[SUREFFT_SIGNAL];
    const verify_image *image = trial->side[SUREFFT_SIGNAL];
    trial->stage = "round trip";
    /* Out of place the signal is still there, and would pass for the result. */
    if (!(trial->flags & SUREFFT_IN_PLACE) && !verify_trial_erase(trial, SUREFFT_SIGNAL)) {
        return false;
    }
    const long double factor = geometry->scale[0] * geometry->scale[1] * geometry->points;
    return verify_trial_run(trial, VERIFY_INVERSE) &&
           verify_trial_judge(trial, verify_distance(signal, image->zero, seed, factor), 2);
}

/* With no round trip to be had, at least every output must be a number. */
static bool check_written(verify_trial *trial, verify_direction direction) {
    const double distance =
        verify_distance(&trial->geometry.side[!direction], trial->side[!direction]->zero, 0, 1);
    return isfinite(distance) || verify_trial_judge(trial, distance, 1);
}

bool verify_by_samples(verify_trial *trial) {
    for (verify_direction direction = VERIFY_FORWARD; direction <= VERIFY_INVERSE; direction++) {
        if (!trial->runs[direction]) {
            continue;
        }
        const uint64_t seed = verify_hash(trial->seed, direction + 1);
        const bool returns = direction == VERIFY_FORWARD && trial->runs[VERIFY_INVERSE];
        if (!check_samples(trial, direction, seed) ||
            !(returns ? check_round_trip(trial, seed) : check_written(trial, direction)) ||
            !verify_trial_check_gaps(trial)) {
            return false;
        }
    }
    return true;
}
