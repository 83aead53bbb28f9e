/* A plan with guarded buffers, and the steps that every method of checking it shares. A step that
 * returns false has written its reason in the result. */
#ifndef VERIFY_TRIAL_H
#define VERIFY_TRIAL_H

#include "geometry.h"
#include "image.h"
#include "verify.h"

typedef struct {
    surefft_plan *plan;
    uint32_t flags;
    uint64_t seed;
    verify_geometry geometry;
    bool runs[2]; /* by direction: allowed by the flags, and its output does not overlap */
    verify_image images[2]; /* in place, only the first is made */
    verify_image *side[2];
    verify_image scratch; /* with SUREFFT_CALLER_SCRATCH */
    const char *stage;    /* what is being checked, for messages */
    verify_result *result;
} verify_trial;

/* Plans and allocates, and sees that an overlapping output is refused. Close it either way. */
bool verify_trial_open(verify_trial *trial, const surefft_problem *problem, verify_options options,
                       verify_result *result);
void verify_trial_close(verify_trial *trial);

/* Puts random input on the device, with poison everywhere else. */
bool verify_trial_load(verify_trial *trial, verify_direction direction, uint64_t seed);

/* Poisons one side's elements on the device. */
bool verify_trial_erase(verify_trial *trial, surefft_side side);

/* Runs on whatever the device holds, and brings the buffers back to the host. */
bool verify_trial_run(verify_trial *trial, verify_direction direction);

/* Checks that the input was kept, where it must be. */
bool verify_trial_check_input(verify_trial *trial, verify_direction direction, uint64_t seed);

/* Checks that gaps and guards were kept. It erases the data on the host. */
bool verify_trial_check_gaps(verify_trial *trial);

/* Records an error that `runs` transforms in a row have made, and holds it to their bound. */
bool verify_trial_judge(verify_trial *trial, double error, int runs);

bool verify_trial_out_of_memory(verify_trial *trial);

#endif
