/* Chooses how to check a problem, by its size. */
#include "verify.h"

#include "composite.h"
#include "methods.h"

#include <stdio.h>

enum {
    EXHAUSTIVE_ELEMENTS = 1 << 21 /* the reference then takes up to seconds, and 0.6 GB */
};

/* An empty batch must succeed, and touch nothing. */
static bool verify_empty(verify_trial *trial, verify_direction direction) {
    return (direction != VERIFY_CONVOLVE ||
            verify_trial_load(trial, verify_factor(&trial->geometry.problem), 0)) &&
           verify_trial_load(trial, verify_input(direction), trial->seed) &&
           verify_trial_run(trial, direction) && verify_trial_check_gaps(trial);
}

static bool verify_one_direction(verify_trial *trial, verify_direction direction) {
    const verify_geometry *geometry = &trial->geometry;
    const surefft_side input = verify_input(direction);
    const int64_t members = verify_members(geometry, verify_output(direction));
    if (members == 0) {
        return verify_empty(trial, direction);
    }
    /* Blocks give no defined result with a random spectrum, which is that of no short filter. */
    if (direction == VERIFY_CONVOLVE && verify_trial_factor(trial) == SUREFFT_SPECTRUM &&
        verify_has_blocks(&geometry->problem, geometry->lengths)) {
        return verify_by_taps(trial);
    }
    if (geometry->side[input].count <= EXHAUSTIVE_ELEMENTS &&
        geometry->side[verify_output(direction)].count <= EXHAUSTIVE_ELEMENTS &&
        members * geometry->terms.count * geometry->points <= EXHAUSTIVE_ELEMENTS) {
        return verify_exhaustively(trial, direction);
    }
    if (direction != VERIFY_CONVOLVE) {
        return verify_by_samples(trial, direction);
    }
    if (trial->overlaps[SUREFFT_FILTER] || trial->overlaps[SUREFFT_SPECTRUM]) {
        return verify_exhaustively(trial, direction);
    }
    return (verify_trial_factor(trial) == SUREFFT_SPECTRUM ||
            verify_by_samples(trial, direction)) &&
           verify_by_taps(trial);
}

static bool verify_directions(verify_trial *trial) {
    bool passed = true;
    for (verify_direction direction = 0; passed && direction <= VERIFY_CONVOLVE; direction++) {
        passed = !trial->runs[direction] || verify_one_direction(trial, direction);
    }
    return passed;
}

/* A side that overlaps itself cannot be filled from a packed array. */
static bool has_parts(const verify_trial *trial) {
    bool fillable = true;
    for (int side = 0; side < VERIFY_SIDES; side++) {
        fillable &= !trial->overlaps[side];
    }
    return fillable && surefft_plan_part_count(trial->plan) > 1;
}

static verify_result verify_plan(const surefft_problem *problem, verify_options options) {
    /* A callback takes whole elements, which must be aligned. */
    options.misaligned &= !problem->load && !problem->store;
    if (verify_is_composite(problem)) {
        return verify_composite(problem, options);
    }
    verify_result result = {0};
    verify_trial trial;
    result.passed =
        verify_trial_open(&trial, problem, options, &result) && verify_directions(&trial);
    /* With a memory limit, the GPUs need not have room for the parts. */
    if (result.passed && has_parts(&trial) && problem->memory_limit == 0) {
        const verify_parts list = verify_list(trial.plan, problem->flags & SUREFFT_CALLER_SCRATCH);
        trial.parts = &list;
        result.passed = verify_directions(&trial);
    }
    verify_trial_close(&trial);
    return result;
}

verify_result verify_problem(const surefft_problem *problem, verify_options options) {
    const verify_result compiled = verify_plan(problem, options);
    if (!compiled.passed || !options.general || problem->load || problem->store) {
        return compiled;
    }
    surefft_problem uncompiled = *problem;
    uncompiled.flags |= SUREFFT_COMPILE_NEVER;
    options.repeated = false;
    const verify_result general = verify_plan(&uncompiled, options);
    verify_result result = general;
    result.passed = general.passed && general.digest == compiled.digest;
    if (!result.passed) {
        snprintf(result.message, sizeof result.message, "on the general kernel, %.2000s",
                 general.passed ? "the bits differ from the compiled kernels'" : general.message);
    }
    return result;
}
