/* Chooses how to check a problem, by its size. */
#include "verify.h"

#include "methods.h"

enum {
    EXHAUSTIVE_ELEMENTS = 1 << 21 /* the reference then takes up to seconds, and 0.6 GB */
};

/* An empty batch must succeed, and touch nothing. */
static bool verify_empty(verify_trial *trial) {
    for (verify_direction direction = VERIFY_FORWARD; direction <= VERIFY_INVERSE; direction++) {
        if (trial->runs[direction] &&
            !(verify_trial_load(trial, direction, trial->seed) &&
              verify_trial_run(trial, direction) && verify_trial_check_gaps(trial))) {
            return false;
        }
    }
    return true;
}

verify_result verify_problem(const surefft_problem *problem, verify_options options) {
    verify_result result = {0};
    verify_trial trial;
    if (verify_trial_open(&trial, problem, options, &result)) {
        const int64_t elements = trial.geometry.side[SUREFFT_SIGNAL].count;
        if (elements == 0) {
            result.passed = verify_empty(&trial);
        } else if (elements <= EXHAUSTIVE_ELEMENTS) {
            result.passed = verify_exhaustively(&trial);
        } else {
            result.passed = verify_by_samples(&trial);
        }
    }
    verify_trial_close(&trial);
    return result;
}
