/* The buffers of a run on host arrays. Most plans take the arrays themselves; a fused plan on a GPU
 * takes copies in its own memory. */
#ifndef CLI_STAGING_H
#define CLI_STAGING_H

#include "array.h"

#include <surefft.h>

typedef struct {
    const surefft_plan *plan;
    bool copies;
    surefft_buffer sides[SUREFFT_RESULT + 1];
    bool owned[SUREFFT_RESULT + 1];
} staging;

/* Close it even after a failure. */
bool staging_open(const surefft_plan *plan, bool fused, staging *opened);

/* Refuses a transform whose copies and workspace would exceed the limit on a GPU. */
bool staging_check_limit(const staging *self, bool in_place, size_t limit);

/* Each sets a side's buffer: to one that holds the array, or to one that can take it. A side that
 * has no array is allocated. */
bool staging_put(staging *self, surefft_side side, const array *values);
bool staging_reserve(staging *self, surefft_side side, const array *values);

/* Brings a side that was reserved into its array. */
bool staging_take(const staging *self, surefft_side side, const array *values);

void staging_close(staging *self);

#endif
