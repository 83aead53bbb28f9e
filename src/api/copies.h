/* Copies between a whole array on the host and the parts of a plan's buffer. */
#ifndef SF_API_COPIES_H
#define SF_API_COPIES_H

#include "api/plan.h"

typedef enum {
    SF_OUTWARD,
    SF_INWARD,
    SF_INWARD_OVER_GAPS /* the parts are the library's own, so their gaps may be written */
} sf_copy_way;

/* `parts` are from sf_parts_locate. It is done with the host's memory when it returns. */
surefft_status sf_copy_side(const surefft_plan *plan, surefft_side side, const sf_region *parts,
                            const sf_block *whole, sf_copy_way way);

#endif
