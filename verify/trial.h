/* A plan with guarded buffers, and the steps that every method of checking it shares. A step that
 * returns false has written its reason in the result. */
#ifndef VERIFY_TRIAL_H
#define VERIFY_TRIAL_H

#include "callbacks.h"
#include "image.h"
#include "parts.h"
#include "verify.h"

typedef struct {
    surefft_plan *plan;
    const verify_parts *parts; /* if set, runs go through these */
    uint64_t seed;
    bool repeated; /* see verify_options */
    verify_geometry geometry;
    bool overlaps[VERIFY_SIDES];
    bool runs[VERIFY_DIRECTIONS];      /* the problem allows it, and its output does not overlap */
    verify_image images[VERIFY_SIDES]; /* a side that lies in the signal's place has none */
    verify_image *side[VERIFY_SIDES];
    verify_image scratch;      /* with SUREFFT_CALLER_SCRATCH */
    verify_records records[2]; /* of the load and the store callback */
    double *window;            /* made up, for a custom window that comes without values */
    const char *stage;         /* what is being checked, for messages */
    verify_result *result;
} verify_trial;

/* Plans and allocates, and sees that an overlapping output is refused. Close it either way. */
bool verify_trial_open(verify_trial *trial, const surefft_problem *problem, verify_options options,
                       verify_result *result);
void verify_trial_close(verify_trial *trial);

/* What a convolution starts from: its filter if the plan can transform that, else the spectrum. */
static inline surefft_side verify_trial_factor(const verify_trial *trial) {
    return trial->runs[VERIFY_FILTER] ? SUREFFT_FILTER : verify_factor(&trial->geometry.problem);
}

/* Puts random values in one side on the device, with poison everywhere else. But a convolution's
 * signal, which is loaded last, leaves the filter and its spectrum as they are, and fills the gates
 * too. */
bool verify_trial_load(verify_trial *trial, surefft_side side, uint64_t seed);

/* Copies one side's buffer from the host to the device. */
bool verify_trial_upload(verify_trial *trial, surefft_side side);

/* Poisons one side's elements on the device. */
bool verify_trial_erase(verify_trial *trial, surefft_side side);

/* Runs on whatever the device holds, and brings the buffers back to the host. It checks that a
 * convolution keeps its spectrum. */
bool verify_trial_run(verify_trial *trial, verify_direction direction);

/* Makes the spectrum from the filter, unless the plan is given one or the other. */
static inline bool verify_trial_transform_filter(verify_trial *trial) {
    return !trial->runs[VERIFY_FILTER] || verify_trial_run(trial, VERIFY_FILTER);
}

/* Checks that the input and the gates were kept, where they must be, and what any callbacks were
 * given. */
bool verify_trial_check_input(verify_trial *trial, verify_direction direction, uint64_t seed);

/* Checks that gaps and guards were kept. It erases the data on the host. */
bool verify_trial_check_gaps(verify_trial *trial);

/* Records an error that `runs` transforms in a row have made, and holds it to their bound. */
bool verify_trial_judge(verify_trial *trial, double error, int runs);

bool verify_trial_out_of_memory(verify_trial *trial);

#endif
