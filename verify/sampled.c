/* Checks problems too large for the reference. A round trip sees every point, but not a wrong sign
 * or order; a few direct sums see those. */
#include "methods.h"

#include "matrix.h"
#include "samples.h"
#include "values.h"

static bool check_samples(verify_trial *trial, verify_direction direction, uint64_t seed) {
    verify_samples samples;
    if (!verify_samples_draw(&trial->geometry, direction, seed, &samples)) {
        return verify_trial_out_of_memory(trial);
    }
    if (direction == VERIFY_CONVOLVE && !(verify_trial_load(trial, SUREFFT_FILTER, ~seed) &&
                                          verify_trial_transform_filter(trial))) {
        return false;
    }
    const void *output = trial->side[verify_output(direction)]->zero;
    return verify_trial_load(trial, verify_input(direction), seed) &&
           verify_trial_run(trial, direction) &&
           verify_trial_judge(trial, verify_samples_error(&samples, output), 1) &&
           verify_trial_check_input(trial, direction, seed);
}

/* In f16, the spectrum and what comes back must also stay well inside the normal numbers. */
static bool has_round_trip(const verify_trial *trial) {
    const verify_geometry *geometry = &trial->geometry;
    if (!trial->runs[VERIFY_INVERSE] || !verify_is_reversible(geometry)) {
        return false;
    }
    const long double energy = verify_typical_energy(geometry, VERIFY_FORWARD);
    return geometry->problem.precision != SUREFFT_F16 ||
           (energy > 0x1p-20 && energy < 0x1p24 && geometry->round_trip < 0x1p15);
}

/* Follows the forward transform of the input made from `seed`. */
static bool check_round_trip(verify_trial *trial, uint64_t seed) {
    const verify_geometry *geometry = &trial->geometry;
    const verify_array *signal = &geometry->side[SUREFFT_SIGNAL];
    /* Out of place the signal is still there, and would pass for the result. */
    if ((!(geometry->problem.flags & SUREFFT_IN_PLACE) &&
         !verify_trial_erase(trial, SUREFFT_SIGNAL)) ||
        !verify_trial_run(trial, VERIFY_INVERSE)) {
        return false;
    }
    trial->stage = "round trip";
    const double distance =
        verify_distance(signal, trial->side[SUREFFT_SIGNAL]->zero, seed, geometry->round_trip);
    /* In 16 bits the spectrum and the signal are each rounded. */
    const double roundings = signal->scalar == VERIFY_F16    ? 2 * 0x1p-11
                             : signal->scalar == VERIFY_BF16 ? 2 * 0x1p-8
                                                             : 0;
    return verify_trial_judge(trial, distance < roundings ? 0 : distance - roundings, 2);
}

/* With no round trip to be had, at least every output must be a number. Only f16 may overflow. */
static bool check_written(verify_trial *trial, surefft_side side) {
    const verify_array *output = &trial->geometry.side[side];
    const double distance = verify_distance(output, trial->side[side]->zero, 0, 1);
    return isfinite(distance) || (isinf(distance) && output->scalar == VERIFY_F16) ||
           verify_trial_judge(trial, distance, 1);
}

bool verify_by_samples(verify_trial *trial, verify_direction direction) {
    const uint64_t seed = verify_hash(trial->seed, direction + 1);
    const bool returns = direction == VERIFY_FORWARD && has_round_trip(trial);
    return check_samples(trial, direction, seed) &&
           (returns ? check_round_trip(trial, seed)
                    : check_written(trial, verify_output(direction))) &&
           verify_trial_check_gaps(trial);
}
