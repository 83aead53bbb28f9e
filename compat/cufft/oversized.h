/* Plans whose arrays and scratch together exceed the GPU's memory. The library gives such a plan no
 * scratch, but cuFFT runs it if the arrays lie elsewhere, as in pinned or managed memory. */
#ifndef DROPIN_OVERSIZED_H
#define DROPIN_OVERSIZED_H

#include "plan.h"

/* Finds whether a variant just made of that problem is such a plan. Fails if it could never run. */
result oversized_examine(variant *made, surefft_problem problem);

/* Gives the run scratch, or else marks its arrays to be taken through the GPU in pieces. */
result oversized_prepare_run(variant *chosen, surefft_buffer *input, surefft_buffer *output,
                             surefft_run_options *options);

#endif
