/* The four runs that plans have, and the sides that each reads and writes. */
#ifndef VERIFY_DIRECTION_H
#define VERIFY_DIRECTION_H

#include <surefft.h>

enum {
    VERIFY_SIDES = 6,
    VERIFY_DIRECTIONS = 4
};

/* What a plan can run: the first two, or if it is a convolution's, the last two. */
typedef enum {
    VERIFY_FORWARD = SUREFFT_SIGNAL,
    VERIFY_INVERSE = SUREFFT_SPECTRUM,
    VERIFY_FILTER,
    VERIFY_CONVOLVE
} verify_direction;

/* A convolution reads the spectrum as well. */
static inline surefft_side verify_input(verify_direction direction) {
    return direction == VERIFY_CONVOLVE ? SUREFFT_SIGNAL : (surefft_side)direction;
}

static inline surefft_side verify_output(verify_direction direction) {
    return direction == VERIFY_CONVOLVE  ? SUREFFT_RESULT
           : direction == VERIFY_INVERSE ? SUREFFT_SIGNAL
                                         : SUREFFT_SPECTRUM;
}

/* Calls the library. `buffers` are by side, with NULL for a gate that the plan lacks. A filter that
 * is given takes the place of the spectrum. */
static inline surefft_status verify_start(const surefft_plan *plan, verify_direction direction,
                                          const surefft_buffer *const buffers[VERIFY_SIDES],
                                          const surefft_run_options *options) {
    const surefft_buffer *input = buffers[verify_input(direction)];
    const surefft_buffer *output = buffers[verify_output(direction)];
    surefft_run_options gated = SUREFFT_INIT(surefft_run_options);
    gated = options ? *options : gated;
    gated.before = buffers[SUREFFT_BEFORE];
    gated.after = buffers[SUREFFT_AFTER];
    switch (direction) {
    case VERIFY_FORWARD:
        return surefft_forward(plan, input, output, options);
    case VERIFY_INVERSE:
        return surefft_inverse(plan, input, output, options);
    case VERIFY_FILTER:
        return surefft_transform_filter(plan, input, output, options);
    default:
        return surefft_convolve(plan, input, buffers[SUREFFT_SPECTRUM], output, &gated);
    }
}

#endif
