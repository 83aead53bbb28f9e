/* Callbacks that pass every value on unchanged, and keep a record of it under its index. With them
 * a plan must give its usual values, and the records show what the callbacks were given. */
#ifndef VERIFY_CALLBACKS_H
#define VERIFY_CALLBACKS_H

#include "geometry.h"

/* Gives a problem in f32 or f64 a load callback, a store callback or both, and one direction, as
 * the seed decides. Returns false for a problem in 16 bits or in blocks, and leaves that as it is.
 */
bool verify_add_callbacks(surefft_problem *problem, uint64_t seed);

#define VERIFY_BOTH_CALLBACKS 2 /* a seed that leaves neither out */

/* The records of one callback, on the plan's devices. */
typedef struct {
    surefft_buffer buffer;
    surefft_side side;
} verify_records;

/* Replaces the records with empty ones. Free the buffer in the end. */
surefft_status verify_records_clear(const surefft_plan *plan, const verify_geometry *geometry,
                                    verify_records *records);

/* Adds the records of one GPU or rank to those of the others. Both are on the host. */
void verify_records_merge(void *all, const void *some, size_t bytes);

/* Sets *wrong to the first index whose record is not as it should be, or to -1. A load callback
 * must have seen the random input of `seed`, and a store callback the array at `output`. */
surefft_status verify_records_check(const surefft_plan *plan, const verify_geometry *geometry,
                                    const verify_records *records, uint64_t seed,
                                    const char *output, int64_t *wrong);

#endif
