/* Runs a plan whose arrays come in parts, on arrays that the verifier holds whole on the host. */
#ifndef VERIFY_PARTS_H
#define VERIFY_PARTS_H

#include "geometry.h"

/* How to reach the parts. `copy` moves a whole packed array. */
typedef struct verify_parts {
    const void *plan;
    surefft_status (*allocate)(const void *plan, surefft_side side, surefft_buffer *buffer);
    surefft_status (*copy)(const void *plan, surefft_side side, const surefft_buffer *buffer,
                           void *packed, size_t bytes, bool inward);
    surefft_status (*run)(const void *plan, verify_direction direction,
                          const surefft_buffer *const buffers[VERIFY_SIDES],
                          const surefft_run_options *options);
} verify_parts;

/* For a plan on a list of GPUs. Its runs bring their own scratch if `with_scratch` is set. */
verify_parts verify_list(const surefft_plan *plan, bool with_scratch);

/* Copies the direction's sides to the parts, runs it, and copies them back. `zero` has element zero
 * of each side. None of them may overlap itself. */
surefft_status verify_run_in_parts(const verify_parts *parts, const verify_geometry *geometry,
                                   verify_direction direction, char *const zero[VERIFY_SIDES],
                                   const surefft_run_options *options);

#endif
