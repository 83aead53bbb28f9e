/* Short-time and chirp z-transforms, which are checked apart from the other kinds. */
#ifndef VERIFY_COMPOSITE_H
#define VERIFY_COMPOSITE_H

#include "verify.h"
#include "wide.h"

static inline bool verify_is_composite(const surefft_problem *problem) {
    return problem->frame != 0 || problem->chirp_step[1] != 0;
}

/* The first listed axis. The problem need not be valid. */
static inline int verify_time_axis(const surefft_problem *problem) {
    return problem->axis_count && problem->rank > 0
               ? (problem->axes[0] % problem->rank + problem->rank) % problem->rank
               : 0;
}

/* Checks the problem as verify_problem does, but does not repeat it on the general kernel. */
verify_result verify_composite(const surefft_problem *problem, verify_options options);

/* ---- composite_sums.c ---- */

/* The shape of one member. A chirp z-transform has one frame, which is all of its signal. */
typedef struct {
    const surefft_problem *problem;
    int axis;
    int64_t samples, frame, hop, before, frames, length, bins;
} verify_line;

verify_line verify_line_of(const surefft_problem *problem);

/* Computes one direction of one member by direct sums. The spectrum is frames × bins, and the
 * output starts as zeros. It returns false if memory runs out. */
bool verify_line_sum(const verify_line *line, bool inverse, wide *signal, wide *spectrum);

/* By how much the problem may magnify the rounding errors of its transforms. */
double verify_line_condition(const verify_line *line);

#endif
