/* Copies between a whole array on the host and the parts of a plan's buffer. */
#ifndef SF_API_COPIES_H
#define SF_API_COPIES_H

#include "api/plan.h"

/* `parts` are from sf_parts_locate. The host's gaps are never written, and the parts' only if the
 * two have the same ones. It is done with the host's memory when it returns. */
surefft_status sf_copy_side(const surefft_plan *plan, surefft_side side, const sf_region *parts,
                            const sf_block *whole, bool inward);

#endif
