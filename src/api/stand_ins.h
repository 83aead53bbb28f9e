/* A fused problem cannot go through a GPU in pieces. In a run on host memory, whole copies on the
 * plan's devices stand in for the host's arrays. */
#ifndef SF_API_STAND_INS_H
#define SF_API_STAND_INS_H

#include "api/plan.h"

typedef struct {
    const surefft_plan *plan;
    sf_direction direction;
    sf_region host[SF_SIDES]; /* checked; all zero for a side that is not on the host */
    surefft_buffer side[SF_SIDES];
    surefft_buffer scratch; /* unless the plan has its own */
} sf_stand_ins;

/* Refuses a plan whose stand-ins and workspace would exceed its memory_limit. */
surefft_status sf_stand_ins_check_limit(const surefft_plan *plan);

/* Given the first three fields, allocates the others and copies the inputs there. */
surefft_status sf_stand_ins_fill(sf_stand_ins *stand_ins);

/* Copies the output to the host, once the default streams have made it. */
surefft_status sf_stand_ins_return(const sf_stand_ins *stand_ins);

/* Even after a failure. */
void sf_stand_ins_free(sf_stand_ins *stand_ins);

#endif
